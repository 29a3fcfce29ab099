//! One file's content: its id, its bytes, and putting it back.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use sha1::{Digest, Sha1};
use tempfile::TempPath;

use crate::platform::{Node, Stat, Time};
use crate::policy::{ContentId, Entry, EntryKind, Permissions};

/// Past this size a file is neither copied nor read whole.
pub(super) const MAX_KEPT_BYTES: u64 = 32 << 20;

pub fn id_of(bytes: &[u8]) -> ContentId {
    ContentId(blob_hasher(bytes.len() as u64).chain_update(bytes).finalize().into())
}

pub(super) fn id_of_stream(file: impl Read, size: u64) -> io::Result<ContentId> {
    let mut hasher = blob_hasher(size);
    io::copy(&mut file.take(size), &mut hasher)?;
    Ok(ContentId(hasher.finalize().into()))
}

/// Stands in for the id of a file that is not read: any write changes it.
pub(super) fn id_of_stamp(stat: &Stat) -> ContentId {
    ContentId(Sha1::digest(stat.stamp.to_le_bytes()).into())
}

fn blob_hasher(size: u64) -> Sha1 {
    Sha1::new_with_prefix(format!("blob {size}\0"))
}

pub(super) fn kind_of(stat: &Stat) -> Option<EntryKind> {
    match stat.node {
        Node::File { executable: true, .. } => Some(EntryKind::Executable),
        Node::File { .. } => Some(EntryKind::File),
        Node::Link => Some(EntryKind::Link),
        Node::Folder | Node::Special => None,
    }
}

/// What one look at a file found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sighting {
    pub entry: Entry,
    pub changed: Time,
}

/// Reads the file or link at `path`. The bytes are `None` if they are too many or not ours to read.
pub fn look_at(path: &Path, follow_links: bool) -> io::Result<Option<(Sighting, Option<Vec<u8>>)>> {
    let Some(stat) = Stat::of(path, follow_links)? else { return Ok(None) };
    let Some(kind) = kind_of(&stat) else { return Ok(None) };
    let bytes = match kind {
        EntryKind::Link => std::fs::read_link(path).ok().map(|to| to.into_os_string().into_vec()),
        _ if stat.size > MAX_KEPT_BYTES => None,
        _ => std::fs::read(path).ok(),
    };
    let id = bytes.as_deref().map_or_else(|| id_of_stamp(&stat), id_of);
    // A link that was pointed elsewhere changed later than the file that it now shows.
    let link = if follow_links { Stat::of(path, false)? } else { None };
    let changed = link.map_or(stat.changed, |link| link.changed.max(stat.changed));
    Ok(Some((
        Sighting { entry: Entry { kind, id, permissions: Permissions(stat.mode) }, changed },
        bytes,
    )))
}

/// Makes `path` hold `entry`, whose content is `bytes`, in one step.
pub fn write_version(path: &Path, entry: Entry, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs_err::create_dir_all(folder)?;
    Ok(stage_version(folder, entry, bytes)?.persist(path)?)
}

/// Writes `entry` to a temporary name in `folder`, ready to be renamed into place.
pub fn stage_version(folder: &Path, entry: Entry, bytes: &[u8]) -> io::Result<TempPath> {
    let mut builder = tempfile::Builder::new();
    let usual = match entry.kind {
        EntryKind::Link => {
            let link = |path: &Path| std::os::unix::fs::symlink(OsStr::from_bytes(bytes), path);
            return Ok(builder.make_in(folder, link)?.into_temp_path());
        }
        EntryKind::Executable => 0o777,
        EntryKind::File => 0o666,
    };
    let is_private = entry.permissions != Permissions::default();
    let mode = if is_private { usual & 0o700 } else { usual };
    let mut file =
        builder.permissions(std::fs::Permissions::from_mode(mode)).tempfile_in(folder)?;
    file.write_all(bytes)?;
    if let Some(bits) = entry.permissions.bits() {
        file.as_file().set_permissions(std::fs::Permissions::from_mode(bits))?;
    }
    Ok(file.into_temp_path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_those_of_git() {
        assert_eq!(id_of(b""), ContentId::EMPTY);
        assert_eq!(id_of(b"hello\n").to_string(), "ce013625030ba8dba906f756967f9e9ca394464a");
        assert_eq!(id_of_stream(&b"hello\n"[..], 6).unwrap(), id_of(b"hello\n"));
    }
}
