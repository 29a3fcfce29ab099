//! Puts a worktree's unapproved changes before the guard.

use super::worktree::Worktree;
use crate::policy::guard::{Audience, FailedTest, Findings, Judge, bent_tests};
use crate::policy::{Policy, RelPath};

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

    pub fn bent_tests(&self, policy: &Policy) -> Vec<(&FailedTest, &RelPath)> {
        let (failed, changes) = (&self.ledger.failed_tests, &self.archive.changes);
        self.with_judge(policy, |judge| bent_tests(judge, failed, changes))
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
        lost.chain(bent).collect()
    }
}
