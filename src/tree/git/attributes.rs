//! What git does to a file between the tree and the repository.

use std::collections::BTreeSet;
use std::path::Path;

use super::{git, output, text};
use crate::policy::RelPath;

/// Those of `paths` that pass through a filter, such as git-crypt's or that of LFS.
pub fn filtered(root: &Path, paths: &[&RelPath]) -> BTreeSet<RelPath> {
    let folders: BTreeSet<_> = paths.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    let below = folders.iter().map(|folder| folder.under(root));
    let above = root.ancestors().skip(1).map(Path::to_owned);
    let files = below
        .chain(above)
        .flat_map(|it| [it.join(".gitattributes"), it.join(".git/info/attributes")]);
    let names_filter = |bytes: Vec<u8>| memchr::memmem::find(&bytes, b"filter=").is_some();
    // Most projects have no filter, and are spared the call to git.
    if paths.is_empty() || !files.filter_map(|file| std::fs::read(file).ok()).any(names_filter) {
        return BTreeSet::new();
    }
    let values = values(root, paths, "filter").into_iter();
    values
        .filter(|(_, value)| !["unspecified", "unset"].contains(&&**value))
        .map(|it| it.0)
        .collect()
}

/// The content of a filtered file that `is_wanted` picks, as a checkout would write it.
pub fn read_filtered(
    root: &Path,
    path: &RelPath,
    is_wanted: impl Fn(&Vec<u8>) -> bool,
) -> Option<Vec<u8>> {
    let read = |revision| {
        output(&git(root, &["cat-file", "--filters", &format!("{revision}:./{}", path.as_str())]))
            .ok()
    };
    ["HEAD", "HEAD@{1}", "HEAD~"].into_iter().filter_map(read).find(is_wanted)
}

/// Those of `paths` whose line ends git converts.
pub fn converts_line_ends(root: &Path, paths: &[&RelPath]) -> BTreeSet<RelPath> {
    if paths.is_empty() {
        return BTreeSet::new();
    }
    let autocrlf = text(root, &["config", "--type=bool-or-str", "core.autocrlf"]);
    let by_default = autocrlf.is_ok_and(|value| value != "false");
    let both = values(root, paths, "text").into_iter().zip(values(root, paths, "eol"));
    let converted = both.filter(|((_, text), (_, eol))| match text.as_str() {
        "unspecified" => by_default || eol != "unspecified",
        set => set != "unset",
    });
    converted.map(|((path, _), _)| path).collect()
}

fn values(root: &Path, paths: &[&RelPath], attribute: &str) -> Vec<(RelPath, String)> {
    let inside = paths.iter().filter(|path| !path.is_outside());
    let names: Vec<_> = inside.flat_map(|path| [&path.to_bytes()[..], b"\0"].concat()).collect();
    let answer = output(&git(root, &["check-attr", "-z", "--stdin", attribute]).stdin_bytes(names));
    let answer = answer.unwrap_or_default();
    let fields: Vec<_> = answer.split(|&byte| byte == 0).collect();
    let value =
        |row: &[&[u8]]| (RelPath::from_bytes(row[0]), String::from_utf8_lossy(row[2]).into_owned());
    fields.chunks_exact(3).map(value).collect()
}
