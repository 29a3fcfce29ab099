use std::io;
use std::path::Path;

use super::Error;

const MAX_BYTES: u64 = 4 << 20;

/// `None` if there is no such file. A pipe is never opened, and no byte is replaced.
pub(super) fn read(root: &Path, path: &str) -> Result<Option<String>, Error> {
    let unusable = |problem, help| Error::Unusable { path: path.to_owned(), problem, help };
    let file = root.join(path);
    let found = match fs_err::metadata(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        found => found?,
    };
    if !found.is_file() {
        return Err(unusable("is not a file", "move it away, then run the command again"));
    } else if found.len() > MAX_BYTES {
        return Err(unusable("is larger than 4 MiB", "trim it, then run the command again"));
    }
    let text = String::from_utf8(fs_err::read(file)?);
    text.map(Some)
        .map_err(|_| unusable("is not UTF-8", "save it as UTF-8, with no byte order mark"))
}
