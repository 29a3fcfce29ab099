//! Reruns the checks on mixes of old and new files, in a private copy of the project.
//!
//! `policy::rerun` decides what to run. `runs` runs it in the `copy`, which `mirror` keeps in step
//! with the tree and its `dependencies`.

mod copy;
mod dependencies;
mod memory;
mod mirror;
mod relocate;
mod runs;

use std::collections::BTreeMap;

use crate::engine::{Interrupted, Request};
use crate::policy::rerun::{Case, Doubt, Earlier, Edits, Evidence, Findings, Question};
use crate::policy::{CheckResult, Contents, Entry, Policy, RelPath, Report, Status, Version};
use memory::Memory;
use runs::Runs;

/// The folder in a worktree's store that holds all of its reruns.
const FOLDER: &str = "rerun";

pub struct Reruns<'a> {
    /// As for the real run.
    pub request: Request<'a>,
    pub policy: &'a Policy,
    pub in_ci: bool,
    /// The new tree, with its loose ignored files. Called only if a copy is needed.
    pub files: &'a dyn Fn() -> Vec<(RelPath, Entry)>,
    /// Whether a file is such a loose one. The copy holds it only while it runs.
    pub is_ignored: &'a dyn Fn(&RelPath) -> bool,
    /// The old and the new version of each unapproved change.
    pub changes: &'a BTreeMap<RelPath, (Version, Version)>,
    pub contents: Contents<'a>,
    /// Digests of the old and the new tree.
    pub trees: (u128, u128),
}

impl Reruns<'_> {
    /// The findings after a complete run in which nothing new fails. Unless reruns are due, it
    /// runs nothing.
    pub fn judge(&self, real: &Report, earlier: Earlier) -> Result<Findings, Interrupted> {
        let edits = self.edits();
        let judge = |case: &Case| case.judge(&real.checks, earlier);
        if !edits.concern_checks() && !has_fewer_tests(real, earlier) {
            return self.with_case(&edits, &real.checks, judge);
        }
        let memory = Memory::of(self, "findings");
        let key = memory.key(&(self.trees, self.changes));
        // A person who runs again may have removed the cause, and has the time.
        let still_holds =
            |findings: &Findings| self.request.deadline.is_some() || doubts(findings).count() == 0;
        if let Some(findings) = memory.get(key).filter(still_holds) {
            return Ok(findings);
        }
        let findings = self.with_case(&edits, &real.checks, judge)?;
        if !doubts(&findings).any(|doubt| matches!(doubt, Doubt::NoCopy(_))) {
            memory.put(key, &findings);
        }
        Ok(findings)
    }

    /// The results of the failed checks on the old tree, for those where that can be told soundly.
    ///
    /// A result may be of the failing tests' files alone. Unless `may_run`, only earlier ones count.
    pub fn on_old_tree(
        &self,
        real: &Report,
        may_run: bool,
    ) -> Result<Vec<CheckResult>, Interrupted> {
        let memory = Memory::of(self, "old-tree");
        let on_old_tree = |case: &Case, real: &CheckResult| {
            let check = self.policy.checks.iter().find(|check| check.name == real.name)?;
            let part = case.part_for_old_tree(check, real)?;
            let key = memory.key(&(self.trees.0, &part.name, &part.command));
            memory.get(key).or_else(|| {
                let result = may_run.then(|| case.on_old_tree(&part, real))??;
                memory.put(key, &result);
                Some(result)
            })
        };
        let failed = real.checks.iter().filter(|check| check.status == Status::Failed);
        self.with_case(&self.edits(), &[], |case| {
            failed.filter_map(|it| on_old_tree(case, it)).collect()
        })
    }

    /// Whether any check file changed, or fewer tests ran than lately.
    pub fn are_due(&self, real: &Report, earlier: Earlier) -> bool {
        has_fewer_tests(real, earlier) || self.edits().concern_checks()
    }

    /// The question for the red phase, in which nothing is rerun.
    pub fn fewer_declared(&self) -> Option<Question> {
        self.edits().fewer_declared()
    }

    /// Whether the copy can be written, which an agent's sandbox may forbid.
    pub fn can_write(&self) -> bool {
        let store = self.request.store.child(FOLDER);
        store.create().and_then(|()| tempfile::tempfile_in(store.folder())).is_ok()
    }

    /// For each test check, a line on whether it passes in a copy that loads its own code.
    pub fn probe(&self) -> Vec<Result<String, String>> {
        let edits = self.edits();
        let probe = |case: &Case, check: &crate::policy::Check| {
            let name = &check.name;
            match case.probe(check) {
                Ok(Some(true)) => Ok(format!("{name} reruns in a copy, which loads its own code")),
                Ok(None) => Ok(format!("{name} reruns in a copy, but never on old code")),
                Err(Doubt::NeverRerun) => Ok(format!("{name} is never rerun, as the policy says")),
                Ok(Some(false)) => Err(format!(
                    "{name} passes in a copy whose code is broken, so it tells nothing of old \
                     code; keep its environment in the project, as in .venv"
                )),
                Err(doubt) => Err(format!("{name} cannot be rerun: {doubt}")),
            }
        };
        let checks = self.policy.checks.iter();
        let checks = checks.filter(|check| check.modes.full && edits.judges_tests(check));
        self.with_case(&edits, &[], |case| checks.map(|check| probe(case, check)).collect())
            .unwrap_or_else(|interrupted| vec![Err(interrupted.to_string())])
    }

    fn edits(&self) -> Edits<'_> {
        Edits::new(self.policy, self.changes, self.contents)
    }

    fn with_case<T>(
        &self,
        edits: &Edits,
        excused: &[CheckResult],
        work: impl FnOnce(&Case) -> T,
    ) -> Result<T, Interrupted> {
        let runs = Runs::new(self, excused);
        let done = work(&Case::new(edits, &runs, self.in_ci));
        runs.interruption().map_or(Ok(done), Err)
    }
}

fn has_fewer_tests(real: &Report, earlier: Earlier) -> bool {
    real.checks.iter().any(|check| earlier.has_unexplained_fall(check))
}

fn doubts(findings: &Findings) -> impl Iterator<Item = &Doubt> {
    findings.questions.iter().filter_map(|question| match &question.evidence {
        Evidence::Doubt { doubt, .. } => Some(doubt),
        _ => None,
    })
}
