//! The verifier's verdict, and the tree that it holds for.

use crate::gate::records::inbox::{self, Note};
use crate::gate::records::ledger::Review;
use crate::gate::records::worktree::Worktree;
use crate::gate::tracking::sync::Depth;
use crate::gate::{Result, Visit};
use crate::policy::guard::name_some;
use crate::policy::{Outcome, Policy, Report, Rule, Violation};

impl Visit<'_> {
    pub fn begin_review(&mut self) -> Result<()> {
        self.in_reviewed_projects(|worktree, _| worktree.ledger.changed_in_review = Some([].into()))
    }

    /// Returns the files that changed while the verifier worked, which void its verdict.
    pub fn end_review(&mut self, passed: bool, gaps: &str) -> Result<Option<String>> {
        let mut any_voided_by = None;
        let session = self.id.clone();
        self.in_reviewed_projects(|worktree, policy| {
            if passed && policy.is_some_and(|policy| worktree.awaits_review(&policy)) {
                worktree.ledger.turn(&session).needs_verdict = true;
            }
            let mut changed = worktree.ledger.changed_in_review.take().unwrap_or_default();
            // The verifier runs the checks too, and they may write a report.
            let traces = inbox::preview(&worktree.root, None).filter_map(Note::into_traces);
            for output in traces.flat_map(|traces| traces.created) {
                changed.remove(&output);
            }
            let (voided_by, digest) = (name_some(changed), worktree.ledger.digest);
            any_voided_by = any_voided_by.take().or_else(|| voided_by.clone());
            worktree.ledger.review = Some(Review { passed, gaps: gaps.into(), voided_by, digest });
        })?;
        Ok(any_voided_by)
    }

    /// The project that the agent stands in, and the others in which its turn is open.
    fn in_reviewed_projects(
        &mut self,
        mut act: impl FnMut(&mut Worktree, Option<Policy>),
    ) -> Result<()> {
        self.for_each_project(|worktree, visit| {
            if visit.main_root() == Some(&worktree.root)
                || worktree.ledger.turns.contains_key(&visit.id)
            {
                visit.enter(worktree);
                let policy = worktree.sync(Depth::Thorough)?.policy.ok();
                act(worktree, policy);
            }
            Ok(())
        })
    }
}

impl Worktree<'_> {
    /// Whether there is work that no run of the checks can make green without the verifier.
    pub(super) fn awaits_review(&self, policy: &Policy) -> bool {
        policy.claude.verifier.required && !self.archive.changes.is_empty()
    }

    /// Holds a green turn that lacks a required `PASS`. `digests` are the tree before and after the checks.
    pub(super) fn weigh_review(&self, policy: &Policy, digests: [u128; 2], report: &mut Report) {
        if report.outcome() != Outcome::Green || report.red_phase {
            return;
        }
        let is_required = policy.claude.verifier.required;
        let (objection, next) =
            match self.ledger.review.as_ref().filter(|review| digests.contains(&review.digest)) {
                Some(Review { voided_by: Some(paths), .. }) => (
                    format!(
                        "files changed while the verifier worked, so its verdict is void: {paths}"
                    ),
                    "run it again",
                ),
                Some(Review { passed: false, gaps, .. }) => (
                    format!("the verifier answered FAIL: {gaps}"),
                    "close the gaps and run it again",
                ),
                Some(_) => return report.notices.push("the verifier answered PASS".to_owned()),
                None if is_required => (
                    "no VERDICT: PASS for this tree".to_owned(),
                    "run the verifier subagent and wait for its answer",
                ),
                None => return,
            };
        if is_required {
            let message = format!("{next}; {objection}");
            report.violations.push(Violation { rule: Rule::Verifier, path: None, message });
        } else {
            report.notices.push(objection);
        }
    }
}
