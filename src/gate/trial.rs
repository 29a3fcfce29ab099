//! A run of the checks, with the guard around it when an agent's work may be in the tree.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Instant;

use crate::engine::{self, Event, Plan, Request, Selection};
use crate::gate::records::call::{Actor, Call};
use crate::gate::records::inbox::Traces;
use crate::gate::records::runs::{Runs, Write, Writes};
use crate::gate::records::worktree::Worktree;
use crate::gate::tracking::booking::Tally;
use crate::gate::tracking::sync::Depth;
use crate::gate::{Gate, Result};
use crate::platform::Time;
use crate::policy::guard::{Findings, name_some};
use crate::policy::{Phase, Policy, RelPath, Report, Rule, Violation};

/// Told of each event, with the number of checks in the plan.
pub type Observer<'a> = &'a mut dyn FnMut(usize, Event);

#[derive(Debug, Clone, Default)]
pub struct RunOptions {
    pub selection: Selection,
    pub jobs: Option<NonZeroUsize>,
    pub no_container: bool,
    pub reuse: bool,
    pub deadline: Option<Instant>,
}

/// A guarded run.
pub(super) struct Trial {
    pub report: Report,
    pub started: Time,
    /// What changed while the checks ran, and is not known to be their output.
    pub disturbed: Vec<RelPath>,
    pub traces: Traces,
}

impl Gate {
    pub(super) fn run_checks(
        &self,
        root: &Path,
        policy: &Policy,
        phase: Phase,
        options: &RunOptions,
        observer: Observer,
    ) -> Result<Report> {
        let plan = Plan::new(policy, &options.selection)?.in_phase(phase);
        let request = Request {
            root,
            store: &self.store.worktree(root),
            jobs: options.jobs,
            no_container: options.no_container,
            tests_locked: phase.locks_tests(),
            deadline: options.deadline,
            reuse: options.reuse,
        };
        let count = plan.checks().len();
        let report = engine::run(&plan, &request, &mut |event| observer(count, event))?;
        Ok(report.in_phase(phase))
    }
}

impl Worktree<'_> {
    /// Runs the checks on a tree that was just scanned, and judges it before and after.
    pub(super) fn trial(
        &mut self,
        policy: &Policy,
        session: &str,
        is_agents: bool,
        options: &RunOptions,
        observer: Observer,
    ) -> Result<Trial> {
        let (before, digest) = (self.findings(policy), self.ledger.digest);
        let was_quick =
            self.ledger.calls.iter().any(|call| call.reaches_anywhere() && call.end.is_some());
        let started = Time::now();
        let (mut report, tally) = self.run_then_scan(policy, session, options, observer)?;
        let written = tally.by_checks;
        self.note_run(policy, &report);
        let disturbed = self.learn_outputs(&written);
        let created = written.iter().filter(|(_, write)| **write == Write::Created);
        let created = created.map(|(path, _)| path.clone()).collect();
        let outputs = self.archive.outputs.iter().filter(|path| policy.scope.permits(path));
        report.notices.extend(name_some(outputs).map(|paths| {
            format!("taken for the checks' output, which git does not ignore: {paths}")
        }));

        // What a human's run writes is the human's, and a read-only view cannot book it so.
        let is_stale =
            is_agents && (was_quick || self.ledger.digest != digest || !written.is_empty());
        self.charge(&mut report, before, is_stale.then(|| self.findings(policy)), &written);
        if let Some(turn) =
            self.ledger.turns.get(session).filter(|_| report.faulty_checks().next().is_some())
        {
            let digest = self.ledger.digest.wrapping_sub(turn.shift);
            let runs = Runs::read(&self.store);
            report
                .checks
                .iter_mut()
                .for_each(|check| check.already_failing = runs.knew_of(check, digest));
        }
        let traces = Traces { failures: self.ledger.failures.clone(), created };
        Ok(Trial { report, started, disturbed, traces })
    }

    /// Lets other hooks in while the checks run, and books what changes meanwhile to the checks.
    fn run_then_scan(
        &mut self,
        policy: &Policy,
        session: &str,
        options: &RunOptions,
        observer: Observer,
    ) -> Result<(Report, Tally)> {
        let (phase, start) = (self.phase(), self.floor());
        let call = Call::new(session, Actor::Checks, phase.locks_tests());
        self.ledger.calls.push(Call { start, ..call });
        self.release()?;
        let ran = self.gate.run_checks(&self.root, policy, phase, options, observer);
        self.resume()?;
        self.ledger.end_calls(|call| call.actor == Actor::Checks && call.start == start);
        if ran.is_err() {
            self.save()?;
        }
        Ok((ran?, self.sync(Depth::Thorough)?.tally))
    }

    /// Adds the guard's findings. What the checks ran on counts, even if they then undid it.
    fn charge(
        &self,
        report: &mut Report,
        before: Findings,
        after: Option<Findings>,
        written: &Writes,
    ) {
        let Some(after) = after else { return report.add(before) };
        let is_output =
            |path: &RelPath| self.archive.changes.get(path).is_some_and(|change| change.is_output);
        let still_counts = |old: &&Violation| {
            let is_repeated =
                after.violations.iter().any(|new| (new.rule, &new.path) == (old.rule, &old.path));
            let is_excused = old.rule == Rule::Scope && old.path.as_ref().is_some_and(is_output);
            // A ratchet or a move can be judged only once all changes are known.
            let was_written = old.path.as_ref().is_some_and(|path| written.contains_key(path));
            was_written && !is_repeated && !is_excused
        };
        report.violations.extend(before.violations.iter().filter(still_counts).cloned());
        report.add(after);
    }
}
