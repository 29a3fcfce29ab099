//! Puts a worktree's unapproved changes before the guard.

use super::failures::Failures;
use super::worktree::Worktree;
use crate::policy::guard::{
    Audience, FailedTest, Findings, Judge, bent_tests, failed_tests, silenced,
};
use crate::policy::{Change, Policy, RelPath, Report};
use crate::tree::shift;

impl Worktree<'_> {
    pub fn with_judge<T>(&self, policy: &Policy, use_it: impl FnOnce(&Judge) -> T) -> T {
        use_it(&Judge {
            policy,
            phase: self.phase(),
            wiring: &self.gate.wiring,
            audience: Audience::Agent,
            contents: &|path, entry| self.vault.read(path, entry),
        })
    }

    pub fn findings(&self, policy: &Policy) -> Findings {
        self.with_judge(policy, |judge| judge.judge(&self.archive.changes))
    }

    fn bent_tests(&self, policy: &Policy) -> Vec<(&FailedTest, &RelPath)> {
        let (failed, changes) = (&self.ledger.failures.tests, &self.archive.changes);
        self.with_judge(policy, |judge| bent_tests(judge, failed, changes))
    }

    /// The failures that were ended in a way that the human has to review.
    pub fn disputed_failures(&self, policy: &Policy) -> Failures {
        let tests = self.bent_tests(policy).into_iter().map(|(test, _)| test.clone()).collect();
        let mut checks = self.ledger.failures.checks.clone();
        checks.retain(|check| check.reservation(&self.archive.changes).is_some());
        Failures { tests, checks }
    }

    /// Notes what failed in a run on the tree as last scanned, and how earlier failures ended.
    pub fn note_run(&mut self, policy: &Policy, report: &Report) {
        let listed: Vec<_> = report.checks.iter().flat_map(|it| it.failures.clone()).collect();
        let tests = failed_tests(&listed, self.phase(), |path| self.archive.version(path));
        let mut failures = std::mem::take(&mut self.ledger.failures);
        failures.note_tests(tests);
        self.with_judge(policy, |judge| {
            let changes = &self.archive.changes;
            let undo = |digest: u128, (path, change): (&RelPath, &Change)| {
                digest.wrapping_add(shift(path, change.current, change.baseline()))
            };
            let code = silenced::edited_test_code(judge, changes).fold(self.ledger.digest, undo);
            let tree = silenced::Tree { judge, changes, code };
            silenced::follow_checks(&mut failures.checks, report, &tree);
        });
        self.ledger.failures = failures;
    }

    /// What only a human can clear, one line each.
    pub fn reservations(&self, policy: Option<&Policy>) -> Vec<String> {
        let lost = self.ledger.lost.iter().map(|cause| {
            format!(
                "verify's state was lost ({cause}), so the guard cannot tell what the agent changed"
            )
        });
        let bent = policy.into_iter().flat_map(|policy| self.bent_tests(policy));
        let bent = bent.map(|(test, path)| {
            let is_gone = self.archive.version(path).is_none();
            let what = if is_gone { "taken out of" } else { "changed in" };
            format!("{} failed, and then it was {what} {path}", test.name)
        });
        let mut doubts: Vec<_> = bent.collect();
        // Both rules see the plainest case, and the test's name says more.
        if doubts.is_empty() {
            let checks = self.ledger.failures.checks.iter();
            doubts.extend(checks.filter_map(|check| check.reservation(&self.archive.changes)));
        }
        lost.chain(doubts).collect()
    }
}
