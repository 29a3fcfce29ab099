//! A run of the checks with the guard around it: the tree is looked at before and after.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};

use super::Result;
use super::changes::{Tracker, Writer, WriterKind, Written, may_store};
use super::project::Project;
use super::rerun::Reruns;
use super::store::{Origin, Run, Runs, Standing, Tree};
use crate::engine::{self, ENVIRONMENT, Event, Plan, REASON_LIMIT, Request, Selection};
use crate::platform::Time;
use crate::policy::rerun::Earlier;
use crate::policy::{
    Check, CheckResult, Fact, FileNote, Finding, Known, Mode, Note, Phase, Policy, RelPath, Report,
    Status,
};
use crate::reason;
use crate::state::Store;

/// A run that is older than this is made again.
const FRESH_FOR: Duration = Duration::from_secs(60 * 60);
/// A check that is quicker than this runs whole, even after a red run.
const WORTH_NARROWING_MS: u64 = 2000;

/// Told of each event, with the number of checks in the plan.
pub type Observer<'a> = &'a mut dyn FnMut(usize, Event);

#[derive(Debug, Clone, Default)]
pub struct RunOptions {
    pub selection: Selection,
    pub jobs: Option<NonZeroUsize>,
    pub no_container: bool,
    pub in_ci: bool,
    /// Whether an earlier result may stand in for a run.
    pub reuse: bool,
    pub deadline: Option<Instant>,
}

/// Who runs the checks, and how.
pub struct GuardedRun<'a> {
    pub policy: &'a Policy,
    pub options: &'a RunOptions,
    pub origin: Origin,
    pub session: &'a str,
    /// A part of the checks that fails is answer enough, since it will block the stop.
    pub may_end_early: bool,
}

pub struct Checked {
    pub run: Run,
    /// The checks really ran.
    pub is_fresh: bool,
    pub written: Written,
    /// What changed while they ran, and is not known to be their output.
    pub disturbed: Vec<RelPath>,
}

impl RunOptions {
    pub(super) fn request<'a>(
        &self,
        root: &'a Path,
        store: &'a Store,
        phase: Phase,
    ) -> Request<'a> {
        let Self { jobs, no_container, deadline, reuse, .. } = *self;
        Request {
            root,
            store,
            jobs,
            no_container,
            tests_locked: phase.locks_tests(),
            deadline,
            reuse,
        }
    }

    /// The checks alone, with no guard.
    pub(super) fn run_checks(
        &self,
        policy: &Policy,
        request: &Request,
        phase: Phase,
        observer: Observer,
    ) -> Result<Report> {
        let plan = Plan::new(policy, &self.selection)?.in_phase(phase);
        let count = plan.checks().len();
        Ok(engine::run(&plan, request, &mut |event| observer(count, event))?.in_phase(phase))
    }

    /// The record of a run that began at `started`, on a tree that is yet to be named.
    pub(super) fn run_of(
        &self,
        report: Report,
        origin: Origin,
        started: Time,
        project: &Project,
    ) -> Run {
        Run {
            started,
            finished: Time::now(),
            origin,
            tree: Tree::Unplaced,
            policy: None,
            environment: *ENVIRONMENT,
            no_container: self.no_container,
            calls: project.log().calls,
            upsets: project.log().upsets,
            has_reruns: true,
            standing: Standing::of_checks(&report),
            report,
        }
    }
}

impl GuardedRun<'_> {
    /// Judges a tree that has just been looked at.
    pub fn run(&self, project: &mut Project, observer: Observer) -> Result<Checked> {
        let (runs, before) = (Runs::read(project.state.store()), project.findings(self.policy));
        let (root, store, phase) =
            (project.root().to_owned(), project.state.store().clone(), project.phase());
        let request = self.options.request(&root, &store, phase);
        let mut run = self.options.run_of(
            Report::new(Mode::Full, Vec::new()),
            self.origin,
            project.state.now(),
            project,
        );
        let old_run = self
            .matching(&runs, project, Tracker::old_tree)
            .find(|it| it.report.mode == Mode::Full);
        let old_checks = old_run.map(|run| &run.report.checks[..]);

        let earlier = self.reusable(&runs, project);
        let (mut written, mut disturbed) = (Written::new(), Vec::new());
        let mut report = if let Some(earlier) = earlier {
            run.started = earlier.started;
            checks_of(&earlier.report).in_phase(phase)
        } else {
            let report = self.watching(project, &mut written, |_| {
                match self.failed_first(&runs, &request, phase)? {
                    Some(report) => Ok(report),
                    None => self.options.run_checks(self.policy, &request, phase, observer),
                }
            })?;
            disturbed = project.state.tracker().learn_outputs(&written);
            report
        };

        // What the checks ran on counts, even if they then undid it.
        let mut findings =
            if written.is_empty() { before.clone() } else { project.findings(self.policy) };
        let is_undone = |old: &Finding| {
            old.path.as_ref().is_some_and(|path| disturbed.contains(path))
                && findings
                    .violations
                    .iter()
                    .chain(&findings.questions)
                    .all(|new| new.path != old.path)
        };
        let undone: Vec<_> = before.violations.into_iter().filter(is_undone).collect();
        findings.violations.extend(undone);
        report.add(findings);
        let outputs: Vec<_> = project.state.tracker().outputs().cloned().collect();
        let is_visible =
            |path: &&RelPath| self.policy.scope.permits(path) && written.contains_key(*path);
        let tracker = project.state.tracker();
        report.notes.extend(
            FileNote::Output
                .on(outputs.iter().filter(is_visible).filter(|it| !tracker.is_ignored(it))),
        );

        let mut during_reruns = Written::new();
        run.has_reruns = false;
        if !report.checks_pass() {
            self.mark_known(project, &mut report, &runs, old_checks, &request, &mut during_reruns)?;
        } else if report.passes() && report.mode == Mode::Full && disturbed.is_empty() {
            run.has_reruns = self.judge_check_files(
                project,
                &mut report,
                Earlier { old_tree: old_checks, recent: &runs.since_green() },
                &request,
                &mut during_reruns,
            )?;
        }
        if !run.has_reruns && report.checks_pass() {
            let (log, tracker) = project.state.parts();
            report.questions.extend(log.questions.of_reruns(tracker.changes()));
        }
        disturbed.extend(
            during_reruns.into_keys().filter(|path| !project.state.tracker().is_ignored(path)),
        );

        run.finished = Time::now();
        run.tree = if disturbed.is_empty() {
            Tree::Digest(project.state.tracker().tree())
        } else {
            Tree::Unknown
        };
        run.policy = Some(project.policy_key());
        run.standing = Standing::of_checks(&report);
        run.report = report;
        Ok(Checked { run, is_fresh: earlier.is_none(), written, disturbed })
    }

    /// Lets other hooks in while `work` runs, and adds to `written` what changed meanwhile.
    fn watching<T>(
        &self,
        project: &mut Project,
        written: &mut Written,
        work: impl FnOnce(&Tracker) -> Result<T>,
    ) -> Result<T> {
        let writer = Writer::new(
            WriterKind::Checks,
            self.session,
            "the checks",
            project.phase().locks_tests(),
        );
        let (process, began) = (Some(std::process::id()), writer.began);
        let is_ours =
            |it: &Writer| (it.kind, it.process, it.began) == (WriterKind::Checks, process, began);
        let known: BTreeSet<_> = project.state.tracker().changes().keys().cloned().collect();
        project.log_mut().activity.begin(Writer { process, ..writer });
        let done = project.state.unlocked(work)?;
        project.look()?;
        let (log, tracker) = project.state.parts();
        for path in log.activity.end(is_ours).into_iter().flat_map(|writer| writer.seen) {
            let is_new = !known.contains(&path) && tracker.approved(&path).is_none();
            written.insert(path, is_new);
        }
        if done.is_err() {
            project.state.save()?;
        }
        done
    }

    /// The runs of one tree under this policy and environment, newest first.
    fn matching<'r>(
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
    fn reusable<'r>(&self, runs: &'r Runs, project: &mut Project) -> Option<&'r Run> {
        let covers =
            |mode| mode == Mode::Full || (mode == Mode::Fast && self.options.selection.fast);
        let run =
            self.matching(runs, project, Tracker::tree).find(|run| covers(run.report.mode))?;
        let (log, report) = (project.log(), &run.report);
        // A failure may have a cause that was mended since, so it counts only for the next stop.
        let is_just_red = run.calls == log.calls
            && report.faulty_checks().all(|check| check.status == Status::Failed)
            && (run.origin == Origin::Agent || report.has_only_old_failures());
        let is_fresh = run.upsets == log.upsets
            && run.started <= Time::now()
            && Time::now().since(run.started) < FRESH_FOR;
        let counts = self.origin == Origin::Stop
            && self.options.reuse
            && report.red_phase == (project.phase() == Phase::Red);
        (counts && is_fresh && (report.checks_pass() || is_just_red)).then_some(run)
    }

    /// After a red run, runs only the files of the tests that newly failed. `Some` if they still do.
    fn failed_first(&self, runs: &Runs, request: &Request, phase: Phase) -> Result<Option<Report>> {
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
        let report = options.run_checks(
            &policy,
            &Request { reuse: false, ..*request },
            phase,
            &mut |_, _| {},
        )?;
        let failed: BTreeSet<_> =
            result.new_failures().filter_map(|failure| failure.test.as_ref()).collect();
        let mut failures = report.faulty_checks().flat_map(|check| &check.failures);
        let still_fails =
            failures.any(|it| it.test.as_ref().is_some_and(|test| failed.contains(test)));
        drop(failures);
        Ok(still_fails.then_some(report))
    }

    /// Marks the failures that the old tree has too, and those of tests that are known to be flaky.
    fn mark_known(
        &self,
        project: &mut Project,
        report: &mut Report,
        runs: &Runs,
        old_checks: Option<&[CheckResult]>,
        request: &Request,
        written: &mut Written,
    ) -> Result<()> {
        let may_rerun = self.origin == Origin::Stop
            && project.phase() == Phase::Open
            && report.mode != Mode::Partial;
        let tracker = project.state.tracker();
        // The old version of an ignored file is not kept, so the old tree cannot be made again.
        let can_rerun = tracker.source_changes().all(|(_, change)| !change.is_ignored);
        let old = match old_checks {
            Some(checks) => checks.to_vec(),
            None if tracker.source_changes().next().is_none() && project.log().lost.is_none() => {
                report.checks.clone()
            }
            None if may_rerun && can_rerun && project.log().lost.is_none() => {
                self.watching(project, written, |tracker| {
                    Ok(self.with_reruns(tracker, request, |reruns| reruns.on_old_tree(report))?)
                })?
            }
            None => Vec::new(),
        };
        let flaky = runs.flaky();
        for check in report.checks.iter_mut().filter(|check| check.status == Status::Failed) {
            for (index, failure) in check.failures.iter().enumerate() {
                let has_test = |tests: &BTreeSet<String>| {
                    failure.test.as_ref().is_some_and(|it| tests.contains(it))
                };
                if flaky.iter().any(|it| it.check == check.name && has_test(&it.tests)) {
                    check.known.insert(index, Known::Flaky);
                }
            }
            if let Some(old) = old.iter().find(|old| old.name == check.name) {
                check.compare_with(old);
            }
            put_new_failures_first(check);
        }
        Ok(())
    }

    /// Adds what the changes to check files mean. Says whether that could be told here.
    fn judge_check_files(
        &self,
        project: &mut Project,
        report: &mut Report,
        earlier: Earlier,
        request: &Request,
        written: &mut Written,
    ) -> Result<bool> {
        if report.red_phase {
            report.questions.extend(fewer_tests(report, earlier.old_tree.unwrap_or_default()));
            return Ok(true);
        }
        let (are_due, can_write) = self.with_reruns(project.state.tracker(), request, |it| {
            let are_due = it.are_due(report, earlier);
            (are_due, !are_due || self.origin == Origin::Stop || it.can_write())
        });
        if !can_write {
            report.notes.push(Note::RerunsLeftToStop);
            return Ok(false);
        }
        let judge = |tracker: &Tracker| {
            Ok(self.with_reruns(tracker, request, |it| it.judge(report, earlier))?)
        };
        let found = if are_due {
            self.watching(project, written, judge)?
        } else {
            judge(project.state.tracker())?
        };
        report.questions.extend(found.questions.into_iter().map(Finding::from));
        report.notes.extend(found.notes.into_iter().map(Note::Rerun));
        Ok(true)
    }

    fn with_reruns<T>(
        &self,
        tracker: &Tracker,
        request: &Request,
        act: impl FnOnce(&Reruns) -> T,
    ) -> T {
        with_reruns(tracker, self.policy, self.options, request, act)
    }
}

pub(super) fn with_reruns<T>(
    tracker: &Tracker,
    policy: &Policy,
    options: &RunOptions,
    request: &Request,
    act: impl FnOnce(&Reruns) -> T,
) -> T {
    let kept = tracker.source_changes().filter(|(path, it)| may_store(policy, path, it.is_ignored));
    let changes: BTreeMap<_, _> =
        kept.map(|(path, it)| (path.clone(), (it.approved, it.current))).collect();
    act(&Reruns {
        request: *request,
        policy,
        in_ci: options.in_ci,
        files: &|| tracker.files(),
        is_ignored: &|path| tracker.is_ignored(path),
        changes: &changes,
        contents: &|path, entry| tracker.read(path, entry),
        trees: (tracker.old_tree(), tracker.tree()),
    })
}

/// What the checks of an earlier run said, with nothing of the guard's.
fn checks_of(earlier: &Report) -> Report {
    let unmarked = |check: &CheckResult| CheckResult {
        already_failing: false,
        known: BTreeMap::new(),
        ..check.clone()
    };
    let notes =
        earlier.notes.iter().filter(|note| matches!(note, Note::Text(_))).cloned().collect();
    Report { notes, ..Report::new(earlier.mode, earlier.checks.iter().map(unmarked).collect()) }
}

fn fewer_tests(report: &Report, old: &[CheckResult]) -> Vec<Finding> {
    let finding = |check: &CheckResult| {
        let (now, before) =
            (check.tests_run?, old.iter().find(|it| it.name == check.name)?.tests_run?);
        (now < before)
            .then(|| Finding::new(Fact::FewerTests { check: check.name.clone(), before, now }))
    };
    report.checks.iter().filter_map(finding).collect()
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
