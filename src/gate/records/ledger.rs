//! The small record of a worktree that every hook reads. Replacing it commits all else.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::call::{Call, Glimpse};
use super::ending::{Ending, Standing};
use super::failures::Failures;
use crate::platform::Time;
use crate::policy::{CheckResult, Mode, Phase, RelPath, Report, Status, Version};
use crate::state::{Record, Store, Unreadable};

const FILE: &str = "ledger.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    pub root: PathBuf,
    /// `None` until a human sets one.
    pub phase: Option<Phase>,
    /// Why what an agent did here cannot be known. Only `accept` clears it.
    pub lost: Option<String>,
    /// The number of the archive that goes with this ledger; 0 before the first.
    pub generation: u64,
    /// Equal for equal trees. It moves by the weight of each change.
    pub digest: u128,
    /// How many paths hold changes that nobody has approved.
    pub unapproved: usize,
    /// The approved version of each policy file.
    pub policy_files: BTreeMap<RelPath, Version>,
    /// The tree was scanned for the turn under way, and its ignore rules are frozen.
    pub is_armed: bool,
    pub sentinels: Vec<RelPath>,
    /// Calls that run, or that ended since the last scan.
    pub calls: Vec<Call>,
    pub glimpses: Vec<Glimpse>,
    /// The commits that those calls merged with `--squash`, of which git keeps no trace.
    pub squashed: BTreeSet<String>,
    /// By conversation.
    pub turns: BTreeMap<String, Turn>,
    pub last_activity: Option<Time>,
    /// When a call that printed `OK verify` began, if no other has begun since.
    pub green_call: Option<Time>,
    pub failures: Failures,
    /// Those that outlive their turn, since only the human can say that they were rightly ended.
    pub disputed_failures: Failures,
    /// How many tests each check ran when the tree was last verified.
    pub test_counts: BTreeMap<String, u64>,
    pub review: Option<Review>,
    /// What changed since the verifier began, while it is at work.
    pub changed_in_review: Option<BTreeSet<RelPath>>,
    pub last_turn: Option<Ending>,
}

impl Record for Ledger {
    const VERSION: u32 = 1;
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub opened_at: Time,
    /// How far its changes moved the digest: 0 if they cancel out.
    pub shift: u128,
    /// It was blocked, or may have changed a file that the human saved afterwards.
    pub needs_verdict: bool,
    /// It was blocked since its human last spoke.
    pub is_blocked: bool,
    pub locks_tests: bool,
    /// Its conversation ended. The next one takes it over.
    pub is_orphan: bool,
    /// What the human changed in mid-turn.
    pub saved_by_human: BTreeSet<RelPath>,
    /// For the human, at the end of the turn.
    pub notices: BTreeSet<String>,
}

/// The verifier's verdict, and the tree that it holds for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub passed: bool,
    /// What the verifier found, on one line.
    pub gaps: String,
    /// The files that changed while it worked, which void its verdict.
    pub voided_by: Option<String>,
    pub(in crate::gate) digest: u128,
}

impl Turn {
    pub fn has_work(&self) -> bool {
        self.shift != 0 || self.needs_verdict
    }
}

impl Ledger {
    pub fn read(store: &Store) -> Result<Option<Self>, Unreadable> {
        Self::load(&store.path(FILE))
    }

    pub fn write(&self, store: &Store) -> io::Result<()> {
        self.save(&store.path(FILE))
    }

    /// Whether an agent's changes may lie in the tree that are neither verified nor accepted.
    pub fn may_hold_agents_work(&self) -> bool {
        self.unapproved > 0
            || !self.turns.is_empty()
            || !self.calls.is_empty()
            || self.lost.is_some()
    }

    pub fn turn(&mut self, session: &str) -> &mut Turn {
        let open = || Turn { opened_at: Time::now(), ..Turn::default() };
        self.turns.entry(session.to_owned()).or_insert_with(open)
    }

    /// Call it with the run on a tree that holds nothing unapproved.
    pub fn note_test_counts(&mut self, report: &Report) {
        if Standing::of(report) == Standing::Verified {
            let count = |check: &CheckResult| Some((check.name.clone(), check.tests_run?));
            self.test_counts = report.checks.iter().filter_map(count).collect();
        }
    }

    /// A line for each check that passed with fewer tests than that.
    pub fn lost_tests(&self, report: &Report) -> Vec<String> {
        let line = |check: &CheckResult| {
            let (now, before) = (check.tests_run?, *self.test_counts.get(&check.name)?);
            (report.mode == Mode::Full && check.status == Status::Passed && now < before)
                .then(|| format!("{}'s count of tests fell from {before} to {now}", check.name))
        };
        report.checks.iter().filter_map(line).collect()
    }

    pub fn end_calls(&mut self, which: impl Fn(&Call) -> bool) {
        let now = Time::now();
        for call in self.calls.iter_mut().filter(|call| !call.is_over(now) && which(call)) {
            call.end = Some(now);
        }
    }

    /// Ends the calls that have been open for longer than a living client would leave them.
    pub fn end_abandoned_calls(&mut self) {
        let now = Time::now();
        for call in self.calls.iter_mut().filter(|call| call.end.is_none()) {
            call.end = Some(call.latest_end()).filter(|end| *end < now);
        }
    }

    /// Gives `session` the turns of conversations that ended, and its own if it has resumed.
    pub fn adopt_orphans(&mut self, session: &str) {
        let orphans = self.turns.iter().filter(|(_, turn)| turn.is_orphan);
        for former in orphans.map(|(former, _)| former.clone()).collect::<Vec<_>>() {
            let Some(mut orphan) = self.turns.remove(&former) else { continue };
            let turn = self.turn(session);
            turn.opened_at = turn.opened_at.min(orphan.opened_at);
            turn.shift = turn.shift.wrapping_add(orphan.shift);
            turn.needs_verdict |= orphan.needs_verdict;
            turn.locks_tests |= orphan.locks_tests;
            turn.saved_by_human.append(&mut orphan.saved_by_human);
            turn.notices.append(&mut orphan.notices);
            for call in self.calls.iter_mut().filter(|call| call.session == former) {
                session.clone_into(&mut call.session);
            }
        }
    }
}
