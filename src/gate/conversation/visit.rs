//! One conversation: its budget, its lock and the projects that it has worked in.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::config::Invalid;
use crate::engine;
use crate::gate::records::call::Call;
use crate::gate::records::prune::{CONVERSATIONS, DAY};
use crate::gate::records::worktree::{Access, Worktree};
use crate::gate::tracking::links::resolved;
use crate::gate::{Gate, Result};
use crate::platform::Time;
use crate::policy::stop::Attempts;
use crate::policy::{Phase, Policy};
use crate::state::{Record, Store};

const FILE: &str = "conversation.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    pub attempts: Attempts,
    pub prompted_at: Time,
    /// Once on, it stays on.
    pub lock_tests: bool,
    /// The phase of the project that it started in, for worktrees that have none.
    pub phase: Option<Phase>,
    /// Each has a snapshot, in the store of that name. A worktree that is made anew gets another.
    pub roots: BTreeMap<PathBuf, String>,
}

impl Record for Conversation {
    const VERSION: u32 = 1;
}

/// One hook's hold on a conversation.
#[derive(Debug)]
pub struct Visit<'a> {
    pub(super) gate: &'a Gate,
    pub(super) id: String,
    pub(super) conversation: Conversation,
    /// The project that the agent stands in.
    pub(super) here: Option<PathBuf>,
    /// The project that the client started in.
    pub(super) home: Option<PathBuf>,
    /// The conversation should be on record, and is not.
    pub(super) is_lost: bool,
    stored: Option<Conversation>,
    store: Store,
    lock: File,
}

impl Gate {
    /// `has_past` says that earlier hooks must have recorded the conversation.
    pub fn visit(
        &self,
        id: &str,
        cwd: &Path,
        home: Option<&Path>,
        has_past: bool,
    ) -> Result<Visit<'_>> {
        let store = self.conversation_store(id);
        let lock = store.lock("lock")?;
        let stored = Conversation::load(&store.path(FILE)).ok().flatten();
        let mut conversation = stored.clone().unwrap_or_default();
        conversation.lock_tests |= self.lock_tests;
        let root_of = |folder: &Path| self.find_root(&resolved(folder));
        let here = root_of(cwd);
        Ok(Visit {
            gate: self,
            id: id.to_owned(),
            conversation,
            home: home.and_then(|home| if home == cwd { here.clone() } else { root_of(home) }),
            here,
            is_lost: has_past && stored.is_none(),
            stored,
            store,
            lock,
        })
    }

    /// Sees to it that the next Stop knows that a hook could not record what it saw.
    pub fn forget(&self, id: &str) -> bool {
        let file = self.conversation_store(id).path(FILE);
        std::fs::remove_file(&file).is_ok() || !file.exists()
    }

    fn conversation_store(&self, id: &str) -> Store {
        self.store.child(CONVERSATIONS).child(&format!("{:032x}", xxh3_128(id.as_bytes())))
    }
}

impl<'a> Visit<'a> {
    /// The project that the agent stands in, or else the one that the client started in.
    pub(super) fn main_root(&self) -> Option<&Path> {
        self.here.as_deref().or(self.home.as_deref())
    }

    /// The project that the agent stands in, then the others that the conversation knows.
    pub(super) fn roots(&self) -> Vec<PathBuf> {
        let others = self
            .home
            .iter()
            .chain(self.conversation.roots.keys())
            .filter(|root| Some(*root) != self.here.as_ref());
        let others: BTreeSet<_> = others.filter(|root| root.is_dir()).collect();
        self.here.iter().chain(others).cloned().collect()
    }

    pub(super) fn open(&mut self, root: &Path) -> Result<Worktree<'a>> {
        let mut worktree = Worktree::open(self.gate, root, Access::Write)?;
        let is_new = worktree.ledger.generation == 0;
        let was_known = self.conversation.roots.get(root) == Some(&worktree.store.name());
        if self.is_lost || (is_new && was_known) {
            worktree.lose("no record of this conversation is left".to_owned());
            worktree.ledger.turn(&self.id).needs_verdict = true;
        }
        if self.home.as_deref() == Some(root) && worktree.ledger.phase.is_some() {
            self.conversation.phase = worktree.ledger.phase;
        }
        Ok(worktree)
    }

    /// Opens the turn in `worktree`, under the conversation's phase and lock.
    pub(super) fn enter(&self, worktree: &mut Worktree) {
        if let Some(home) = self.home.as_ref().filter(|_| worktree.ledger.generation == 0) {
            engine::inherit_test_counts(&self.gate.store.worktree(home), &worktree.store);
        }
        worktree.ledger.adopt_orphans(&self.id);
        worktree.ledger.phase = worktree.ledger.phase.or(self.conversation.phase);
        worktree.ledger.turn(&self.id).locks_tests |= self.conversation.lock_tests;
    }

    /// Saves `worktree`, and remembers it if it has a snapshot.
    pub(super) fn close(&mut self, worktree: &mut Worktree) -> Result<()> {
        worktree.release()?;
        if worktree.ledger.generation > 0 {
            self.conversation.roots.insert(worktree.root.clone(), worktree.store.name());
        }
        Ok(())
    }

    pub(super) fn for_each_project(
        &mut self,
        mut change: impl FnMut(&mut Worktree, &Self) -> Result<()>,
    ) -> Result<()> {
        for root in self.roots() {
            let mut worktree = self.open(&root)?;
            change(&mut worktree, self)?;
            self.close(&mut worktree)?;
        }
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        if self.stored.as_ref() != Some(&self.conversation) {
            self.conversation.save(&self.store.path(FILE))?;
            self.stored = Some(self.conversation.clone());
        }
        Ok(())
    }

    /// The approved policy and the phase of the project that the agent stands in.
    pub fn start(&mut self) -> Result<Option<(std::result::Result<Policy, Invalid>, Phase)>> {
        self.gate.prune();
        let Some(root) = self.here.clone() else { return Ok(None) };
        let mut worktree = self.open(&root)?;
        let is_disputed = worktree.ledger.may_hold_agents_work();
        let policy = if is_disputed { worktree.policy()? } else { crate::config::load(&root) };
        let phase = worktree.phase().with_lock(self.conversation.lock_tests);
        self.close(&mut worktree)?;
        Ok(Some((policy, phase)))
    }

    /// The next Stop ends the turn unverified.
    pub fn escalate(&mut self, why: String) {
        self.conversation.attempts.escalate(why);
    }

    /// Refills the budget. Calls that never reported their end are over.
    pub fn human_prompt(&mut self) -> Result<()> {
        let now = Time::now();
        self.conversation.attempts.human_prompt();
        self.conversation.prompted_at = Time::exact_floor(&self.lock);
        self.for_each_project(|worktree, visit| {
            let ledger = &mut worktree.ledger;
            let is_mine = |call: &Call| call.session == visit.id && call.end.is_none();
            let has_subagents =
                ledger.calls.iter().any(|it| is_mine(it) && it.stands_for_subagents());
            let goes_on =
                |call: &Call| call.in_background || (call.is_delegated() && has_subagents);
            ledger.end_abandoned_calls();
            ledger.end_calls(|call| call.session == visit.id && !goes_on(call));
            (ledger.is_armed, ledger.green_call) = (false, None);
            for turn in ledger.turns.values_mut() {
                turn.is_blocked = false;
                turn.is_orphan |= now.since(turn.opened_at) > DAY;
            }
            Ok(())
        })
    }

    /// The conversation has ended. Its turn has not: the next conversation takes it over.
    pub fn end(&mut self) -> Result<()> {
        self.for_each_project(|worktree, visit| {
            let ledger = &mut worktree.ledger;
            ledger.end_calls(|call| call.session == visit.id);
            if ledger.turns.contains_key(&visit.id)
                || ledger.calls.iter().any(|call| call.session == visit.id)
            {
                ledger.turn(&visit.id).is_orphan = true;
            }
            Ok(())
        })
    }
}
