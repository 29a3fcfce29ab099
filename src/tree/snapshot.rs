//! The tree as last seen, which is also the cache that spares the next scan most of its reading.

use std::ffi::{CStr, CString};
use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::git::Repository;
use super::ignores::OuterRules;
use super::reach::Standing;
use crate::platform::Time;
use crate::policy::{Entry, RelPath, Version};

/// The stamp of something that must be looked at again.
pub(super) const UNSURE: u64 = 0;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) root: Folder,
    /// When the last thorough scan began; `None` before the first.
    pub(super) scanned_at: Option<Time>,
    /// Tells whether the folders were listed under the same [`super::Reach`].
    pub(super) reach_key: u64,
    pub(super) repository: Option<Repository>,
    pub(super) outer_rules: OuterRules,
    /// Tells whether git may track other files by now.
    pub(super) tracked_key: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Folder {
    pub name: CString,
    pub stamp: u64,
    pub inode: u64,
    pub standing: Standing,
    /// The `.gitignore` in force, which may be older than the one on disk.
    pub rules: Option<String>,
    /// The names of the files, each ending in NUL. One buffer loads faster than many.
    #[serde(with = "serde_bytes")]
    pub names: Vec<u8>,
    /// Sorted by name, as are the folders.
    pub files: Vec<File>,
    pub folders: Vec<Folder>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct File {
    pub name_at: usize,
    #[serde(with = "postcard::fixint::le")]
    pub stamp: u64,
    pub entry: Entry,
    /// Guarded, or seen to change: even a quick scan looks at it.
    pub is_hot: bool,
}

impl File {
    pub fn name<'a>(&self, names: &'a [u8]) -> &'a CStr {
        CStr::from_bytes_until_nul(&names[self.name_at..]).unwrap_or_default()
    }
}

impl Folder {
    pub fn file(&self, name: &[u8]) -> Option<&File> {
        let found = self.files.binary_search_by(|file| file.name(&self.names).to_bytes().cmp(name));
        found.ok().map(|at| &self.files[at])
    }

    pub fn position(&self, name: &[u8]) -> Option<usize> {
        self.folders.binary_search_by(|folder| folder.name.as_bytes().cmp(name)).ok()
    }

    pub fn each_file(&self, path: &RelPath, visit: &mut dyn FnMut(RelPath, Entry)) {
        for file in &self.files {
            visit(path.join_bytes(file.name(&self.names).to_bytes()), file.entry);
        }
        for folder in &self.folders {
            folder.each_file(&path.join_bytes(folder.name.as_bytes()), visit);
        }
    }

    fn each_folder(&self, path: &RelPath, visit: &mut dyn FnMut(&RelPath) -> bool) -> bool {
        let holds_hot = self.files.iter().any(|file| file.is_hot);
        (!holds_hot || visit(path))
            && self
                .folders
                .iter()
                .all(|f| f.each_folder(&path.join_bytes(f.name.as_bytes()), visit))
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
        self.get_bytes(&path.to_bytes())
    }

    pub(super) fn get_bytes(&self, path: &[u8]) -> Version {
        let mut parts = path.split(|&byte| byte == b'/');
        let name = parts.next_back()?;
        let folder =
            parts.try_fold(&self.root, |at, part| Some(&at.folders[at.position(part)?]))?;
        Some(folder.file(name)?.entry)
    }

    pub fn each_file(&self, visit: &mut dyn FnMut(RelPath, Entry)) {
        self.root.each_file(&RelPath::root(), visit);
    }

    /// Up to `most` folders that hold a guarded file, or one that was seen to change.
    pub fn hot_folders(&self, most: usize) -> Vec<RelPath> {
        let mut found = Vec::new();
        self.root.each_folder(&RelPath::root(), &mut |path| {
            found.push(path.clone());
            found.len() < most
        });
        found
    }

    /// Has the next scan list the folder that holds `path`.
    pub fn doubt(&mut self, path: &RelPath) {
        let mut folder = &mut self.root;
        for part in path.to_bytes().split(|&byte| byte == b'/') {
            let Some(at) = folder.position(part) else { break };
            folder = &mut folder.folders[at];
        }
        folder.stamp = UNSURE;
    }
}

/// Packs a value that holds a snapshot: its bytes, then `version`, then a checksum.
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
