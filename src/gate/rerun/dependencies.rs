//! The ignored folders that the copy needs, and what is in them.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use super::mirror::Listing;
use crate::platform::{Node, OpenFolder, Stat};
use crate::policy::{Pattern, PatternSet, RelPath};

/// Cargo leaves this in its target folder.
const CARGO_MARK: &str = ".rustc_info.json";

/// A folder with one of these is needed even if the policy extends no preset.
const MARKS: [&str; 3] = ["pyvenv.cfg", "composer/installed.json", CARGO_MARK];

/// The dependency folders in the tree's `folders`, and those that `named` spells out.
pub fn find(root: &Path, folders: &BTreeSet<RelPath>, named: &PatternSet) -> BTreeSet<RelPath> {
    let children = |folder: &RelPath| {
        let listed = OpenFolder::open(&folder.under(root)).and_then(|open| open.list());
        let inner = listed.into_iter().flatten().filter(|(_, is_folder)| *is_folder);
        inner.map(|(name, _)| folder.join_bytes(name.to_bytes())).collect::<Vec<_>>()
    };
    let is_dependency = |folder: &RelPath| {
        named.covers(folder)
            || folder.name() == "node_modules"
            || (!folders.contains(folder)
                && MARKS.iter().any(|mark| folder.join(mark).under(root).exists()))
    };
    let globs = named.patterns().iter().flat_map(Pattern::globs);
    let spelled_out = globs.map(|glob| RelPath::new(glob.trim_end_matches("/**")));
    let spelled_out = spelled_out.filter(|path| !path.is_outside() && path.under(root).exists());
    let all: BTreeSet<_> =
        folders.iter().flat_map(children).filter(is_dependency).chain(spelled_out).collect();
    let is_topmost = |path: &&RelPath| path.ancestors().skip(1).all(|above| !all.contains(&above));
    all.iter().filter(is_topmost).cloned().collect()
}

/// Whether a build writes `folder`, so that the copy's own goes its own way once it is made.
pub fn is_build_output(root: &Path, folder: &RelPath) -> bool {
    folder.join(CARGO_MARK).under(root).exists()
}

/// Adds `path` and all below it, but for caches.
pub fn list(root: &Path, path: &RelPath, listing: &mut Listing) -> io::Result<()> {
    let Some(stat) = Stat::of(&path.under(root), false)? else { return Ok(()) };
    listing.insert(path.clone(), stat);
    if stat.node == Node::Folder {
        list_below(&OpenFolder::open(&path.under(root))?, path, listing)?;
    }
    Ok(())
}

fn list_below(folder: &OpenFolder, path: &RelPath, listing: &mut Listing) -> io::Result<()> {
    for (name, _) in folder.list()? {
        let inner = path.join_bytes(name.to_bytes());
        let Some(stat) = folder.stat(&name)?.filter(|_| !is_cache(&inner)) else { continue };
        if let (Node::Folder, Some(child)) = (stat.node, folder.child(&name).ok().flatten()) {
            list_below(&child, &inner, listing)?;
        }
        listing.insert(inner, stat);
    }
    Ok(())
}

/// These hold the real tree's paths and compiled code.
fn is_cache(path: &RelPath) -> bool {
    let mut names = path.as_str().rsplit('/');
    matches!(
        (names.next(), names.next()),
        (Some(".cache" | ".vite" | ".vite-temp" | ".vitest"), Some("node_modules"))
            | (Some("incremental"), Some("debug" | "release"))
    )
}

/// Whether an installer may have written the project's path into `file`.
///
/// A package's own files are left alone: to a project at `/app`, much in them would look like it.
pub fn may_name_the_project(file: &RelPath) -> bool {
    let mut names = file.as_str().rsplit('/');
    let (name, folder) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    ["bin", ".bin", "site-packages", "node_modules", ".bundle"].contains(&folder)
        || ["pyvenv.cfg", "direct_url.json"].contains(&name)
}
