use std::io;
use std::path::Path;

use super::text;

/// Gives the folder `copy` a repository of its own, at the commit of the checkout `top`.
///
/// It borrows that checkout's objects, and writes nothing there.
pub fn share_history(top: &Path, copy: &Path) -> io::Result<()> {
    let scratch = tempfile::tempdir_in(copy.parent().unwrap_or(copy))?;
    let source = top.to_str().ok_or(io::ErrorKind::InvalidFilename)?;
    let clone = ["clone", "--quiet", "--shared", "--no-checkout", "--template=", "--", source, "."];
    text(scratch.path(), &clone)?;
    fs_err::rename(scratch.path().join(".git"), copy.join(".git"))?;
    text(copy, &["read-tree", "HEAD"]).map(drop)
}
