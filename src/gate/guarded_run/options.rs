//! How the checks are to run, with or without the guard.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Instant;

use crate::engine::{self, ENVIRONMENT, Event, Plan, Request, Selection};
use crate::gate::Result;
use crate::gate::store::{Origin, Run, Standing, Tree, TurnLog};
use crate::platform::Time;
use crate::policy::{Mode, Phase, Policy, Report};
use crate::state::Store;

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
    /// Git runs this before the human's commit, which approves what they were told of.
    pub is_before_commit: bool,
    pub deadline: Option<Instant>,
}

impl RunOptions {
    pub(in crate::gate) fn request<'a>(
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
    pub(in crate::gate) fn run_checks(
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
    pub(in crate::gate) fn begin_run(&self, origin: Origin, started: Time, log: &TurnLog) -> Run {
        Run {
            started,
            finished: started,
            origin,
            tree: Tree::Unmatched,
            policy: None,
            environment: *ENVIRONMENT,
            no_container: self.no_container,
            calls: log.calls,
            environment_changes: log.environment_changes,
            has_reruns: true,
            standing: Standing::Partly,
            report: Report::new(Mode::Partial, Vec::new()),
        }
    }
}
