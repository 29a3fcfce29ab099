//! `verify accept`: the human approves an agent's changes.

use std::collections::BTreeSet;
use std::path::Path;

use crate::engine;
use crate::gate::records::failures::Failures;
use crate::gate::records::runs::Runs;
use crate::gate::records::worktree::{Access, Worktree};
use crate::gate::tracking::sync::Depth;
use crate::gate::{Error, Gate, Result};
use crate::policy::guard::Judge;
use crate::policy::{Guard, PatternSet, Policy, RelPath, Report, Rule, Version};

/// A guarded change that a human is about to approve. Content that is absent or lost is `None`.
#[derive(Debug)]
pub struct Accepted {
    pub path: RelPath,
    pub before: (Version, Option<Vec<u8>>),
    pub after: (Version, Option<Vec<u8>>),
}

impl Gate {
    /// Approves the agent's changes to `paths`, or all of them, after `show` has seen each one
    /// that the guard objects to. Returns why the state had been lost, if it was.
    pub fn accept(
        &self,
        root: &Path,
        paths: Option<&PatternSet>,
        dry_run: bool,
        show: &mut dyn FnMut(Accepted),
    ) -> Result<Option<String>> {
        let mut worktree =
            Worktree::open(self, root, if dry_run { Access::ReadOnly } else { Access::Write })?;
        let policy = worktree.sync(Depth::Thorough)?.policy.ok();
        let is_chosen = |path: &RelPath| paths.is_none_or(|paths| paths.covers(path));
        if paths.is_some() && !worktree.archive.changes.keys().any(is_chosen) {
            return Err(Error::usage(
                "no change of an agent's waits there",
                "`verify status` lists those that do",
            ));
        }
        let disputed =
            policy.as_ref().filter(|_| paths.is_none()).map(|it| worktree.disputed_paths(it));
        for (path, change) in &worktree.archive.changes {
            if disputed.as_ref().map_or_else(|| is_chosen(path), |all| all.contains(path)) {
                let side = |version: Version| {
                    (version, version.and_then(|entry| worktree.vault.read(path, entry)))
                };
                let (before, after) = (change.locked.unwrap_or(change.baseline()), change.current);
                show(Accepted { path: path.clone(), before: side(before), after: side(after) });
            }
        }
        let lost = worktree.ledger.lost.take_if(|_| paths.is_none());
        worktree.approve(&is_chosen, policy.as_ref());
        let has_approved_all = !dry_run && worktree.archive.changes.is_empty();
        if has_approved_all && lacks_count(Runs::read(&worktree.store).latest.as_ref()) {
            engine::forget_history(&worktree.store)?;
        }
        worktree.save()?;
        Ok(lost)
    }
}

impl Worktree<'_> {
    /// The changes that a rule could object to.
    fn disputed_paths(&self, policy: &Policy) -> BTreeSet<&RelPath> {
        let (changes, failures) = (&self.archive.changes, &self.ledger.failures);
        // Any change may be why a check that failed now passes.
        let is_pass_doubted = failures.checks.iter().any(|it| it.reservation(changes).is_some());
        let violations = self.findings(policy).violations;
        let breaks_ratchet = violations.iter().any(|broken| broken.rule == Rule::Ratchet);
        let is_disputed = |path: &&RelPath| {
            is_pass_doubted
                || failures.has_test_in(path)
                || self.with_judge(policy, |judge| is_guarded(judge, path, breaks_ratchet))
        };
        changes.keys().filter(is_disputed).collect()
    }

    fn approve(&mut self, is_chosen: &dyn Fn(&RelPath) -> bool, policy: Option<&Policy>) {
        self.archive.changes.retain(|path, _| !is_chosen(path));
        self.archive_is_dirty = true;
        self.ledger.policy_files.clear();
        for failures in [&mut self.ledger.failures, &mut self.ledger.disputed_failures] {
            failures.tests.retain(|test| !test.file.as_ref().is_some_and(|(at, _)| is_chosen(at)));
            if self.archive.changes.is_empty() {
                *failures = Failures::default();
            }
        }
        if self.reservations(policy).is_empty()
            && let Some(ending) = &mut self.ledger.last_turn
            && let Some(standing) = ending.once_accepted.take()
        {
            ending.standing = standing;
        }
    }
}

/// Whether a test check may be red only since it has stopped reporting a count of tests.
fn lacks_count(run: Option<&Report>) -> bool {
    let mut checks = run.into_iter().flat_map(Report::faulty_checks);
    checks.any(|check| check.is_test && check.tests_run.is_none())
}

/// Whether a rule could object to a change to `path`.
fn is_guarded(judge: &Judge, path: &RelPath, breaks_ratchet: bool) -> bool {
    let policy = judge.policy;
    policy.guard(path).is_some_and(|guard| guard != Guard::Watched)
        || !policy.scope.permits(path)
        || judge.wiring.includes(path)
        || (breaks_ratchet && policy.ratchets.iter().any(|ratchet| ratchet.paths.covers(path)))
}
