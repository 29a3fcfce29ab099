//! `verify run`. The guard applies when an agent's work may be in the tree.

use std::path::Path;

use crate::config;
use crate::gate::changes::{Writer, WriterKind};
use crate::gate::guarded_run::{Checked, GuardedRun, Observer};
use crate::gate::project::Project;
use crate::gate::store::inbox::{self, News};
use crate::gate::store::{Origin, Run, Tree};
use crate::gate::{Gate, Result, RunOptions};
use crate::platform::Time;
use crate::policy::attribution::Decision;
use crate::policy::{Fact, Finding, Note, Policy, Reader, RelPath, Report};

impl Gate {
    /// `agent` is `Some` inside an agent's conversation, with its id if known.
    pub fn run(
        &self,
        root: &Path,
        options: &RunOptions,
        agent: Option<&str>,
        observer: Observer,
    ) -> Result<Report> {
        let mut view = Project::view(self, root, agent.is_some());
        let reader = if agent.is_some() { Reader::Agent } else { Reader::Human };
        let log = view.log();
        if !(log.may_hold_agents_work()
            || (log.remembers_any && view.state.tracker().git_has_moved()))
        {
            let (policy, store) = (config::load(root)?, view.state.store());
            let started = store.lock("clock").map_or(Time::floor(), |own| Time::exact_floor(&own));
            let request = options.request(root, store, view.phase());
            let report = options.run_checks(&policy, &request, view.phase(), observer)?;
            // The state may be out of reach. Only `verify status` and a later Stop miss this.
            let _ = self.record_unguarded(
                root,
                &policy,
                options.begin_run(Origin::Human, started, view.log()).ended(report.clone()),
            );
            return Ok(Report { reader, ..report });
        }
        view.look()?;
        let policy = view.policy()??;
        let origin = if agent.is_some() { Origin::Agent } else { Origin::Human };
        let guarded = GuardedRun {
            policy: &policy,
            options,
            origin,
            session: agent.unwrap_or_default(),
            may_end_early: false,
        };
        let mut checked = guarded.run(&mut view, observer)?;
        let is_in_sandbox = || tempfile::tempfile_in(view.state.store().folder()).is_err();
        if agent.is_some() && !checked.run.report.checks_pass() && is_in_sandbox() {
            // The sandbox may be why they fail, and Stop runs outside it.
            checked.run.origin = Origin::Unconfirmed;
            checked.run.report.notes.push(Note::InSandbox);
        }
        let mut report = Report { reader, ..checked.run.report.clone() };
        report
            .violations
            .extend(view.log().lost.clone().map(|cause| Finding::new(Fact::LostState(cause))));
        if options.is_before_commit {
            let changes = view.state.tracker().changes();
            let is_told = |path: &RelPath| changes.get(path).is_some_and(|it| it.told_at.is_some());
            let told = report
                .violations
                .extract_if(.., |it| !it.files().is_empty() && it.files().iter().all(is_told));
            report.questions.extend(told);
        }
        if agent.is_some() {
            let _ = inbox::post(
                root,
                agent,
                News::Checked { run: Box::new(checked.run), written: checked.written },
            );
        } else {
            let _ = self.record_guarded(root, &policy, checked);
        }
        Ok(report)
    }

    fn record_unguarded(&self, root: &Path, policy: &Policy, run: Run) -> Result<()> {
        let mut project = Project::lock(self, root)?;
        // Whether the tree changed along with the verdict can be told only before the next edit.
        if project.record(policy, run, true)?.verdict_changed() {
            project.look()?;
        }
        Ok(project.state.save()?)
    }

    /// Between turns, a full green run verifies what an agent left, as a green Stop would.
    fn record_guarded(&self, root: &Path, policy: &Policy, checked: Checked) -> Result<()> {
        let Checked { run, written, .. } = checked;
        let mut project = Project::lock(self, root)?;
        // A check that formats a file is not the human, whose edit would approve it.
        let rewritten =
            project.state.tracker().changes().keys().filter(|it| written.contains_key(*it));
        let paths = Some(rewritten.cloned().collect());
        let checks = Writer { paths, ..Writer::new(WriterKind::Checks, "", "the checks", false) };
        project.log_mut().activity.begin(checks);
        project.look()?;
        project.log_mut().activity.end(|it| it.kind == WriterKind::Checks && it.paths.is_some());
        let (log, tracker) = project.state.parts();
        tracker.learn_outputs(&written);
        let verifies = run.tree == Tree::Digest(tracker.tree())
            && run.is_green()
            && log.turns.is_empty()
            && log.lost.is_none()
            && !policy.requires_verifier();
        let paths: Vec<_> = tracker.changes().keys().cloned().collect();
        if verifies {
            project.keep_notes(&run.report.notes)?;
            project.approve(&paths, Decision::Verified);
        } else if !run.report.questions.is_empty() || !run.report.violations.is_empty() {
            project.note_told(&run.report, run.has_reruns)?;
        }
        project.record(policy, run, true)?;
        Ok(project.state.save_and_prune()?)
    }
}
