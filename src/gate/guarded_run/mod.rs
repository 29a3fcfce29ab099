//! A run of the checks with the guard around it: the tree is looked at before and after.

mod known_failures;
mod options;
mod reuse;

use std::collections::{BTreeMap, BTreeSet};

pub use options::{Observer, RunOptions};

use super::Result;
use super::changes::{Before, Tracker, Writer, WriterKind, Written};
use super::project::Project;
use super::rerun::Reruns;
use super::store::{Origin, Run, Runs, Tree};
use crate::engine::Request;
use crate::policy::guard::Findings;
use crate::policy::rerun::Earlier;
use crate::policy::{
    CheckResult, Fact, FileNote, Finding, Guard, Mode, Note, Phase, Policy, RelPath, Report,
};
use reuse::checks_of;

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

/// What is known before the checks run.
#[derive(Clone, Copy)]
struct Context<'a> {
    request: Request<'a>,
    phase: Phase,
    runs: &'a Runs,
    /// Of an earlier complete run of the old tree.
    old_checks: Option<&'a [CheckResult]>,
    /// The old tree may hold the agent's own faults.
    is_old_tree_unsure: bool,
}

impl GuardedRun<'_> {
    /// Judges a tree that has just been looked at: the checks, the guard, then the reruns.
    pub fn run(&self, project: &mut Project, observer: Observer) -> Result<Checked> {
        project.allow_taking_back();
        let root = project.root().to_owned();
        let (store, phase) = (project.state.store().clone(), project.phase());
        let runs = &Runs::read(&store);
        let mut of_old_tree = self.matching(runs, project, Tracker::old_tree);
        let old_run = of_old_tree.find(|it| it.report.mode == Mode::Full);
        let context = &Context {
            request: self.options.request(&root, &store, phase),
            phase,
            runs,
            old_checks: old_run.map(|run| &run.report.checks[..]),
            is_old_tree_unsure: project.log().lost.is_some() || project.log().is_full_run_due,
        };
        let findings_before = project.findings(self.policy);
        let mut run = self.options.begin_run(self.origin, project.state.now(), project.log());

        let earlier = self.reusable(runs, project);
        let (mut written, mut disturbed) = (Written::new(), Vec::new());
        let mut report = if let Some(earlier) = earlier {
            run.started = earlier.started;
            checks_of(&earlier.report).in_phase(phase)
        } else {
            let report = self.watching(project, &mut written, |tracker| {
                match self.failed_first(tracker, context)? {
                    Some(report) => Ok(report),
                    None => self.options.run_checks(self.policy, &context.request, phase, observer),
                }
            })?;
            disturbed = project.state.tracker().learn_outputs(&written);
            report
        };
        report.add(self.findings(project, findings_before, &written, &disturbed));

        let mut during_reruns = Written::new();
        run.has_reruns = false;
        if !report.checks_pass() {
            let mut mark = |tracker: &Tracker| self.mark_known(&mut report, tracker, context);
            if self.may_run_old_tree(context) {
                self.watching(project, &mut during_reruns, mark)?;
            } else {
                mark(project.state.tracker())?;
            }
        }
        // On a red main too, since a bent test may be why nothing new fails.
        let is_nothing_new = report.passes() || report.has_only_old_failures();
        let will_run_again = self.origin == Origin::Stop && !disturbed.is_empty();
        if is_nothing_new && report.mode == Mode::Full && !will_run_again {
            run.has_reruns =
                self.judge_check_files(project, &mut report, context, &mut during_reruns)?;
        }
        let (log, tracker) = project.state.parts();
        if !run.has_reruns && report.checks_pass() {
            report.questions.extend(log.questions.of_reruns(tracker.changes()));
        }
        disturbed.extend(during_reruns.into_keys().filter(|path| !tracker.is_ignored(path)));

        run.tree = if disturbed.is_empty() { Tree::Digest(tracker.tree()) } else { Tree::Unknown };
        run.policy = Some(project.policy_key());
        Ok(Checked { run: run.ended(report), is_fresh: earlier.is_none(), written, disturbed })
    }

    /// What the guard finds after the checks, which may have `written` files.
    fn findings(
        &self,
        project: &mut Project,
        before: Findings,
        written: &Written,
        disturbed: &[RelPath],
    ) -> Findings {
        if written.is_empty() {
            return before;
        }
        let mut findings = project.findings(self.policy);
        // What the checks ran on counts, even if they then undid it.
        let now = findings.violations.iter().chain(&findings.questions);
        let named: BTreeSet<_> = now.filter_map(|finding| finding.path.clone()).collect();
        let is_undone = |old: &Finding| {
            old.path.as_ref().is_some_and(|path| disturbed.contains(path) && !named.contains(path))
        };
        findings.violations.extend(before.violations.into_iter().filter(is_undone));

        let tracker = project.state.tracker();
        let is_visible = |path: &&RelPath| {
            self.policy.scope.permits(path)
                && written.contains_key(*path)
                && !tracker.is_ignored(path)
        };
        findings.notes.extend(FileNote::Output.on(tracker.outputs().filter(is_visible)));
        findings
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
        let as_left = project.state.tracker().as_last_run_left();
        project.log_mut().activity.begin(Writer { process, ..writer });
        let done = project.state.unlocked(work)?;
        project.look()?;
        let (log, tracker) = project.state.parts();
        for path in log.activity.end(is_ours).into_iter().flat_map(|writer| writer.seen) {
            let before = if as_left.contains(&path) {
                Before::AsLeft
            } else if known.contains(&path) || tracker.approved(&path).is_some() {
                Before::Otherwise
            } else {
                Before::Absent
            };
            written.insert(path, before);
        }
        if done.is_err() {
            project.state.save()?;
        }
        done
    }

    /// Adds what the changes to check files mean. Says whether that could be told here.
    fn judge_check_files(
        &self,
        project: &mut Project,
        report: &mut Report,
        context: &Context,
        written: &mut Written,
    ) -> Result<bool> {
        let request = &context.request;
        let earlier = Earlier { old_tree: context.old_checks, recent: &context.runs.since_green() };
        if report.red_phase {
            report.questions.extend(fewer_tests(report, earlier.old_tree.unwrap_or_default()));
            if report.questions.is_empty() {
                let fewer = self.with_reruns(project.state.tracker(), request, |it| {
                    it.fewer_declared().map(Finding::from)
                });
                report.questions.extend(fewer);
            }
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
    let kept = tracker.source_changes().filter(|(path, it)| {
        let is_guarded = policy.guard(path).is_some_and(|guard| guard != Guard::Watched);
        !it.is_ignored || is_guarded || (it.approved.is_none() && !it.is_doubtful)
    });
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

fn fewer_tests(report: &Report, old: &[CheckResult]) -> Vec<Finding> {
    let finding = |check: &CheckResult| {
        let (now, before) =
            (check.tests_run?, old.iter().find(|it| it.name == check.name)?.tests_run?);
        (now < before)
            .then(|| Finding::new(Fact::FewerTests { check: check.name.clone(), before, now }))
    };
    report.checks.iter().filter_map(finding).collect()
}
