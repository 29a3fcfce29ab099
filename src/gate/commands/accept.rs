//! `verify accept`: the human approves an agent's changes.

use std::path::Path;

use crate::engine;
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
        let violations = policy.as_ref().map(|policy| worktree.findings(policy).violations);
        let breaks_ratchet = violations.iter().flatten().any(|broken| broken.rule == Rule::Ratchet);
        for (path, change) in &worktree.archive.changes {
            let is_disputed = |policy: &Policy| {
                worktree.ledger.failures.has_test_in(path)
                    || worktree.with_judge(policy, |judge| is_guarded(judge, path, breaks_ratchet))
            };
            if is_chosen(path) && (paths.is_some() || policy.as_ref().is_none_or(is_disputed)) {
                let side = |version: Version| {
                    (version, version.and_then(|entry| worktree.vault.read(path, entry)))
                };
                let before = change.locked.unwrap_or(change.baseline());
                show(Accepted {
                    path: path.clone(),
                    before: side(before),
                    after: side(change.current),
                });
            }
        }
        worktree.archive.changes.retain(|path, _| !is_chosen(path));
        worktree.archive_is_dirty = true;
        let ledger = &mut worktree.ledger;
        ledger.policy_files.clear();
        let lost = ledger.lost.take_if(|_| paths.is_none());
        for failures in [&mut ledger.failures, &mut ledger.disputed_failures] {
            failures.tests.retain(|test| !test.file.as_ref().is_some_and(|(at, _)| is_chosen(at)));
        }
        if worktree.archive.changes.is_empty() {
            (ledger.failures, ledger.disputed_failures) = Default::default();
            if !dry_run && lacks_count(Runs::read(&worktree.store).latest.as_ref()) {
                engine::forget_history(&worktree.store)?;
            }
        }
        if worktree.reservations(policy.as_ref()).is_empty()
            && let Some(ending) = &mut worktree.ledger.last_turn
            && let Some(standing) = ending.once_accepted.take()
        {
            ending.standing = standing;
        }
        worktree.save()?;
        Ok(lost)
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
