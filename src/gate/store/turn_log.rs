//! The small record of a worktree, which every hook reads.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Notes, Questions, Standing, version1};
use crate::gate::changes::{Activity, Tracker};
use crate::platform::Time;
use crate::policy::{Note, Paths, Phase, RelPath, Version};
use crate::state::{Record, Store, Unreadable};

const FILE: &str = "turns.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnLog {
    pub root: PathBuf,
    /// Shared with the project's other worktrees.
    pub project: Option<u64>,
    /// `None` until a human sets one.
    pub phase: Option<Phase>,
    /// Why what an agent did here cannot be known. Only `accept` clears it.
    pub lost: Option<String>,
    /// The number of the archive that goes with this log; 0 before the first.
    pub generation: u64,

    // These four repeat the archive, so that most hooks need not read it.
    pub tree: u128,
    pub unapproved: usize,
    pub remembers_any: bool,
    pub policy_files: BTreeMap<RelPath, Version>,

    /// The open turns, by conversation.
    pub turns: BTreeMap<String, Turn>,
    pub activity: Activity,
    pub last_hook: Option<Time>,
    /// How many calls have begun, and how many of them could change what the checks run in.
    pub calls: u64,
    pub environment_changes: u64,
    /// A run waits for the next look to say which tree it was of.
    pub has_unmatched_run: bool,
    pub verdict: Option<VerifierVerdict>,
    /// What has changed since the verifier began, while it is at work.
    pub changed_under_verifier: Option<BTreeSet<RelPath>>,
    /// Only the fast checks have approved some of the agents' work, so it is no part of the old tree.
    pub is_full_run_due: bool,
    pub questions: Questions,
    pub notes: Notes,
    pub last_turn: Option<Ending>,
}

impl Record for TurnLog {
    const VERSION: u32 = 2;
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub opened_at: Time,
    pub last_call: Time,
    /// How far its changes moved the tree's digest: 0 if they cancel out.
    pub shift: u128,
    /// It must be judged even so, as after a block.
    pub needs_verdict: bool,
    /// It was blocked since its human last spoke.
    pub is_blocked: bool,
    pub has_run_commands: bool,
    pub locks_tests: bool,
    /// Its conversation ended. The next one takes it over.
    pub is_orphan: bool,
    /// The guarded files that the human changed in it, and those that git brought in.
    pub by_human: BTreeSet<RelPath>,
    pub brought_in: BTreeSet<RelPath>,
    /// The files on which it threw away the human's work.
    pub discarded: BTreeSet<RelPath>,
    /// Its commits that held unapproved changes, by id.
    pub commits: BTreeMap<String, Committed>,
    pub notes: Vec<Note>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Committed {
    /// One of its unapproved files.
    pub path: RelPath,
    /// The tree when the commit was last seen checked out.
    pub tree: Option<u128>,
}

/// The verifier's verdict, and the tree that it holds for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct VerifierVerdict {
    pub passed: bool,
    /// What the verifier found, on one line.
    pub gaps: String,
    /// The files that changed while it worked, which void its verdict.
    pub voided_by: Option<Paths>,
    pub tree: u128,
}

/// How a turn ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub at: Time,
    pub tree: u128,
    pub standing: Standing,
    /// No run stands behind it, as after an escalation, so only a later run can overturn it.
    pub ended_without_a_run: bool,
}

impl Turn {
    pub fn has_work(&self) -> bool {
        self.shift != 0 || self.needs_verdict || !self.discarded.is_empty()
    }
}

impl TurnLog {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), ..Self::default() }
    }

    pub fn read(store: &Store) -> Result<Option<Self>, Unreadable> {
        Self::load(&store.path(FILE))?
            .map_or_else(|| version1::turn_log(store), |log| Ok(Some(log)))
    }

    pub(super) fn write(&self, store: &Store) -> io::Result<()> {
        self.save(&store.path(FILE))?;
        let _ = std::fs::remove_file(store.path(version1::LEDGER));
        Ok(())
    }

    pub(super) fn summarise(&mut self, tracker: &Tracker) {
        self.tree = tracker.tree();
        self.unapproved = tracker.changes().len();
        self.remembers_any = tracker.remembers_any();
        self.policy_files = tracker.policy_files();
    }

    /// Whether an agent's changes may lie in the tree that are neither verified nor accepted.
    pub fn may_hold_agents_work(&self) -> bool {
        self.unapproved > 0
            || !self.turns.is_empty()
            || !self.activity.is_idle()
            || self.lost.is_some()
    }

    /// Every open turn then needs a verdict, whatever it is known to have changed.
    pub fn lose(&mut self, cause: String) {
        self.lost.get_or_insert(cause);
        self.turns.values_mut().for_each(|turn| turn.needs_verdict = true);
    }

    /// The phase in force: a lock that any open turn started under holds for all.
    pub fn phase(&self, lock_tests: bool) -> Phase {
        let is_locked = self.turns.values().any(|turn| turn.locks_tests && !turn.is_orphan);
        self.phase.unwrap_or_default().with_lock(is_locked || lock_tests)
    }

    /// Opens the turn of `session`, unless it is open.
    pub fn turn(&mut self, session: &str) -> &mut Turn {
        let open = || Turn { opened_at: Time::floor(), ..Turn::default() };
        self.turns.entry(session.to_owned()).or_insert_with(open)
    }

    /// Gives `session` the turns of conversations that ended, and its own if it has resumed.
    pub fn adopt_orphans(&mut self, session: &str) {
        let (orphans, open) =
            std::mem::take(&mut self.turns).into_iter().partition(|(_, turn)| turn.is_orphan);
        self.turns = open;
        for (former, mut orphan) in orphans {
            self.activity.reassign(&former, session);
            let turn = self.turn(session);
            turn.opened_at = turn.opened_at.min(orphan.opened_at);
            turn.shift = turn.shift.wrapping_add(orphan.shift);
            turn.needs_verdict |= orphan.needs_verdict;
            turn.has_run_commands |= orphan.has_run_commands;
            turn.locks_tests |= orphan.locks_tests;
            turn.by_human.append(&mut orphan.by_human);
            turn.brought_in.append(&mut orphan.brought_in);
            turn.discarded.append(&mut orphan.discarded);
            turn.commits.append(&mut orphan.commits);
            turn.notes.append(&mut orphan.notes);
        }
    }
}

/// Equal for the same approved policy.
pub fn policy_key(files: &BTreeMap<RelPath, Version>) -> u64 {
    let ids = files.values().flatten().flat_map(|entry| entry.id.0);
    xxh3_64(&ids.collect::<Vec<_>>())
}
