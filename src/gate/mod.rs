//! Follows what agents do in a worktree, and judges their turns. It knows no particular client.
//!
//! The hooks come in through `conversation`, `calls` and `stop`, and the shell through `commands`.
//! Both work on a `project`, whose `store` holds its `changes`, and both make a `guarded_run`.

mod calls;
mod changes;
mod commands;
mod conversation;
mod error;
mod guarded_run;
mod project;
mod reach;
pub mod rerun;
mod settings;
mod status;
mod stop;
mod store;
mod tool_call;
mod turn_notes;
mod verifier;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use commands::accept::{Accepted, Shown};
pub use commands::base::Base;
pub use commands::restore::Restored;
pub use conversation::Conversation;
pub use error::{Error, Result};
pub use guarded_run::RunOptions;
pub use project::Remedies;
pub use status::{Status, Summary};
pub use stop::{Judged, Reminder, StopRequest, Stopped};
pub use store::decisions::Logged;
pub use store::{Ending, Flaky, Run, Standing, VerifierVerdict};
pub use tool_call::{Action, Script, ToolCall};

use crate::policy::guard::{Wiring, Wirings};
use crate::policy::{POLICY_FILE, Phase};
use crate::state::Store;
use store::TurnLog;

#[derive(Debug)]
pub struct Gate {
    pub store: Store,
    /// Of every known client.
    pub wiring: &'static [Wiring],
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
                    .is_some_and(|log| log.may_hold_agents_work() && folder.is_dir())
        };
        start.ancestors().find(is_root).map(Path::to_owned)
    }

    /// The phase in force at `root`, outside any conversation.
    pub fn phase(&self, root: &Path) -> Phase {
        let set = self.peek(root).and_then(|log| log.phase);
        set.unwrap_or_default().with_lock(self.lock_tests)
    }

    /// Whether a conversation that has not ended is in mid-turn at `root`, or in a project around it.
    pub fn is_mid_turn(&self, root: &Path) -> bool {
        let mut logs = root.ancestors().filter_map(|folder| self.peek(folder));
        logs.any(|log| log.turns.values().any(|turn| !turn.is_orphan))
    }

    /// Whether another conversation has a command open at `root`, which could have started `session`.
    pub fn may_be_agents_child(&self, root: &Path, session: &str) -> bool {
        self.peek(root).is_some_and(|log| {
            log.activity.writers().any(|writer| {
                writer.is_command() && writer.session != session && !writer.is_abandoned()
            })
        })
    }

    /// When a hook last saw a tool call or a stop at `root`.
    pub fn last_hook_time(&self, root: &Path) -> Option<SystemTime> {
        self.peek(root)?.last_hook.map(SystemTime::from)
    }

    fn peek(&self, root: &Path) -> Option<TurnLog> {
        TurnLog::read(&self.store.worktree(root)).ok().flatten()
    }

    fn wirings(&self) -> Wirings {
        Wirings(self.wiring.to_vec())
    }
}
