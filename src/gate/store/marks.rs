//! Files in the project by which lost state shows, and the lock on the tests outlives it.
//!
//! An agent can delete them, so they only ever make the gate stricter.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::TurnLog;
use crate::policy::{Phase, WORK_FOLDER};
use crate::state::{Store, work_folder};

const FOLDER: &str = "marks";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    AgentsWork,
    GreenPhase,
}

impl Mark {
    /// Makes or removes the files whose truth differs between the two logs. Best effort.
    pub(super) fn update(root: &Path, store: &Store, before: &TurnLog, now: &TurnLog) {
        for mark in [Self::AgentsWork, Self::GreenPhase] {
            let file = || mark.file(root, store);
            let _ = match (mark.holds(before), mark.holds(now)) {
                // `git clean -x` may have taken it.
                (_, true) if !file().exists() => std::fs::write(file(), "").or_else(|_| {
                    work_folder(root, FOLDER).and_then(|_| std::fs::write(file(), ""))
                }),
                (true, false) => std::fs::remove_file(file()),
                _ => Ok(()),
            };
        }
    }

    pub(super) fn is_set(self, root: &Path, store: &Store) -> bool {
        self.file(root, store).exists()
    }

    /// The file that a tool hook's shell line leaves if it cannot find `verify`.
    pub fn of_unseen_calls(root: &Path) -> PathBuf {
        root.join(WORK_FOLDER).join(FOLDER).join("unseen")
    }

    fn holds(self, log: &TurnLog) -> bool {
        match self {
            Self::AgentsWork => log.may_hold_agents_work(),
            Self::GreenPhase => log.phase == Some(Phase::Green),
        }
    }

    /// Named after the store, since a copy of the project, or another user of it, has its own.
    fn file(self, root: &Path, store: &Store) -> PathBuf {
        let store = xxh3_64(store.folder().as_os_str().as_encoded_bytes());
        root.join(WORK_FOLDER).join(FOLDER).join(format!("{self:?}-{store:016x}"))
    }
}
