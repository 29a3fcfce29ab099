use std::io;
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::NamedTempFile;

/// Puts `file` in the place of `path` in one step, with no wait for the disk.
///
/// A plain rename over a file makes ext4 and btrfs start writing it out first.
pub fn swap_in(file: NamedTempFile, path: &Path) -> io::Result<()> {
    // After the exchange the temporary name holds the old file, and dropping `file` removes it.
    if renameat_with(CWD, file.path(), CWD, path, RenameFlags::EXCHANGE).is_err() {
        file.persist(path)?;
    }
    Ok(())
}
