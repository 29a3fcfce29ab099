//! How commits differ from each other, and from the files on disk.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::{git, output, text};
use crate::policy::{ContentId, Entry, EntryKind, RelPath, Version};
use crate::tree::reach::lies_in_cache;

const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const SUBMODULE_MODE: &str = "160000";

/// What one path holds on both sides of a difference between commits.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Delta {
    pub path: RelPath,
    pub before: Version,
    pub after: Version,
}

/// Each path that differs between two commits. Submodules are followed.
pub fn changed_between(root: &Path, from: &str, to: &str) -> io::Result<Vec<Delta>> {
    diff(root, from, Some(to))
}

/// Every file of `commit`, as if it were new.
pub fn files_of(root: &Path, commit: &str) -> io::Result<Vec<Delta>> {
    diff(root, EMPTY_TREE, Some(commit))
}

/// Each path whose file differs from that in `commit`, untracked ones too, with its version there.
pub fn changed_since(root: &Path, commit: &str) -> io::Result<BTreeMap<RelPath, Version>> {
    // Both calls walk the whole tree, so they run side by side.
    let (tracked, untracked) = rayon::join(
        || diff(root, commit, None),
        || output(&git(root, &["ls-files", "-z", "--others", "--exclude-standard"])),
    );
    let mut changed: BTreeMap<_, _> =
        tracked?.into_iter().map(|delta| (delta.path, delta.before)).collect();
    for path in untracked?.split(|&byte| byte == 0).filter(|path| !path.is_empty()) {
        changed.entry(RelPath::from_bytes(path)).or_insert(None);
    }
    changed.retain(|path, _| !lies_in_cache(path));
    Ok(changed)
}

/// The folders of the project's submodules.
pub fn submodules(root: &Path) -> Vec<RelPath> {
    if !root.join(".gitmodules").exists() {
        return Vec::new();
    }
    let ask = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$"];
    let settings = text(root, &ask).unwrap_or_default();
    settings.split('\0').filter_map(|it| Some(RelPath::new(it.split_once('\n')?.1))).collect()
}

/// What `commit` records at `path`: a blob, or a submodule's commit.
pub fn recorded_id(root: &Path, commit: &str, path: &RelPath) -> Option<String> {
    text(root, &["rev-parse", &format!("{commit}:./{}", path.as_str())]).ok()
}

fn diff(root: &Path, from: &str, to: Option<&str>) -> io::Result<Vec<Delta>> {
    let shape = ["diff", "--raw", "-z", "--relative", "--no-renames", "--no-abbrev"];
    let ask = [&shape[..], &["--ignore-submodules=none", from], to.as_slice(), &["--"]].concat();
    let listing = output(&git(root, &ask))?;
    let mut fields = listing.split(|&byte| byte == 0);
    let mut changed = Vec::new();
    while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
        let (header, path) = (String::from_utf8_lossy(header), RelPath::from_bytes(path));
        let [old_mode, new_mode, old, new, _] = header[1..].split(' ').collect::<Vec<_>>()[..]
        else {
            continue;
        };
        let folder = path.under(root);
        if [old_mode, new_mode] == [SUBMODULE_MODE; 2]
            && folder.join(".git").exists()
            && let Ok(inner) = diff(&folder, old, to.map(|_| new))
        {
            changed.extend(
                inner.into_iter().map(|it| Delta { path: path.join(it.path.as_str()), ..it }),
            );
        } else {
            changed.push(Delta {
                path,
                before: version(old_mode, old),
                after: version(new_mode, new),
            });
        }
    }
    Ok(changed)
}

pub(super) fn version(mode: &str, id: &str) -> Version {
    let kind = match mode {
        "000000" => return None,
        "100755" => EntryKind::Executable,
        "120000" | SUBMODULE_MODE => EntryKind::Link,
        _ => EntryKind::File,
    };
    Some(Entry::new(kind, ContentId::from_hex(id)?))
}

/// The ids that git would give these files, after its line-ending and other filters.
pub fn filtered_ids(root: &Path, paths: &[&RelPath]) -> Vec<ContentId> {
    let lines: Vec<_> =
        paths.iter().map(|path| format!("{}\n", path.under(root).display())).collect();
    let ids = output(&git(root, &["hash-object", "--stdin-paths"]).stdin_bytes(lines.concat()));
    String::from_utf8_lossy(&ids.unwrap_or_default())
        .lines()
        .filter_map(ContentId::from_hex)
        .collect()
}
