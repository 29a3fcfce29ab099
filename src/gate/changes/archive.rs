//! The large record of a worktree, read only when the tree is looked at.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::history::Position;
use super::outputs::Outputs;
use super::version1;
use crate::policy::attribution::Attribution;
use crate::policy::{Permissions, RelPath, Version};
use crate::state::Store;
use crate::tree::{self, Snapshot};

const VERSION: u32 = 2;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Archive {
    /// The tree as last seen.
    pub snapshot: Snapshot,
    /// The policy and the wiring as last seen. They may be links, or lie outside the project.
    pub gate_files: BTreeMap<RelPath, Version>,
    pub attribution: Attribution,
    /// The folders that agents removed, with their permissions, and those that they made.
    pub folders: BTreeMap<RelPath, Option<Permissions>>,
    pub outputs: Outputs,
    pub position: Position,
    /// Agents' commits whose contents the attribution has taken up.
    pub known_commits: BTreeSet<String>,
    /// A sum of hashes, one for each path with its content. A change shifts it by the new hash
    /// less the old, so an undo cancels out. It starts anywhere, so only differences mean anything.
    pub digest: u128,
    /// The generation that wrote the snapshot's pack.
    pub pack: Option<u64>,
}

impl Archive {
    /// `tree` is the digest that the turn log gives, which format 1 kept only there.
    pub fn read(store: &Store, generation: u64, tree: u128) -> io::Result<Self> {
        let bytes = fs_err::read(path(store, "archive", generation))?;
        let open_pack = |snapshot: &mut Snapshot, pack: Option<u64>| {
            pack.map_or(Ok(()), |pack| snapshot.open_pack(&path(store, "pack", pack)))
        };
        if let Ok(mut old) = tree::decode::<version1::Archive>(&bytes, 1) {
            open_pack(&mut old.snapshot, old.pack)?;
            return Ok(old.migrate(tree));
        }
        let mut archive: Self = tree::decode(&bytes, VERSION)?;
        open_pack(&mut archive.snapshot, archive.pack)?;
        Ok(archive)
    }

    /// Nothing reads the new files until a turn log names them, so a crash in mid-write does no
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

    pub fn version(&self, path: &RelPath) -> Version {
        self.gate_files.get(path).copied().unwrap_or_else(|| self.snapshot.get(path))
    }
}

fn path(store: &Store, kind: &str, generation: u64) -> PathBuf {
    store.path(&format!("{kind}-{generation}"))
}
