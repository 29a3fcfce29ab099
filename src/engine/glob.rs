//! Finds the paths that fit a glob, ignored by git or not, and lists no folder that it need not.

use std::path::{Path, PathBuf};

use crate::policy::wildcard;

/// What exists of `glob` below `folder`, sorted. `*` stands for any part of a name, and `**` for
/// any folders. No wildcard enters a link, a hidden folder or `node_modules`.
pub fn expand(folder: &Path, glob: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    collect(folder, &glob.split('/').collect::<Vec<_>>(), &mut found);
    found.sort();
    found.dedup();
    found
}

fn collect(path: &Path, parts: &[&str], found: &mut Vec<PathBuf>) {
    let Some((&part, rest)) = parts.split_first() else {
        return found.extend(path.exists().then(|| path.to_owned()));
    };
    if !part.contains('*') {
        return collect(&path.join(part), rest, found);
    } else if part == "**" {
        collect(path, if rest.is_empty() { &["*"] } else { rest }, found);
    }
    let below = if part == "**" { parts } else { rest };
    for entry in path.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        let may_enter = !name.starts_with('.')
            && name != "node_modules"
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        if (below.is_empty() || may_enter) && wildcard::matches(part, &name) {
            collect(&entry.path(), below, found);
        }
    }
}
