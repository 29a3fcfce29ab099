use std::io::{self, Write};
use std::path::Path;

use super::{Repository, text};
use crate::policy::RelPath;

/// Whether git would leave `path` out of a commit. A tracked file is never ignored.
pub fn is_ignored(root: &Path, path: &RelPath) -> bool {
    let path = format!("./{}", path.as_str());
    // Reading the index takes long in a large tree, and matters only if a rule matches.
    text(root, &["check-ignore", "-q", "--no-index", "--", &path]).is_ok()
        && text(root, &["check-ignore", "-q", "--", &path]).is_ok()
}

/// Adds `path`, at any depth, to this clone's `info/exclude`. It must hold no wildcard.
pub fn exclude(root: &Path, path: &RelPath) -> io::Result<()> {
    let list = Repository::discover(root).and_then(|repository| repository.exclude_files().last());
    let Some(list) = list.filter(|_| !is_ignored(root, path)) else { return Ok(()) };
    let line = format!("**/{path}");
    let old = std::fs::read(&list).unwrap_or_default();
    if String::from_utf8_lossy(&old).lines().any(|known| known == line) {
        return Ok(());
    }
    list.parent().map(fs_err::create_dir_all).transpose()?;
    let gap = if old.last().is_none_or(|&last| last == b'\n') { "" } else { "\n" };
    writeln!(fs_err::OpenOptions::new().create(true).append(true).open(list)?, "{gap}{line}")
}
