//! The large record of a worktree, read only when the tree is scanned.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::platform::Time;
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
    /// What the checks are known to rewrite at each run.
    pub outputs: BTreeSet<RelPath>,
    pub head: Head,
    /// The generation that wrote the snapshot's pack.
    pack: Option<u64>,
}

/// Where `HEAD` stood at the last scan.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Head {
    pub stamp: u64,
    pub last_move: String,
    /// What a merge that was not committed yet had brought in.
    pub merging: Vec<String>,
    /// Made by agents here, oldest first.
    pub own_commits: Vec<OwnCommit>,
    /// Made by agents, but with nothing unapproved of theirs in them.
    pub cleared_commits: Vec<String>,
    /// Agents have committed since commits were last cleared.
    pub has_new_commits: bool,
    /// When agents' calls ran, oldest first.
    pub busy: Vec<(Time, Time)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct OwnCommit {
    pub id: String,
    /// By this, a rebase's copy of it is known.
    pub origin: String,
}

impl Archive {
    pub fn read(store: &Store, generation: u64) -> io::Result<Self> {
        let mut archive: Self =
            tree::decode(&fs_err::read(path(store, "archive", generation))?, VERSION)?;
        if let Some(pack) = archive.pack {
            archive.snapshot.open_pack(&path(store, "pack", pack))?;
        }
        Ok(archive)
    }

    /// Nothing reads the new files until a ledger names them, so a crash in mid-write does no
    /// harm. Returns the files that are not needed once it does.
    pub fn write(&mut self, store: &Store, generation: u64) -> io::Result<Vec<PathBuf>> {
        let mut outdated = vec![path(store, "archive", generation - 1)];
        if self.snapshot.needs_packing() {
            self.snapshot.write_pack(&path(store, "pack", generation))?;
            outdated.extend(self.pack.replace(generation).map(|old| path(store, "pack", old)));
        }
        fs_err::write(path(store, "archive", generation), tree::encode(self, VERSION)?)?;
        Ok(outdated)
    }

    /// Whether `name` is that of a file of some archive other than this one.
    pub fn is_stray(&self, name: &str, generation: u64) -> bool {
        match name.split_once('-').map(|(kind, number)| (kind, number.parse().ok())) {
            Some(("archive", number)) => number != Some(generation),
            Some(("pack", number)) => number != self.pack,
            _ => false,
        }
    }

    pub fn approved_version(&self, path: &RelPath) -> Version {
        self.changes.get(path).map_or_else(|| self.version(path), |change| change.approved)
    }

    pub fn version(&self, path: &RelPath) -> Version {
        self.own_files.get(path).copied().unwrap_or_else(|| self.snapshot.get(path))
    }
}

fn path(store: &Store, kind: &str, generation: u64) -> PathBuf {
    store.path(&format!("{kind}-{generation}"))
}
