//! One file can have several names. A guard on one of them must hold for the others.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::policy::{Pattern, PatternSet, Policy, RelPath};

/// The kernel follows no longer a chain either.
const MAX_LINKS: usize = 40;

/// `path` with its links resolved, also those that lead to nothing yet.
pub fn resolved(path: &Path) -> PathBuf {
    let as_far_as_it_exists = |path: &Path| -> PathBuf {
        let real =
            |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
        path.ancestors().find_map(real).unwrap_or_else(|| path.to_owned()).components().collect()
    };
    let follow =
        |path: &PathBuf| Some(as_far_as_it_exists(&path.with_file_name(path.read_link().ok()?)));
    let chain = std::iter::successors(Some(as_far_as_it_exists(path)), follow);
    chain.take(MAX_LINKS).last().unwrap_or_default()
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().map(|file| (file.dev(), file.ino())).ok();
    identity(one).is_some_and(|one| Some(one) == identity(other))
}

pub fn has_hard_links(file: &Path) -> bool {
    file.metadata().is_ok_and(|file| file.is_file() && file.nlink() > 1)
}

/// Where a locking glob spells out a link, locks that link and what it shows in the project too.
pub fn guard_link_targets(root: &Path, mut policy: Policy) -> Policy {
    for set in [&mut policy.protect.paths, &mut policy.protect.tests] {
        let globs = set.patterns().iter().flat_map(Pattern::globs);
        let more: Vec<_> = globs.filter_map(|glob| behind_link(root, glob)).flatten().collect();
        if !more.is_empty() {
            *set = PatternSet::new([set.patterns(), &more].concat());
        }
    }
    policy
}

fn behind_link(root: &Path, glob: &str) -> Option<[Pattern; 2]> {
    let is_plain = |path: &&Path| {
        path.to_str().is_some_and(|text| !text.is_empty() && !text.contains(['*', '?', '[', '\\']))
    };
    let mut spelled_out = Path::new(glob).ancestors().filter(is_plain);
    let link = spelled_out.find(|path| root.join(path).is_symlink())?.to_str()?;
    let target = RelPath::within(root, &resolved(&root.join(link))).filter(|it| !it.is_root())?;
    let moved = match glob[link.len()..].strip_prefix('/') {
        Some(rest) => Pattern::new(rest).ok()?.under(&target),
        None => Pattern::literal(&target),
    };
    Some([Pattern::literal(&RelPath::new(link)), moved])
}
