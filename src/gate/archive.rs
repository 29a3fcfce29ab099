//! The large record of a worktree, read only when the tree is scanned.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::imports::Head;
use crate::policy::{Changes, RelPath, Version};
use crate::state::Store;
use crate::tree::{self, Snapshot};

const VERSION: u32 = 1;

/// The approved snapshot is `snapshot` with `changes` undone.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Archive {
    pub snapshot: Snapshot,
    /// The policy and the wiring as last seen. They may be links, or lie outside the project.
    pub own_files: BTreeMap<RelPath, Version>,
    pub changes: Changes,
    /// What the last run of the checks changed.
    pub outputs: BTreeSet<RelPath>,
    pub head: Head,
}

impl Archive {
    pub fn read(store: &Store, generation: u64) -> io::Result<Self> {
        tree::decode(&fs_err::read(Self::path(store, generation))?, VERSION)
    }

    /// Nothing reads the file until a ledger names it, so a crash in mid-write does no harm.
    pub fn write(&self, store: &Store, generation: u64) -> io::Result<()> {
        fs_err::write(Self::path(store, generation), tree::encode(self, VERSION)?)
    }

    pub fn path(store: &Store, generation: u64) -> PathBuf {
        store.path(&format!("archive-{generation}"))
    }

    pub fn version(&self, path: &RelPath) -> Version {
        self.own_files.get(path).copied().unwrap_or_else(|| self.snapshot.get(path))
    }
}
