//! The files of one folder, which are most of a snapshot's size.
//!
//! They lie in a pack that is seldom rewritten, and are read when a scan gets to them. Only the
//! folders that changed since are saved with the rest of the snapshot.

use std::borrow::Cow;
use std::ffi::CStr;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::policy::Entry;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Files {
    /// Each ends in NUL. One buffer loads faster than many.
    #[serde(with = "serde_bytes")]
    pub names: Vec<u8>,
    /// Sorted by name.
    pub rows: Vec<File>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct File {
    pub name_at: usize,
    #[serde(with = "postcard::fixint::le")]
    pub stamp: u64,
    pub entry: Entry,
    /// Git ignores it, and does not track it.
    pub is_ignored: bool,
}

impl File {
    pub fn name<'a>(&self, names: &'a [u8]) -> &'a CStr {
        CStr::from_bytes_until_nul(&names[self.name_at..]).unwrap_or_default()
    }
}

impl Files {
    pub fn get(&self, name: &[u8]) -> Option<&File> {
        let found = self.rows.binary_search_by(|file| file.name(&self.names).to_bytes().cmp(name));
        found.ok().map(|at| &self.rows[at])
    }

    pub fn push(&mut self, name: &CStr, file: File) {
        self.rows.push(File { name_at: self.names.len(), ..file });
        self.names.extend(name.to_bytes_with_nul());
    }
}

/// Where a folder's files are kept: in the snapshot itself, or in the pack.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Shelf {
    Loose(Files),
    Packed(Span, #[serde(skip)] OnceLock<Files>),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Span {
    at: u64,
    length: usize,
    checksum: u64,
}

impl Default for Shelf {
    fn default() -> Self {
        Self::Loose(Files::default())
    }
}

impl Shelf {
    /// Keeps what it reads, for the next look-up.
    pub fn get(&self, pack: &Pack) -> &Files {
        match self {
            Self::Loose(files) => files,
            Self::Packed(span, read) => read.get_or_init(|| pack.files(*span)),
        }
    }

    /// Keeps nothing, so that a pass over the whole tree needs little memory.
    pub fn read(&self, pack: &Pack) -> Cow<'_, Files> {
        match self {
            Self::Loose(files) => Cow::Borrowed(files),
            Self::Packed(span, _) => Cow::Owned(pack.files(*span)),
        }
    }

    pub fn loose_count(&self) -> usize {
        if let Self::Loose(files) = self { files.rows.len() } else { 0 }
    }

    /// Moves the files to the end of a new pack.
    pub fn repack(&mut self, old: &Pack, new: &mut Vec<u8>) -> io::Result<()> {
        let bytes = match self {
            Self::Loose(files) if files.rows.is_empty() => return Ok(()),
            Self::Loose(files) => postcard::to_stdvec(files).map_err(io::Error::other)?,
            Self::Packed(span, _) => {
                old.bytes(*span).ok_or_else(|| io::Error::other("the snapshot is damaged"))?
            }
        };
        let span = Span { at: new.len() as u64, length: bytes.len(), checksum: xxh3_64(&bytes) };
        new.extend(bytes);
        *self = Self::Packed(span, OnceLock::new());
        Ok(())
    }
}

#[derive(Debug, Default)]
pub(super) struct Pack {
    file: Option<std::fs::File>,
    is_damaged: AtomicBool,
}

impl Pack {
    pub fn new(file: std::fs::File) -> Self {
        Self { file: Some(file), ..Self::default() }
    }

    /// Whether some folder's files could not be read, and were taken to be none.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    fn files(&self, span: Span) -> Files {
        self.bytes(span).and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_else(|| {
            self.is_damaged.store(true, Ordering::Relaxed);
            Files::default()
        })
    }

    fn bytes(&self, span: Span) -> Option<Vec<u8>> {
        let mut bytes = vec![0; span.length];
        self.file.as_ref()?.read_exact_at(&mut bytes, span.at).ok()?;
        (xxh3_64(&bytes) == span.checksum).then_some(bytes)
    }
}
