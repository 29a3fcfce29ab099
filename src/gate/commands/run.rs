//! `verify run`. The guard applies when an agent's work may be in the tree.

use std::path::Path;

use crate::config;
use crate::gate::records::inbox::{self, News, Note};
use crate::gate::records::runs::{Run, Runs, Tree};
use crate::gate::records::worktree::{Access, Worktree};
use crate::gate::tracking::sync::Depth;
use crate::gate::trial::{Observer, Trial};
use crate::gate::{Gate, Result, RunOptions};
use crate::platform::Time;
use crate::policy::{Report, Rule, Violation};

impl Gate {
    /// `agent` is `Some` inside an agent's conversation, with its id if known.
    pub fn run(
        &self,
        root: &Path,
        options: &RunOptions,
        agent: Option<&str>,
        observer: Observer,
    ) -> Result<Report> {
        let mut view = Worktree::open(self, root, Access::ReadOnly)?;
        if !view.ledger.may_hold_agents_work() {
            view.release()?;
            let started =
                view.store.lock("clock").map_or(Time::floor(), |own| Time::exact_floor(&own));
            let report =
                self.run_checks(root, &config::load(root)?, view.phase(), options, observer)?;
            // The state may be out of reach. Only `verify status` misses this.
            let _ = self.record(root, Run::new(&report, started, Tree::Unplaced), &report);
            return Ok(report);
        }

        let policy = view.sync(Depth::Thorough)?.policy?;
        for traces in inbox::preview(root, None).filter_map(Note::into_traces) {
            view.ledger.failures.merge(traces.failures);
            view.mark_outputs(&traces.created);
        }
        let session = agent.unwrap_or_default();
        let Trial { mut report, started, disturbed, traces } =
            view.trial(&policy, session, agent.is_some(), options, observer)?;
        let reservations = view.reservations(Some(&policy)).into_iter().map(|why| {
            let message =
                format!("{why}; only a human can accept that: undo it, or stop and say why");
            Violation { rule: Rule::Protect, path: None, message }
        });
        report.violations.extend(reservations);
        let tree =
            if disturbed.is_empty() { Tree::Digest(view.ledger.digest) } else { Tree::Unknown };
        let run = Run::new(&report, started, tree);
        if agent.is_some() {
            let news = News::Ran { run, report: report.clone().into(), traces };
            let _ = inbox::post(root, agent.filter(|id| !id.is_empty()), news);
        } else {
            let _ = self.record(root, run, &report);
        }
        Ok(report)
    }

    fn record(&self, root: &Path, run: Run, report: &Report) -> Result<()> {
        let mut worktree = Worktree::open(self, root, Access::Write)?;
        if !worktree.ledger.may_hold_agents_work() {
            worktree.ledger.note_test_counts(report);
        }
        let runs = Runs::append(&worktree.store, run, report.clone())?;
        // Whether the tree changed along with the verdict can be told only before the next edit.
        if runs.has_unplaced() && runs.verdict_changed() {
            worktree.sync(Depth::Thorough)?;
        }
        worktree.release()
    }
}
