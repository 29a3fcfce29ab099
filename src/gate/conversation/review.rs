//! The verifier's verdict, and the tree that it holds for.

use std::path::Path;

use crate::gate::records::ledger::Review;
use crate::gate::records::worktree::Worktree;
use crate::gate::tracking::sync::Depth;
use crate::gate::{Result, Visit};
use crate::policy::guard::name_some;
use crate::policy::{Outcome, Policy, Report, Rule, Violation};

impl Visit<'_> {
    pub fn begin_review(&mut self) -> Result<()> {
        self.in_reviewed_project(|worktree| worktree.ledger.changed_in_review = Some([].into()))
            .map(drop)
    }

    pub fn end_review(&mut self, passed: bool, gaps: String) -> Result<Option<Review>> {
        self.in_reviewed_project(|worktree| {
            let ledger = &mut worktree.ledger;
            let voided_by = name_some(ledger.changed_in_review.take().unwrap_or_default());
            ledger.review.insert(Review { passed, gaps, voided_by, digest: ledger.digest }).clone()
        })
    }

    fn in_reviewed_project<T>(
        &mut self,
        act: impl FnOnce(&mut Worktree) -> T,
    ) -> Result<Option<T>> {
        let Some(root) = self.main_root().map(Path::to_owned) else { return Ok(None) };
        let mut worktree = self.open(&root)?;
        self.enter(&mut worktree);
        worktree.sync(Depth::Thorough)?;
        let result = act(&mut worktree);
        self.close(&mut worktree)?;
        Ok(Some(result))
    }
}

impl Worktree<'_> {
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
