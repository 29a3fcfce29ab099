//! Not running twice: an earlier run that still counts, and the tests that failed last time.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::{Context, GuardedRun, RunOptions};
use crate::engine::{ENVIRONMENT, Request, Selection};
use crate::gate::Result;
use crate::gate::changes::Tracker;
use crate::gate::project::Project;
use crate::gate::store::{Origin, Run, Runs};
use crate::platform::Time;
use crate::policy::{Check, CheckResult, Mode, Note, Phase, Policy, RelPath, Report, Status};

/// A run that is older than this is made again.
const FRESH_FOR: Duration = Duration::from_secs(60 * 60);
/// A check that is quicker than this runs whole, even after a red run.
const WORTH_NARROWING_MS: u64 = 2000;

impl GuardedRun<'_> {
    /// The runs of one tree under this policy and environment, newest first.
    pub(super) fn matching<'r>(
        &self,
        runs: &'r Runs,
        project: &mut Project,
        tree: fn(&Tracker) -> u128,
    ) -> impl Iterator<Item = &'r Run> + use<'r> {
        let (tree, policy, no_container) =
            (tree(project.state.tracker()), project.policy_key(), self.options.no_container);
        runs.newest_first().filter(move |run| {
            run.is_of(tree, policy)
                && (run.environment, run.no_container) == (*ENVIRONMENT, no_container)
        })
    }

    /// A complete run of this very tree that can stand in for Stop's own.
    pub(super) fn reusable<'r>(&self, runs: &'r Runs, project: &mut Project) -> Option<&'r Run> {
        let covers =
            |mode| mode == Mode::Full || (mode == Mode::Fast && self.options.selection.fast);
        let run =
            self.matching(runs, project, Tracker::tree).find(|run| covers(run.report.mode))?;
        let (log, report) = (project.log(), &run.report);
        // A failure may have a cause that was mended since, so it counts only for the next stop.
        let failed_with_no_call_since = run.calls == log.calls
            && report.faulty_checks().all(|check| check.status == Status::Failed)
            && (run.origin == Origin::Agent || report.has_only_old_failures());
        let is_fresh = run.environment_changes == log.environment_changes
            && run.started <= Time::now()
            && Time::now().since(run.started) < FRESH_FOR;
        let counts = self.origin == Origin::Stop
            && self.options.reuse
            && report.red_phase == (project.phase() == Phase::Red);
        (counts && is_fresh && (report.checks_pass() || failed_with_no_call_since)).then_some(run)
    }

    /// After a red run, runs only the files of the tests that newly failed. `Some` if they still do.
    pub(super) fn failed_first(
        &self,
        tracker: &Tracker,
        context: &Context,
    ) -> Result<Option<Report>> {
        let Context { runs, request, phase, .. } = *context;
        let last = runs.newest_first().find(|run| run.report.mode != Mode::Partial);
        let Some(last) = last.filter(|_| self.may_end_early && phase != Phase::Red) else {
            return Ok(None);
        };
        let narrow = |result: &'_ CheckResult| {
            let check = self.policy.checks.iter().find(|check| check.name == result.name)?;
            let files = result.new_failures().filter_map(|failure| failure.test_file.as_deref());
            let files: BTreeSet<_> =
                files.map(RelPath::new).filter(|it| it.under(request.root).is_file()).collect();
            check.narrowed(&Vec::from_iter(files))
        };
        let slow = last.report.faulty_checks().filter(|it| it.duration_ms >= WORTH_NARROWING_MS);
        let Some((result, part)) = slow.into_iter().find_map(|it| Some((it, narrow(it)?))) else {
            return Ok(None);
        };
        // As a fast command, the part leaves what is remembered of the whole check alone.
        let with_part = |check: &Check| Check {
            fast_command: (check.name == part.name).then(|| part.command.clone()),
            ..check.clone()
        };
        let policy = Policy {
            checks: self.policy.checks.iter().map(with_part).collect(),
            ..self.policy.clone()
        };
        let selection = Selection { fast: true, names: vec![part.name.clone()] };
        let options = RunOptions { selection, ..self.options.clone() };
        let mut report = options.run_checks(
            &policy,
            &Request { reuse: false, ..request },
            phase,
            &mut |_, _| {},
        )?;
        let failed: BTreeSet<_> =
            result.new_failures().filter_map(|failure| failure.test.as_ref()).collect();
        // The last run may not have known that they are old.
        self.mark_known(&mut report, tracker, context)?;
        let still_fails = (report.faulty_checks().flat_map(CheckResult::new_failures))
            .any(|it| it.test.as_ref().is_some_and(|test| failed.contains(test)));
        Ok(still_fails.then_some(report))
    }
}

/// What the checks of an earlier run said, with nothing of the guard's.
pub(super) fn checks_of(earlier: &Report) -> Report {
    let unmarked = |check: &CheckResult| CheckResult {
        already_failing: false,
        known: BTreeMap::new(),
        ..check.clone()
    };
    let notes =
        earlier.notes.iter().filter(|note| matches!(note, Note::Text(_))).cloned().collect();
    Report { notes, ..Report::new(earlier.mode, earlier.checks.iter().map(unmarked).collect()) }
}
