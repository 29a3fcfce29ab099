use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::platform::swap_in;

/// Replaces one of our own files, so that a reader sees the old bytes or the new ones.
///
/// It does not wait for the disk: a power cut may damage the file, which its reader reports.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    swap_in(staged(path, bytes, 0o600)?, path)
}

/// Replaces a file of the user's durably. It keeps its mode, and a link to it stays a link.
pub fn replace_user_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    fs_err::create_dir_all(folder_of(&path))?;
    let file = staged(&path, bytes, 0o666)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

fn staged(path: &Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let permissions = std::fs::Permissions::from_mode(mode);
    let mut file =
        tempfile::Builder::new().permissions(permissions).tempfile_in(folder_of(path))?;
    file.write_all(bytes)?;
    Ok(file)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}
