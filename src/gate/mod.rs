//! Follows what agents do in a worktree, and judges their turns. It knows no particular agent.
//!
//! `commands` and `conversation` are the two ways in. They use `trial`, which uses `tracking`, which
//! uses `records`.

mod commands;
mod conversation;
mod error;
mod records;
pub mod rerun;
mod tracking;
mod trial;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use commands::accept::Accepted;
pub use commands::base::Base;
pub use commands::restore::Restored;
pub use commands::status::Status;
pub use conversation::examine::Examination;
pub use conversation::stop::{StopRequest, Stopped};
pub use conversation::tasks::{Running, TaskEnd};
pub use conversation::visit::Visit;
pub use error::{Error, Result};
pub use records::ending::{Ending, Standing};
pub use records::ledger::Review;
pub use records::runs::{Flaky, Run};
pub use tracking::tool_call::{Action, CallEnd, Script, ToolCall};
pub use trial::RunOptions;

use crate::policy::guard::Wiring;
use crate::policy::{POLICY_FILE, Phase};
use crate::state::Store;
use records::ledger::Ledger;

#[derive(Debug)]
pub struct Gate {
    pub store: Store,
    pub wiring: Wiring,
    /// Whether this process was told to lock the tests.
    pub lock_tests: bool,
}

impl Gate {
    /// The nearest project from `start` upward. Deleting its policy does not hide it.
    pub fn find_root(&self, start: &Path) -> Option<PathBuf> {
        let is_root = |folder: &&Path| {
            folder.join(POLICY_FILE).is_file()
                || self
                    .peek(folder)
                    .is_some_and(|ledger| ledger.may_hold_agents_work() && folder.is_dir())
        };
        start.ancestors().find(is_root).map(Path::to_owned)
    }

    /// The phase in force at `root`, outside any conversation.
    pub fn phase(&self, root: &Path) -> Phase {
        let set = self.peek(root).and_then(|ledger| ledger.phase);
        set.unwrap_or_default().with_lock(self.lock_tests)
    }

    /// Whether a conversation that has not ended is in mid-turn at `root`, or in a project around it.
    pub fn is_mid_turn(&self, root: &Path) -> bool {
        let mut ledgers = root.ancestors().filter_map(|folder| self.peek(folder));
        ledgers.any(|ledger| ledger.turns.values().any(|turn| !turn.is_orphan))
    }

    /// When a hook last saw a tool call or a stop at `root`.
    pub fn last_hook_time(&self, root: &Path) -> Option<SystemTime> {
        self.peek(root)?.last_activity.map(SystemTime::from)
    }

    fn peek(&self, root: &Path) -> Option<Ledger> {
        Ledger::read(&self.store.worktree(root)).ok().flatten()
    }
}
