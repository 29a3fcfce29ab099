//! Gives back any content that a snapshot has seen: from git where git has it, else from a copy.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::content::{id_of, look_at};
use super::git::{self, Blobs};
use crate::policy::{ContentId, Entry, EntryKind, RelPath};

/// Up to this many files, copying them is quicker than asking git.
const FEW_FILES: usize = 32;

#[derive(Debug)]
pub struct Vault {
    root: PathBuf,
    copies: PathBuf,
    blobs: RefCell<Blobs>,
}

impl Vault {
    pub fn new(root: &Path, copies: PathBuf) -> Self {
        Self { root: root.to_owned(), copies, blobs: RefCell::new(Blobs::new(root)) }
    }

    fn copy_of(&self, id: ContentId) -> PathBuf {
        self.copies.join(id.to_string())
    }

    pub fn keep_bytes(&self, id: ContentId, bytes: &[u8]) -> io::Result<()> {
        let copy = self.copy_of(id);
        if copy.metadata().is_ok_and(|kept| kept.len() == bytes.len() as u64) {
            return Ok(());
        }
        let stage = || tempfile::NamedTempFile::new_in(&self.copies);
        let mut file =
            stage().or_else(|_| fs_err::create_dir_all(&self.copies).and_then(|()| stage()))?;
        file.write_all(bytes)?;
        file.persist(copy)?;
        Ok(())
    }

    /// Sees to it that these files, as just scanned, can be given back.
    pub fn keep(&self, files: &[(&RelPath, Entry)]) -> io::Result<()> {
        let mut in_git = HashSet::new();
        if files.len() > FEW_FILES {
            in_git = git::stored_blobs(&self.root, files.iter().map(|(_, entry)| entry.id));
        }
        for (path, _) in files.iter().filter(|(_, entry)| !in_git.contains(&entry.id)) {
            if let Some((seen, Some(bytes))) = look_at(&path.under(&self.root), false)? {
                self.keep_bytes(seen.entry.id, &bytes)?;
            }
        }
        Ok(())
    }

    /// The bytes of an entry that `path` holds or held.
    pub fn read(&self, path: &RelPath, entry: Entry) -> Option<Vec<u8>> {
        let is_it = |bytes: &Vec<u8>| id_of(bytes) == entry.id;
        let on_disk = |follow_links| look_at(&path.under(&self.root), follow_links).ok()??.1;
        (std::fs::read(self.copy_of(entry.id)).ok().filter(is_it))
            .or_else(|| on_disk(entry.kind != EntryKind::Link).filter(is_it))
            .or_else(|| self.blobs.borrow_mut().read(&entry.id.to_string()))
    }

    /// Deletes every copy but those of `needed`.
    pub fn prune(&self, needed: &HashSet<ContentId>) {
        for copy in std::fs::read_dir(&self.copies).into_iter().flatten().flatten() {
            let id = ContentId::from_hex(&copy.file_name().to_string_lossy());
            if !id.is_some_and(|id| needed.contains(&id)) {
                let _ = std::fs::remove_file(copy.path());
            }
        }
    }
}
