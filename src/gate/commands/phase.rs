//! `verify phase`.

use std::path::Path;

use crate::gate::records::worktree::{Access, Worktree};
use crate::gate::tracking::sync::Depth;
use crate::gate::{Gate, Result};
use crate::policy::{Phase, Policy};

impl Gate {
    /// Sets the phase. `rewire` gets the approved policy, and may change the settings files.
    pub fn set_phase<T>(
        &self,
        root: &Path,
        phase: Phase,
        rewire: impl FnOnce(&Policy) -> T,
    ) -> Result<T> {
        let mut worktree = Worktree::open(self, root, Access::Write)?;
        let policy = worktree.sync(Depth::Thorough)?.policy?;
        (worktree.ledger.phase, worktree.ledger.is_armed) = (Some(phase), false);
        if !worktree.phase().locks_tests() {
            worktree.archive.changes.retain(|_, change| {
                change.locked = None;
                !change.is_undone()
            });
            worktree.archive_is_dirty = true;
        }
        let rewired = rewire(&policy);
        worktree.save()?;
        Ok(rewired)
    }
}
