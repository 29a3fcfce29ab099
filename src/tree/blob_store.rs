//! Gives back any content that a snapshot has seen: from git where git has it, else from a copy.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::content::{id_of, look_at};
use super::git::{self, Blobs};
use crate::policy::{ContentId, Entry, EntryKind, RelPath, Version};

/// Up to this many files, copying them is quicker than asking git.
const FEW_FILES: usize = 32;

#[derive(Debug)]
pub struct BlobStore {
    root: PathBuf,
    copies: PathBuf,
    blobs: RefCell<Blobs>,
}

impl BlobStore {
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
    ///
    /// No copy is made of a file that git filters, as git-crypt and LFS have it do.
    pub fn keep(&self, files: &[(&RelPath, Entry)]) -> io::Result<()> {
        let mut in_git = HashSet::new();
        if files.len() > FEW_FILES {
            in_git = git::stored_blobs(&self.root, files.iter().map(|(_, entry)| entry.id));
        }
        let lacking = files.iter().filter(|(_, entry)| !in_git.contains(&entry.id));
        let lacking: Vec<_> = lacking.map(|(path, _)| *path).collect();
        let filtered = git::filtered(&self.root, &lacking);
        for path in lacking.into_iter().filter(|path| !filtered.contains(*path)) {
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
            .or_else(|| git::read_filtered(&self.root, path, is_it))
    }

    /// Whether `commit` holds `version` at `path`, line ends aside.
    pub fn is_in_commit(&self, commit: &str, path: &RelPath, version: Version) -> bool {
        let name = format!("{commit}:./{}", path.as_str());
        if let Some(link) = version.filter(|entry| entry.kind == EntryKind::Link) {
            // Reading it would give what it points to.
            return git::recorded_id(&self.root, commit, path) == Some(link.id.to_string());
        }
        let committed = self.blobs.borrow_mut().read(&name);
        match (committed, version) {
            (Some(bytes), Some(entry)) => {
                id_of(&bytes) == entry.id || differs_by_line_ends(&bytes, entry.id)
            }
            (committed, version) => committed.is_none() && version.is_none(),
        }
    }

    /// Whether two versions of `path` are the same but for line ends. It reads the second.
    pub fn are_alike(&self, path: &RelPath, one: Version, other: Version) -> bool {
        let Some((one, other)) = one.zip(other) else { return one == other };
        one == other
            || (one.kind == other.kind
                && self.read(path, other).is_some_and(|bytes| differs_by_line_ends(&bytes, one.id)))
    }

    pub fn has_copy(&self, id: ContentId) -> bool {
        self.copy_of(id).exists()
    }

    pub fn copies(&self) -> HashSet<ContentId> {
        let copies = std::fs::read_dir(&self.copies).into_iter().flatten().flatten();
        copies.filter_map(|copy| ContentId::from_hex(&copy.file_name().to_string_lossy())).collect()
    }

    pub fn remove(&self, id: ContentId) {
        let _ = std::fs::remove_file(self.copy_of(id));
    }
}

/// Whether `id` names `bytes` with all line ends made LF, or all CRLF.
fn differs_by_line_ends(bytes: &[u8], id: ContentId) -> bool {
    if bytes.contains(&0) {
        return false;
    }
    let mut lines: Vec<_> = bytes.split(|&byte| byte == b'\n').collect();
    let last = lines.len() - 1;
    lines[..last].iter_mut().for_each(|line| *line = line.strip_suffix(b"\r").unwrap_or(line));
    [&b"\n"[..], b"\r\n"].iter().any(|end| id_of(&lines.join(*end)) == id)
}
