//! Reading a folder through its handle, which spares the kernel a path lookup for each file.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, Dir, FileType, Mode, OFlags, openat, readlinkat, statat};
use rustix::io::Errno;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use super::Time;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Node {
    File {
        executable: bool,
        writable: bool,
    },
    Link,
    Folder,
    /// A pipe, socket or device. It is never opened.
    Special,
}

#[derive(Debug, Clone, Copy)]
pub struct Stat {
    pub node: Node,
    /// The permission bits.
    pub mode: u16,
    pub size: u64,
    pub inode: u64,
    /// The kernel's change time, which no program can set.
    pub changed: Time,
    /// Differs after any write, even one that keeps the size and the modification time.
    pub stamp: u64,
}

impl Stat {
    /// `None` if nothing that we may look at is there.
    pub fn of(path: &Path, follow_links: bool) -> io::Result<Option<Self>> {
        let flags = if follow_links { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW };
        Ok(if_there(statat(CWD, path, flags))?.as_ref().map(Self::from))
    }
}

impl From<&rustix::fs::Stat> for Stat {
    // The types of these fields differ between systems.
    #[allow(clippy::unnecessary_cast, clippy::cast_possible_wrap, clippy::cast_sign_loss)]
    fn from(stat: &rustix::fs::Stat) -> Self {
        let node = match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => Node::File {
                executable: stat.st_mode & 0o100 != 0,
                writable: stat.st_mode & 0o222 != 0,
            },
            FileType::Symlink => Node::Link,
            FileType::Directory => Node::Folder,
            _ => Node::Special,
        };
        let (size, inode) = (stat.st_size as u64, stat.st_ino as u64);
        let fields = [
            size,
            inode,
            u64::from(stat.st_mode),
            stat.st_ctime as u64,
            stat.st_ctime_nsec as u64,
            stat.st_mtime as u64,
            stat.st_mtime_nsec as u64,
        ];
        let stamp = xxh3_64(fields.map(u64::to_le_bytes).as_flattened());
        let changed = Time::new(stat.st_ctime as i64, stat.st_ctime_nsec as i64);
        Self { node, mode: (stat.st_mode & 0o7777) as u16, size, inode, changed, stamp }
    }
}

#[derive(Debug)]
pub struct OpenFolder(OwnedFd);

impl OpenFolder {
    const FLAGS: OFlags = OFlags::RDONLY.union(OFlags::CLOEXEC);

    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(openat(CWD, path, Self::FLAGS | OFlags::DIRECTORY, Mode::empty())?))
    }

    pub fn child(&self, name: &CStr) -> io::Result<Option<Self>> {
        let flags = Self::FLAGS | OFlags::DIRECTORY | OFlags::NOFOLLOW;
        Ok(if_there(openat(&self.0, name, flags, Mode::empty()))?.map(Self))
    }

    pub fn stat(&self, name: &CStr) -> io::Result<Option<Stat>> {
        Ok(if_there(statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW))?.as_ref().map(Stat::from))
    }

    /// Each name, and whether it is a folder's, in the order of their bytes.
    pub fn list(&self) -> io::Result<Vec<(CString, bool)>> {
        let mut names = Vec::new();
        for entry in if_there(Dir::read_from(&self.0))?.into_iter().flatten() {
            let Some(entry) = if_there(entry)? else { break };
            let name = entry.file_name();
            if name != c"." && name != c".." {
                let is_folder = match entry.file_type() {
                    FileType::Unknown => self.stat(name)?.is_some_and(|s| s.node == Node::Folder),
                    known => known == FileType::Directory,
                };
                names.push((as_git_spells(name), is_folder));
            }
        }
        names.sort_unstable();
        Ok(names)
    }

    /// Does not wait if the file has just become a pipe.
    pub fn open_file(&self, name: &CStr) -> io::Result<Option<File>> {
        let flags = Self::FLAGS | OFlags::NOFOLLOW | OFlags::NONBLOCK;
        Ok(if_there(openat(&self.0, name, flags, Mode::empty()))?.map(File::from))
    }

    pub fn read_link(&self, name: &CStr) -> io::Result<Option<CString>> {
        if_there(readlinkat(&self.0, name, Vec::new()))
    }
}

/// macOS lists an accent as it was first written, maybe apart from its letter, and opens the file by
/// either spelling. Git reports the composed one (NFC).
fn as_git_spells(name: &CStr) -> CString {
    let text = name.to_str().ok().filter(|text| cfg!(target_vendor = "apple") && !text.is_ascii());
    let composed = text.and_then(|text| CString::new(text.nfc().collect::<String>()).ok());
    composed.unwrap_or_else(|| name.to_owned())
}

fn if_there<T>(result: Result<T, Errno>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS | Errno::PERM | Errno::LOOP) => Ok(None),
        Err(errno) => Err(errno.into()),
    }
}
