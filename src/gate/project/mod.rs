//! One project as the hooks and the commands see it: its state, its policy and the guard's findings.

mod look;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::rc::Rc;

use super::Gate;
use super::changes::links;
use super::store::{Origin, Questions, Run, Runs, State, Tree, TurnLog, decisions, policy_key};
use crate::config::{self, Invalid};
use crate::platform::Time;
use crate::policy::attribution::Decision;
use crate::policy::guard::Findings;
use crate::policy::{Finding, Note, Phase, Policy, RelPath, Report, Rule, Version};
use crate::tree::look_at;

/// How many paths of one kind a turn keeps, to name them at its end.
const MOST_NAMED: usize = 100;

pub type Loaded = Result<Rc<Policy>, Invalid>;

/// Which ways to decide on some findings would do something.
#[derive(Debug, Clone, Copy, Default)]
pub struct Remedies {
    pub can_commit: bool,
    pub can_restore: bool,
}

#[derive(Debug)]
pub struct Project {
    pub state: State,
    lock_tests: bool,
}

impl Project {
    pub fn lock(gate: &Gate, root: &Path) -> io::Result<Self> {
        let state = State::lock(gate.store.worktree(root), root, &gate.wirings())?;
        Ok(Self { state, lock_tests: gate.lock_tests })
    }

    /// `by_agent` says that an agent's command asks, so the newest open one is known to be running.
    pub fn view(gate: &Gate, root: &Path, by_agent: bool) -> Self {
        let mut state = State::view(gate.store.worktree(root), root, &gate.wirings());
        if by_agent {
            let activity = &mut state.log_mut().activity;
            let newest = activity.writers().filter(|it| it.is_command()).map(|it| it.began).max();
            activity.confirm(|writer| writer.is_command() && Some(writer.began) == newest);
        }
        Self { state, lock_tests: gate.lock_tests }
    }

    pub fn root(&self) -> &Path {
        self.state.root()
    }

    pub fn log(&self) -> &TurnLog {
        self.state.log()
    }

    pub fn log_mut(&mut self) -> &mut TurnLog {
        self.state.log_mut()
    }

    pub fn phase(&self) -> Phase {
        self.log().phase(self.lock_tests)
    }

    /// The approved policy, as of the last look.
    pub fn policy(&mut self) -> io::Result<Loaded> {
        self.state.tracker().policy()
    }

    /// The approved policy, with no look at the tree unless its files differ from those on disk.
    pub fn current_policy(&mut self) -> io::Result<Loaded> {
        let is_as_approved = |(path, approved): (&RelPath, &Version)| {
            let seen = look_at(&path.under(self.root()), true);
            seen.is_ok_and(|seen| seen.map(|(seen, _)| seen.entry) == *approved)
        };
        let files = &self.log().policy_files;
        if !files.is_empty() && files.iter().all(is_as_approved) {
            let policy = config::load(self.root());
            return Ok(policy.map(|policy| Rc::new(links::guard_link_targets(self.root(), policy))));
        }
        self.look()?;
        self.policy()
    }

    pub fn policy_key(&mut self) -> u64 {
        policy_key(&self.state.tracker().policy_files())
    }

    /// What the guard says of the unapproved changes, without the reruns.
    pub fn findings(&mut self, policy: &Policy) -> Findings {
        let (phase, tracker) = (self.phase(), self.state.tracker());
        tracker.with_rules(policy, phase, |rules| rules.findings(tracker.changes()))
    }

    /// The same, with the questions of earlier reruns that still stand.
    pub fn standing_findings(&mut self, policy: &Policy) -> Findings {
        let mut findings = self.findings(policy);
        let (log, tracker) = self.state.parts();
        findings.questions.extend(log.questions.of_reruns(tracker.changes()));
        findings
    }

    /// The tests and settings that hold unapproved changes.
    pub fn changed_check_files(&mut self) -> io::Result<BTreeSet<RelPath>> {
        let (policy, phase) = (self.policy()?.unwrap_or_default(), self.phase());
        let tracker = self.state.tracker();
        Ok(tracker.with_rules(&policy, phase, |rules| {
            let changed =
                tracker.source_changes().filter(|(path, it)| rules.changes_check_file(path, it));
            changed.map(|(path, _)| path.clone()).collect()
        }))
    }

    /// What the human's commit and a plain `verify restore` would do about the findings of `report`.
    pub fn remedies(&mut self, report: &Report) -> Remedies {
        let (tracker, findings) =
            (self.state.tracker(), report.violations.iter().chain(&report.questions));
        let files = findings.clone().flat_map(Finding::files);
        Remedies {
            can_commit: files.take(MOST_NAMED).any(|path| tracker.can_commit(path)),
            can_restore: findings
                .into_iter()
                .any(|it| it.path.is_some() && it.rule() != Rule::Ratchet && !it.is_doubtful),
        }
    }

    /// `edited` and the other unapproved files, which a formatter must not approve by rewriting them.
    pub fn with_changed_files(&mut self, edited: &[RelPath]) -> Vec<RelPath> {
        let (log, tracker) = self.state.parts();
        let others = log.activity.edited_paths().chain(tracker.changes().keys());
        let all: BTreeSet<_> = edited.iter().chain(others.take(MOST_NAMED)).collect();
        all.into_iter().cloned().collect()
    }

    /// Keeps a run, with the questions of its reruns. `is_fresh` says that its checks really ran.
    pub fn record(&mut self, policy: &Policy, run: Run, is_fresh: bool) -> io::Result<Runs> {
        let mut runs = Runs::read(self.state.store());
        self.log_mut().has_unmatched_run |= run.tree == Tree::Unmatched;
        self.log_mut().is_full_run_due &= !run.is_green();
        if run.origin != Origin::Unconfirmed {
            if run.has_reruns && run.tree != Tree::Unmatched {
                self.log_mut().questions.note_reruns(&run.report.questions);
            }
            if is_fresh {
                runs.count_quarantine(policy, &run.report);
            }
        }
        runs.add(run);
        runs.write(self.state.store())?;
        Ok(runs)
    }

    /// Approves `paths`, by the human's word or by a green run, and logs that.
    pub fn approve(&mut self, paths: &[RelPath], decision: Decision) {
        let (log, tracker) = self.state.parts();
        if decision == Decision::Verified {
            tracker.verify(paths, log.turns.values().any(|turn| turn.has_run_commands));
        } else {
            tracker.accept(paths);
        }
        if tracker.changes().is_empty() {
            log.questions = Questions::default();
        }
        self.log_decision(paths, decision);
    }

    /// In the open phase an agent may take back its own work. A look cannot tell that from a stash.
    pub fn allow_taking_back(&mut self) {
        if self.phase() == Phase::Open {
            let paths = self.state.tracker().take_back();
            self.log_decision(&paths, Decision::TakenBack);
        }
    }

    fn log_decision(&self, paths: &[RelPath], decision: Decision) {
        if !self.state.is_view() {
            decisions::append(self.state.store(), paths.iter().map(|path| (path, decision, "")));
        }
    }

    /// Keeps the notes on the unapproved changes, so it comes before their approval.
    pub fn keep_notes(&mut self, notes: &[Note]) -> io::Result<()> {
        if !notes.is_empty() {
            let check_files = self.changed_check_files()?;
            let (log, tracker) = self.state.parts();
            log.notes.keep(notes, tracker.changes(), &check_files);
        }
        Ok(())
    }

    /// The human has read `report`, so their commit approves the changes.
    ///
    /// Unless it `has_reruns`, they have learned nothing of the check files that it does not name.
    pub fn note_told(&mut self, report: &Report, has_reruns: bool) -> io::Result<()> {
        let mut untold = if has_reruns { BTreeSet::new() } else { self.changed_check_files()? };
        for path in report.violations.iter().chain(&report.questions).flat_map(Finding::files) {
            untold.remove(path);
        }
        let now = Time::now().seconds();
        self.state.tracker().amend(|path, change| {
            if !untold.contains(path) {
                change.told_at.get_or_insert(now);
            }
        });
        Ok(())
    }
}
