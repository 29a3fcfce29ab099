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
    /// Not everyone may read it. As in git, this is no difference; it is kept to put the file back.
    pub is_private: bool,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, self.id) == (other.kind, other.id)
    }
}

/// What a path holds at some moment: an entry, or nothing.
pub type Version = Option<Entry>;

/// What an agent did to one path, and nobody has approved yet.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub approved: Version,
    pub current: Version,
    /// What the path held when it was first changed with the tests locked.
    pub locked: Option<Version>,
    pub brought: Option<Brought>,
    /// The checks wrote it, as they would a report.
    pub is_output: bool,
    /// No call is known to have been running when it changed, so the human may have done it.
    pub is_doubtful: bool,
}

/// What a path holds in someone else's commit that the agent switched to, pulled or merged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Brought {
    pub version: Version,
    /// The same, merged with approved work on the file that the commit lacks.
    pub merged: Option<Entry>,
    /// That work, if the two conflict.
    pub rival: Option<Entry>,
    pub way: Way,
}

/// How a commit came into the tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Way {
    /// The branch holds it now, so putting back the approved version undoes another's work.
    Merged,
    /// By a switch, or by a merge that may yet be called off.
    Visited,
    /// By a switch after the turn was blocked. A policy that comes this way does not judge the turn.
    Fled,
}

impl Brought {
    pub fn with_approved_work(self) -> Version {
        self.merged.or(self.version)
    }
}

impl Change {
    /// The version that the agent's own work started from.
    pub fn baseline(&self) -> Version {
        match self.brought {
            Some(_) if self.is_brought() => self.current,
            Some(brought) if !self.is_as_approved() => brought.with_approved_work(),
            _ => self.approved,
        }
    }

    /// The version by which a file of the policy judges.
    pub fn in_force(&self) -> Version {
        let has_fled = self.brought.is_some_and(|brought| brought.way == Way::Fled);
        if has_fled { self.approved } else { self.baseline() }
    }

    /// Whether the path is back as it was.
    pub fn is_undone(&self) -> bool {
        self.is_as_approved() && self.locked.is_none_or(|locked| locked == self.current)
    }

    fn is_as_approved(&self) -> bool {
        let undoes_merge = |brought: Brought| brought.way == Way::Merged && !self.is_brought();
        self.current == self.approved && !self.brought.is_some_and(undoes_merge)
    }

    /// Whether the path holds just what someone else's commit brought.
    pub fn is_brought(&self) -> bool {
        self.brought.is_some_and(|it| [it.version, it.with_approved_work()].contains(&self.current))
    }
}

pub type Changes = BTreeMap<RelPath, Change>;

/// Gives the bytes of an entry that `path` holds or held, unless they are lost.
pub type Contents<'a> = &'a dyn Fn(&RelPath, Entry) -> Option<Vec<u8>>;
