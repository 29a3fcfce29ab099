//! The folders that the read-only override mounts, from the globs of `[protect]`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::mounts::Mounts;
use crate::policy::{PatternSet, Protect, RelPath, WORK_FOLDER};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folder {
    pub path: PathBuf,
    /// `false` for a folder that `except` takes back out of a locked one.
    pub read_only: bool,
}

/// The outermost folders that are locked whole. Only existing ones: Docker would create the rest.
pub fn find(root: &Path, protect: &Protect) -> Vec<Folder> {
    let (top, globs) = (root.to_owned(), protect.clone());
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false).ignore(false).require_git(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |entry| {
        let is_worth_a_look = |folder: RelPath| {
            let is_a_tools = [".git", ".claude", WORK_FOLDER].contains(&folder.name());
            !is_a_tools
                && locked(&globs).iter().any(|set| set.may_reach_into(&folder, &RelPath::root()))
        };
        entry.file_type().is_some_and(|kind| kind.is_dir())
            && RelPath::within(&top, entry.path()).is_some_and(is_worth_a_look)
    });
    let mut folders: Vec<Folder> = Vec::new();
    let mut add = |folder: &RelPath| {
        let is_locked = locked(protect).iter().any(|set| set.covers_all_in(folder));
        let read_only = is_locked && !protect.except.covers_all_in(folder);
        let path = folder.under(root);
        let holder = folders.iter().rfind(|holder| path.starts_with(&holder.path));
        if holder.is_some_and(|holder| holder.read_only) != read_only {
            folders.push(Folder { path, read_only });
        }
    };
    walk.build()
        .flatten()
        .filter_map(|entry| RelPath::within(root, entry.path()))
        .for_each(|f| add(&f));
    // What tools generate is often ignored as well, so the walk has not come by it.
    let named = protect.except.patterns().iter().flat_map(crate::policy::Pattern::globs);
    let named = named.map(|glob| RelPath::new(glob.trim_end_matches('*')));
    named.filter(|folder| folder.under(root).is_dir()).for_each(|folder| add(&folder));
    folders
}

fn locked(protect: &Protect) -> [&PatternSet; 3] {
    [&protect.paths, &protect.settings, &protect.tests]
}

/// Every path in the container through which one of `folders`, or a part of it, is reached.
pub fn targets(folders: &[Folder], mounts: &Mounts) -> BTreeMap<PathBuf, Folder> {
    let mut targets = BTreeMap::new();
    for folder in folders {
        targets.extend(mounts.inside(&folder.path).map(|target| (target, folder.clone())));
        for part in mounts.binds().filter(|mount| mount.source.starts_with(&folder.path)) {
            let source = Folder { path: part.source.clone(), read_only: folder.read_only };
            targets.insert(part.destination.clone(), source);
        }
    }
    targets
}

/// Whether the mount that holds `path` is read-only, by a table in the format of `/proc/mounts`.
pub fn is_read_only(table: &str, path: &Path) -> bool {
    let entries = table.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(1);
        let escapes = [("\\040", " "), ("\\011", "\t"), ("\\012", "\n"), ("\\134", "\\")];
        let point =
            escapes.iter().fold(fields.next()?.to_owned(), |p, (code, c)| p.replace(code, c));
        Some((point, fields.nth(1)?.split(',').any(|option| option == "ro")))
    });
    let holder = entries.filter(|(point, _)| path.starts_with(point)).max_by_key(|(p, _)| p.len());
    holder.is_some_and(|(_, read_only)| read_only)
}
