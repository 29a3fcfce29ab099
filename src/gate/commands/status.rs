//! What a returning human needs to know.

use std::path::Path;

use crate::gate::records::ending::{Ending, Standing};
use crate::gate::records::ledger::Turn;
use crate::gate::records::runs::{Flaky, Run, Runs, Tree};
use crate::gate::records::worktree::{Access, Worktree};
use crate::gate::tracking::sync::Depth;
use crate::gate::{Gate, Result};
use crate::platform::Time;
use crate::policy::{Phase, Policy, Report, Violation};

#[derive(Debug)]
pub struct Status {
    pub now: Time,
    pub policy: Policy,
    pub phase: Phase,
    pub last_turn: Option<Ending>,
    /// Whether the tree is still as that turn left it.
    pub last_turn_holds: bool,
    /// A later run that speaks for this tree.
    pub later_run: Option<Run>,
    /// A turn has changed the tree, and has not ended.
    pub is_mid_turn: bool,
    pub violations: Vec<Violation>,
    /// What only a human can clear.
    pub reservations: Vec<String>,
    pub flaky: Vec<Flaky>,
    /// The latest run, whatever its tree.
    pub report: Option<Report>,
}

impl Status {
    /// What is known of the tree as it is now.
    pub fn standing(&self) -> Option<&Standing> {
        let turn =
            self.last_turn.as_ref().filter(|_| self.last_turn_holds).map(|turn| &turn.standing);
        self.later_run.as_ref().map(|run| &run.standing).or(turn)
    }

    pub fn is_green(&self) -> bool {
        let passes = match self.standing() {
            Some(Standing::Verified) => true,
            Some(Standing::RightlyRed) => self.phase == Phase::Red,
            _ => false,
        };
        passes && self.violations.is_empty() && self.reservations.is_empty()
    }
}

impl Gate {
    pub fn status(&self, root: &Path) -> Result<Status> {
        let writable = Worktree::open(self, root, Access::Write);
        let mut worktree = writable.or_else(|_| Worktree::open(self, root, Access::ReadOnly))?;
        let policy = worktree.sync(Depth::Thorough)?.policy;
        worktree.save()?;
        let policy = policy?;
        let (ledger, runs) = (&worktree.ledger, Runs::read(&worktree.store));
        let last_turn = ledger.last_turn.clone();
        let speaks = |run: &&Run| {
            run.tree == Tree::Digest(ledger.digest)
                && run.standing != Standing::Partly
                && last_turn.as_ref().is_none_or(|turn| run.finished > turn.at)
        };
        let later_run = runs.newest_first().find(speaks).cloned();
        Ok(Status {
            now: Time::now(),
            phase: worktree.phase(),
            last_turn_holds: last_turn.as_ref().is_some_and(|turn| turn.digest == ledger.digest),
            later_run,
            last_turn,
            is_mid_turn: ledger.turns.values().any(Turn::has_work),
            violations: worktree.findings(&policy).violations,
            reservations: worktree.reservations(Some(&policy)),
            flaky: runs.flaky(),
            report: runs.latest,
            policy,
        })
    }

    /// The latest run at `root`.
    pub fn latest_report(&self, root: &Path) -> Option<Report> {
        Runs::read(&self.store.worktree(root)).latest
    }
}
