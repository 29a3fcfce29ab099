use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::RelPath;

/// Names some bytes as git does, so that git can give them back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ContentId(#[serde(with = "serde_bytes")] pub [u8; 20]);

impl ContentId {
    /// The id of no bytes at all.
    pub const EMPTY: Self =
        Self(*b"\xe6\x9d\xe2\x9b\xb2\xd1\xd6\x43\x4b\x8b\x29\xae\x77\x5a\xd8\xc2\xe4\x8c\x53\x91");

    pub fn from_hex(hex: &str) -> Option<Self> {
        let mut bytes = [0; 20];
        for (at, byte) in bytes.iter_mut().enumerate() {
            *byte = u8::from_str_radix(hex.get(2 * at..2 * at + 2)?, 16).ok()?;
        }
        Some(Self(bytes))
    }
}

impl fmt::Display for ContentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryKind {
    File,
    Executable,
    /// Its content is the path that it points to.
    Link,
}

#[derive(Debug, Clone, Copy, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub kind: EntryKind,
    pub id: ContentId,
    /// As in git, this is no difference; it is kept to put the file back.
    pub permissions: Permissions,
}

impl Entry {
    pub fn new(kind: EntryKind, id: ContentId) -> Self {
        Self { kind, id, permissions: Permissions::default() }
    }
}

/// The permission bits of a file or folder, if they are known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permissions(pub u16);

impl Permissions {
    /// Format 1 stored only whether others could read a file, as 0 or 1.
    pub const PRIVATE: Self = Self(1);

    pub fn bits(self) -> Option<u32> {
        (self.0 > Self::PRIVATE.0).then_some(self.0.into())
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, self.id) == (other.kind, other.id)
    }
}

/// What a path holds at some moment: an entry, or nothing.
pub type Version = Option<Entry>;

/// What an agent did, or may have done, to one path, and nobody has approved yet.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub approved: Version,
    pub current: Version,
    /// What the path held when it was first changed with the tests locked.
    pub locked: Option<Version>,
    /// The approved side of a conflict with what git brought in. Either side may be kept.
    pub other_side: Option<Entry>,
    /// The human may have made it.
    pub is_doubtful: bool,
    /// The checks wrote it, as they would a report.
    pub is_output: bool,
    /// Git ignores the file.
    pub is_ignored: bool,
    /// When the human was told of this very content, in seconds since 1970.
    pub told_at: Option<i64>,
}

impl Change {
    /// Whether the path is back as it was.
    pub fn is_undone(&self) -> bool {
        self.current == self.approved && self.locked.is_none_or(|locked| locked == self.current)
    }
}

pub type Changes = BTreeMap<RelPath, Change>;

/// Gives the bytes of an entry that `path` holds or held, unless they are lost.
pub type Contents<'a> = &'a dyn Fn(&RelPath, Entry) -> Option<Vec<u8>>;
