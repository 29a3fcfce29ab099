//! The tree as last seen, which is also the cache that spares the next scan most of its reading.

use std::ffi::CString;
use std::io;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::files::{File, Files, Pack, Shelf};
use super::git::Repository;
use super::ignores::OuterRules;
use super::reach::Standing;
use crate::platform::Time;
use crate::policy::{ContentId, Entry, Permissions, RelPath, Version};

/// The stamp of something that must be looked at again.
pub(super) const UNSURE: u64 = 0;
const MOST_LOOSE_FILES: usize = 800;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) root: Folder,
    /// When the last scan began; `None` before the first.
    pub(super) scanned_at: Option<Time>,
    /// Tells whether the folders were listed under the same [`super::Reach`].
    pub(super) reach_key: u64,
    pub(super) repository: Option<Repository>,
    pub(super) outer_rules: OuterRules,
    /// Tells whether git may track other files by now.
    pub(super) tracked_key: u64,
    #[serde(skip)]
    pub(super) pack: Pack,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Folder {
    pub name: CString,
    pub stamp: u64,
    pub inode: u64,
    pub standing: Standing,
    /// The `.gitignore` in force, which may be older than the one on disk.
    pub rules: Option<String>,
    pub lists_rules: bool,
    pub permissions: Permissions,
    pub files: Shelf,
    /// Sorted by name.
    pub folders: Vec<Folder>,
}

impl Folder {
    pub fn set_files(&mut self, files: Files) {
        self.lists_rules = files.get(b".gitignore").is_some();
        self.files = Shelf::Loose(files);
    }

    pub fn position(&self, name: &[u8]) -> Option<usize> {
        self.folders.binary_search_by(|folder| folder.name.as_bytes().cmp(name)).ok()
    }

    pub fn each_file(&self, path: &RelPath, pack: &Pack, visit: &mut dyn FnMut(RelPath, Entry)) {
        let files = self.files.read(pack);
        for file in &files.rows {
            visit(path.join_bytes(file.name(&files.names).to_bytes()), file.entry);
        }
        for folder in &self.folders {
            folder.each_file(&path.join_bytes(folder.name.as_bytes()), pack, visit);
        }
    }

    /// This folder and those below it.
    pub fn each_folder(&self, path: &RelPath, visit: &mut dyn FnMut(&RelPath, &Self)) {
        visit(path, self);
        for folder in &self.folders {
            folder.each_folder(&path.join_bytes(folder.name.as_bytes()), visit);
        }
    }

    fn loose_count(&self) -> usize {
        self.files.loose_count() + self.folders.iter().map(Self::loose_count).sum::<usize>()
    }

    fn repack(&mut self, old: &Pack, new: &mut Vec<u8>) -> io::Result<()> {
        self.files.repack(old, new)?;
        self.folders.iter_mut().try_for_each(|folder| folder.repack(old, new))
    }
}

impl Snapshot {
    pub fn scanned_at(&self) -> Option<Time> {
        self.scanned_at
    }

    pub fn repository(&self) -> Option<&Repository> {
        self.repository.as_ref()
    }

    pub fn get(&self, path: &RelPath) -> Version {
        Some(self.file(&path.to_bytes())?.entry)
    }

    pub fn is_ignored(&self, path: &RelPath) -> bool {
        self.file(&path.to_bytes()).is_some_and(|file| file.is_ignored)
    }

    pub(super) fn file(&self, path: &[u8]) -> Option<&File> {
        let mut parts = path.split(|&byte| byte == b'/');
        let name = parts.next_back()?;
        let folder =
            parts.try_fold(&self.root, |at, part| Some(&at.folders[at.position(part)?]))?;
        folder.files.get(&self.pack).get(name)
    }

    pub fn each_file(&self, visit: &mut dyn FnMut(RelPath, Entry)) {
        self.root.each_file(&RelPath::root(), &self.pack, visit);
    }

    /// The content of every file, in no order, with the path of an ignored one.
    pub fn each_id(&self, visit: &mut dyn FnMut(ContentId, Option<RelPath>)) {
        self.root.each_folder(&RelPath::root(), &mut |path, folder| {
            let files = folder.files.read(&self.pack);
            for file in &files.rows {
                let path =
                    file.is_ignored.then(|| path.join_bytes(file.name(&files.names).to_bytes()));
                visit(file.entry.id, path);
            }
        });
    }

    /// Has the next scan decide anew which files belong, and which of them git ignores.
    pub fn review_all(&mut self) {
        self.reach_key = 0;
    }

    /// Has the next scan list the folder that holds `path`.
    pub fn relist_around(&mut self, path: &RelPath) {
        let mut folder = &mut self.root;
        for part in path.to_bytes().split(|&byte| byte == b'/') {
            let Some(at) = folder.position(part) else { break };
            folder = &mut folder.folders[at];
        }
        folder.stamp = UNSURE;
    }

    /// Whether so many files are loose that saving them each time costs more than a new pack.
    pub fn needs_packing(&self) -> bool {
        self.root.loose_count() > MOST_LOOSE_FILES
    }

    /// Moves all files to a new pack, at `path`.
    pub fn write_pack(&mut self, path: &Path) -> io::Result<()> {
        let mut bytes = Vec::new();
        self.root.repack(&self.pack, &mut bytes)?;
        fs_err::write(path, bytes)?;
        self.open_pack(path)
    }

    pub fn open_pack(&mut self, path: &Path) -> io::Result<()> {
        self.pack = Pack::new(fs_err::File::open(path)?.into_file());
        Ok(())
    }

    /// Whether a part of the pack was unreadable. What a scan then found is wrong.
    pub fn is_damaged(&self) -> bool {
        self.pack.is_damaged()
    }
}

/// Encodes a value that holds a snapshot: its bytes, then `version`, then a checksum.
pub fn encode(value: &impl Serialize, version: u32) -> io::Result<Vec<u8>> {
    let mut bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
    bytes.extend(version.to_le_bytes());
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    Ok(bytes)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8], version: u32) -> io::Result<T> {
    let sound = bytes.split_last_chunk().filter(|(rest, sum)| xxh3_64(rest).to_le_bytes() == **sum);
    let (value, stored) = sound
        .and_then(|(rest, _)| rest.split_last_chunk())
        .ok_or_else(|| io::Error::other("it is damaged"))?;
    if *stored != version.to_le_bytes() {
        return Err(io::Error::other("another version of verify wrote it"));
    }
    postcard::from_bytes(value).map_err(io::Error::other)
}
