//! Marks the failures that are not the agent's doing: old ones, and flaky ones.

use std::collections::BTreeSet;

use super::{Context, GuardedRun};
use crate::engine::REASON_LIMIT;
use crate::gate::Result;
use crate::gate::changes::Tracker;
use crate::gate::store::{Flaky, Origin};
use crate::policy::{Change, CheckResult, Known, Phase, Report, Status};
use crate::reason;

impl GuardedRun<'_> {
    /// Whether it may run the failed checks on the old tree.
    pub(super) fn may_run_old_tree(&self, context: &Context) -> bool {
        self.origin == Origin::Stop && context.phase == Phase::Open && context.old_checks.is_none()
    }

    pub(super) fn mark_known(
        &self,
        report: &mut Report,
        tracker: &Tracker,
        context: &Context,
    ) -> Result<()> {
        let old = self.old_results(report, tracker, context)?;
        let flaky = context.runs.flaky();
        for check in report.checks.iter_mut().filter(|check| check.status == Status::Failed) {
            mark_flaky(check, &flaky);
            if let Some(old) = old.iter().find(|old| old.name == check.name) {
                check.compare_with(old);
            }
            put_new_failures_first(check);
        }
        Ok(())
    }

    /// What is known of the failed checks on the old tree.
    fn old_results(
        &self,
        report: &Report,
        tracker: &Tracker,
        context: &Context,
    ) -> Result<Vec<CheckResult>> {
        if context.is_old_tree_unsure {
            return Ok(Vec::new());
        }
        if let Some(checks) = context.old_checks {
            return Ok(checks.to_vec());
        }
        // If the agent changed an ignored file, the old tree cannot be made: no copy was kept.
        let is_lost = |it: &Change| it.is_ignored && it.approved.is_some() && !it.is_doubtful;
        if tracker.source_changes().any(|(_, change)| is_lost(change)) {
            return Ok(Vec::new());
        }
        if tracker.source_changes().next().is_none() {
            return Ok(report.checks.clone());
        }
        let may_run = self.may_run_old_tree(context);
        Ok(self.with_reruns(tracker, &context.request, |it| it.on_old_tree(report, may_run))?)
    }
}

fn mark_flaky(check: &mut CheckResult, flaky: &[Flaky]) {
    let of_check = flaky.iter().filter(|it| it.check == check.name);
    let tests: BTreeSet<_> = of_check.flat_map(|it| &it.tests).collect();
    for (index, failure) in check.failures.iter().enumerate() {
        if failure.test.as_ref().is_some_and(|test| tests.contains(test)) {
            check.known.insert(index, Known::Flaky);
        }
    }
}

/// The line of a check quotes its first failure, which should be one that the agent can mend.
fn put_new_failures_first(check: &mut CheckResult) {
    let line = |check: &CheckResult| {
        Some(reason::plain_line(&reason::line(check.failures.first()?, REASON_LIMIT), REASON_LIMIT))
    };
    let quotes_first = check.reason == line(check);
    let mut all: Vec<_> = check
        .failures
        .drain(..)
        .enumerate()
        .map(|(at, it)| (check.known.get(&at).copied(), it))
        .collect();
    all.sort_by_key(|(known, _)| known.is_some());
    check.known =
        all.iter().enumerate().filter_map(|(at, (known, _))| Some((at, (*known)?))).collect();
    check.failures = all.into_iter().map(|(_, failure)| failure).collect();
    if quotes_first {
        check.reason = line(check);
    }
}
