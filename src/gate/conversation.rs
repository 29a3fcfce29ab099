//! One conversation: its budget, its lock and the projects that it has worked in.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::changes::links::resolved;
use super::changes::{Before, Writer, WriterKind};
use super::project::{Loaded, Project};
use super::store::Origin;
use super::store::inbox::{self, News};
use super::store::prune::{self, CONVERSATIONS, DAY};
use super::{Gate, Result, reach};
use crate::platform::Time;
use crate::policy::Phase;
use crate::policy::stop::Attempts;
use crate::state::{Record, Store};
use crate::{config, engine};

const FILE: &str = "conversation.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    attempts: Attempts,
    prompted_at: Time,
    /// Once on, it stays on.
    lock_tests: bool,
    /// The phase of the project that it started in, for worktrees that have none.
    phase: Option<Phase>,
    /// Each has a snapshot, in the store of that name. A worktree that is made anew gets another.
    roots: BTreeMap<PathBuf, String>,
    /// Hashes of the texts that the agent has arranged to be sent as prompts.
    scheduled: BTreeSet<u64>,
    /// A worktree with no policy, in which the turn may have written.
    unguarded: Option<PathBuf>,
}

impl Record for Stored {
    const VERSION: u32 = 1;
}

/// A conversation, locked for the time of one hook.
#[derive(Debug)]
pub struct Conversation<'a> {
    gate: &'a Gate,
    id: String,
    cwd: PathBuf,
    /// The project that the agent stands in, and the one that the client started in.
    here: Option<PathBuf>,
    home: Option<PathBuf>,
    /// It should be on record, and is not.
    is_lost: bool,
    now: Stored,
    saved: Option<Stored>,
    store: Store,
    _lock: File,
}

impl Gate {
    /// `has_past` says that earlier hooks must have recorded the conversation.
    pub fn conversation(
        &self,
        id: &str,
        cwd: &Path,
        home: Option<&Path>,
        has_past: bool,
    ) -> Result<Conversation<'_>> {
        let store = self.conversation_store(id);
        let lock = store.lock("lock")?;
        let saved = Stored::load(&store.path(FILE)).ok().flatten();
        let mut now = saved.clone().unwrap_or_default();
        now.lock_tests |= self.lock_tests;
        let root_of = |folder: &Path| self.find_root(&resolved(folder));
        let here = root_of(cwd);
        let home = home.and_then(|home| if home == cwd { here.clone() } else { root_of(home) });
        let is_lost = has_past && saved.is_none();
        Ok(Conversation {
            gate: self,
            id: id.to_owned(),
            cwd: cwd.to_owned(),
            here,
            home,
            is_lost,
            now,
            saved,
            store,
            _lock: lock,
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

impl<'a> Conversation<'a> {
    pub fn save(&mut self) -> Result<()> {
        if self.saved.as_ref() != Some(&self.now) {
            self.now.save(&self.store.path(FILE))?;
            self.saved = Some(self.now.clone());
        }
        Ok(())
    }

    /// The approved policy and the phase of the project that the agent stands in.
    pub fn start(&mut self) -> Result<Option<(Loaded, Phase)>> {
        prune::daily(&self.gate.store);
        let Some(root) = self.here.clone() else { return Ok(None) };
        self.in_project(&root, |conversation, project| {
            let policy = if project.log().may_hold_agents_work() {
                project.current_policy()?
            } else {
                config::load(&root).map(Into::into)
            };
            Ok(Some((policy, project.phase().with_lock(conversation.now.lock_tests))))
        })
    }

    /// A prompt that the human typed refills the budget, and ends the calls that reported no end.
    pub fn prompt(&mut self, text: &str) -> Result<()> {
        if self.now.scheduled.contains(&xxh3_64(text.trim().as_bytes())) {
            return Ok(());
        }
        for root in self.roots() {
            self.in_project(&root, |conversation, project| {
                // A subagent may work on in the background while the human types.
                conversation
                    .end_calls(project, |it| it.kind != WriterKind::Task && !it.by_subagent)?;
                conversation.read_inbox(project, false)?;
                for turn in project.log_mut().turns.values_mut() {
                    turn.is_blocked = false;
                    turn.is_orphan |= Time::now().since(turn.opened_at) > DAY;
                }
                Ok(())
            })?;
        }
        self.now.attempts.human_prompt();
        self.now.prompted_at = Time::floor();
        Ok(())
    }

    /// The conversation has ended. Its turn has not: the next conversation takes it over.
    pub fn end(&mut self) -> Result<()> {
        for root in self.roots() {
            self.in_project(&root, |conversation, project| {
                conversation.end_calls(project, |_| true)?;
                project
                    .log_mut()
                    .turns
                    .entry(conversation.id.clone())
                    .and_modify(|turn| turn.is_orphan = true);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The next Stop ends the turn unverified.
    pub fn escalate(&mut self, why: String) {
        self.now.attempts.escalate(why);
    }

    pub(super) fn gate(&self) -> &'a Gate {
        self.gate
    }

    pub(super) fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn is_lost(&self) -> bool {
        self.is_lost
    }

    pub(super) fn prompted_at(&self) -> Time {
        self.now.prompted_at
    }

    pub(super) fn attempts(&mut self) -> &mut Attempts {
        &mut self.now.attempts
    }

    pub(super) fn expect_prompts(&mut self, texts: &[String]) {
        self.now.scheduled = texts.iter().map(|text| xxh3_64(text.trim().as_bytes())).collect();
    }

    /// Notes if a call writes in a worktree that lacks the policy. `file` is an edit's.
    pub(super) fn note_if_unguarded(&mut self, file: Option<&Path>) {
        let place = resolved(file.unwrap_or(&self.cwd));
        let top = self.main_root().and_then(|root| reach::worktree_without_policy(root, &place));
        self.now.unguarded = top.or(self.now.unguarded.take());
    }

    pub(super) fn unguarded(&mut self) -> &mut Option<PathBuf> {
        &mut self.now.unguarded
    }

    pub(super) fn here(&self) -> Option<&Path> {
        self.here.as_deref()
    }

    /// The project that the agent stands in, or else the one that the client started in.
    pub(super) fn main_root(&self) -> Option<&Path> {
        self.here.as_deref().or(self.home.as_deref())
    }

    /// The project that the agent stands in, then the others that the conversation knows.
    pub(super) fn roots(&self) -> Vec<PathBuf> {
        let others = self.home.iter().chain(self.now.roots.keys());
        let others: BTreeSet<_> =
            others.filter(|root| Some(*root) != self.here.as_ref() && root.is_dir()).collect();
        self.here.iter().chain(others).cloned().collect()
    }

    /// Locks the project at `root`, lets `act` work on it, and saves it.
    pub(super) fn in_project<T>(
        &mut self,
        root: &Path,
        act: impl FnOnce(&mut Self, &mut Project) -> Result<T>,
    ) -> Result<T> {
        let mut project = Project::lock(self.gate, root)?;
        let store_name = project.state.store().name();
        let log = project.log_mut();
        if self.is_lost || (log.generation == 0 && self.now.roots.get(root) == Some(&store_name)) {
            log.turn(&self.id);
            log.lose("no record of this conversation is left".to_owned());
        }
        if self.home.as_deref() == Some(root) && log.phase.is_some() {
            self.now.phase = log.phase;
        }
        let done = act(self, &mut project)?;
        project.state.save()?;
        if project.log().generation > 0 {
            self.now.roots.insert(root.to_owned(), store_name);
        }
        Ok(done)
    }

    /// Opens the turn in `project`, under the conversation's phase and lock.
    pub(super) fn enter(&self, project: &mut Project) {
        if let Some(home) = self.home.as_ref().filter(|_| project.log().generation == 0) {
            engine::inherit_test_counts(&self.gate.store.worktree(home), project.state.store());
        }
        let log = project.log_mut();
        log.adopt_orphans(&self.id);
        log.phase = log.phase.or(self.now.phase);
        let turn = log.turn(&self.id);
        turn.locks_tests |= self.now.lock_tests;
        turn.last_call = Time::now();
        log.last_hook = Some(Time::now());
    }

    /// A writer of this conversation's that begins now.
    pub(super) fn writer(&self, project: &Project, kind: WriterKind, label: &str) -> Writer {
        let locks_tests = project.phase().with_lock(self.now.lock_tests).locks_tests();
        Writer { began: project.state.now(), ..Writer::new(kind, &self.id, label, locks_tests) }
    }

    /// Ends those of its writers that `is_over` picks. What they may have written is in doubt.
    fn end_calls(&self, project: &mut Project, is_over: impl Fn(&Writer) -> bool) -> Result<()> {
        let is_it = |writer: &Writer| writer.session == self.id && is_over(writer);
        if project.log().activity.writers().any(is_it) {
            project.look()?;
            project.log_mut().activity.end(is_it);
        }
        Ok(())
    }

    /// Takes up what the agent's own commands left. `is_plain` confirms their environment.
    pub(super) fn read_inbox(&mut self, project: &mut Project, is_plain: bool) -> Result<()> {
        for news in inbox::collect(project.root(), &self.id) {
            match news {
                News::Escalation(why) => self.escalate(why),
                News::Note(note) => project.log_mut().turn(&self.id).notes.push(note),
                News::Checked { mut run, written } => {
                    // A failure may come of what the client's shell lacks.
                    if is_plain && run.report.checks_pass() {
                        run.environment = *engine::ENVIRONMENT;
                    } else if run.environment != *engine::ENVIRONMENT {
                        run.origin = Origin::Unconfirmed;
                    }
                    project.state.tracker().learn_outputs(&written);
                    if let Some(changed) = &mut project.log_mut().changed_under_verifier {
                        // The verifier runs the checks too, and they may write a report.
                        changed.retain(|path| {
                            written.get(path).is_none_or(|it| *it == Before::Otherwise)
                        });
                    }
                    let policy = project.policy()?.unwrap_or_default();
                    project.record(&policy, *run, true)?;
                }
            }
        }
        Ok(())
    }
}
