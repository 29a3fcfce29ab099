//! How commits differ from each other, and from the files on disk.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::{git, output, text};
use crate::policy::{ContentId, Entry, EntryKind, RelPath, Version};
use crate::tree::reach::lies_in_cache;

const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const SUBMODULE_MODE: &str = "160000";

/// Each path that differs between two commits, with both its versions. Submodules are followed.
pub fn changed_between(
    root: &Path,
    from: &str,
    to: &str,
) -> io::Result<Vec<(RelPath, Version, Version)>> {
    diff(root, from, Some(to))
}

/// Each path whose file differs from that in `commit`, untracked ones too, with its version there.
pub fn changed_since(root: &Path, commit: &str) -> io::Result<BTreeMap<RelPath, Version>> {
    // Each looks at the whole tree.
    let (tracked, untracked) = rayon::join(
        || diff(root, commit, None),
        || output(&git(root, &["ls-files", "-z", "--others", "--exclude-standard"])),
    );
    let mut changed: BTreeMap<_, _> =
        tracked?.into_iter().map(|(path, before, _)| (path, before)).collect();
    for path in untracked?.split(|&byte| byte == 0).filter(|path| !path.is_empty()) {
        changed.entry(RelPath::from_bytes(path)).or_insert(None);
    }
    changed.retain(|path, _| !lies_in_cache(path));
    Ok(changed)
}

/// The files of the chosen submodules, as `commit` records them.
pub fn submodule_files(
    root: &Path,
    commit: &str,
    is_chosen: impl Fn(&RelPath) -> bool,
) -> Vec<(RelPath, Version)> {
    let ask = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$"];
    let settings = text(root, &ask).unwrap_or_default();
    let folders =
        settings.split('\0').filter_map(|setting| Some(RelPath::new(setting.split_once('\n')?.1)));
    let files_of = |folder: RelPath| {
        let recorded =
            text(root, &["rev-parse", &format!("{commit}:./{}", folder.as_str())]).ok()?;
        let files = diff(&folder.under(root), EMPTY_TREE, Some(&recorded)).ok()?;
        Some(files.into_iter().map(move |(file, _, version)| (folder.join(file.as_str()), version)))
    };
    folders.filter(is_chosen).filter_map(files_of).flatten().collect()
}

fn diff(root: &Path, from: &str, to: Option<&str>) -> io::Result<Vec<(RelPath, Version, Version)>> {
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
            changed.extend(inner.into_iter().map(|(file, a, b)| (path.join(file.as_str()), a, b)));
        } else {
            changed.push((path, version(old_mode, old), version(new_mode, new)));
        }
    }
    Ok(changed)
}

fn version(mode: &str, id: &str) -> Version {
    let kind = match mode {
        "000000" => return None,
        "100755" => EntryKind::Executable,
        "120000" | SUBMODULE_MODE => EntryKind::Link,
        _ => EntryKind::File,
    };
    Some(Entry { kind, id: ContentId::from_hex(id)?, is_private: false })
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
