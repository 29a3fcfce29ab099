//! A file in the project by which lost state shows, and the lock on the tests outlives it.
//!
//! An agent can delete it, so it only ever makes the gate stricter.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::ledger::Ledger;
use crate::policy::{Phase, WORK_FOLDER};
use crate::state::{Store, work_folder};

const FOLDER: &str = "marks";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    AgentsWork,
    GreenPhase,
}

impl Marker {
    /// Makes or removes the files whose truth differs between the two ledgers. Best effort.
    pub fn update(root: &Path, store: &Store, before: &Ledger, now: &Ledger) {
        for marker in [Self::AgentsWork, Self::GreenPhase] {
            let file = || marker.file(root, store);
            let _ = match (marker.holds(before), marker.holds(now)) {
                (false, true) => std::fs::write(file(), "").or_else(|_| {
                    work_folder(root, FOLDER).and_then(|_| std::fs::write(file(), ""))
                }),
                (true, false) => std::fs::remove_file(file()),
                _ => Ok(()),
            };
        }
    }

    pub fn is_set(self, root: &Path, store: &Store) -> bool {
        self.file(root, store).exists()
    }

    fn holds(self, ledger: &Ledger) -> bool {
        match self {
            Self::AgentsWork => {
                ledger.unapproved > 0 || !ledger.calls.is_empty() || ledger.lost.is_some()
            }
            Self::GreenPhase => ledger.phase == Some(Phase::Green),
        }
    }

    /// Named after the store, since a copy of the project, or another user of it, has its own.
    fn file(self, root: &Path, store: &Store) -> PathBuf {
        let store = xxh3_64(store.folder().as_os_str().as_encoded_bytes());
        root.join(WORK_FOLDER).join(FOLDER).join(format!("{self:?}-{store:016x}"))
    }
}
