//! Which of a red run's failures the old tree had too.

use super::edits::Mix;
use super::proof::has_timed_out;
use super::{Case, failures};
use crate::policy::{Check, CheckResult, Guard, RelPath, Status};

impl Case<'_> {
    /// What to run on the old tree of the check that failed with `real`: where `select` allows, only
    /// the files of the failing tests.
    pub fn part_for_old_tree(&self, check: &Check, real: &CheckResult) -> Option<Check> {
        if has_timed_out(check, real) || !self.may_run_old_code(check) {
            return None;
        }
        let part = match self.files_of_failing_tests(real) {
            // Tests that are new cannot have failed before.
            Some(files) if files.is_empty() => return None,
            Some(files) => check.narrowed(&files),
            None => None,
        };
        Some(part.unwrap_or_else(|| check.clone()))
    }

    /// The result of `part` on the old tree, if it can be trusted.
    ///
    /// A failure needs no control and no repeat, since it counts only where `real` has the very same.
    pub fn on_old_tree(&self, part: &Check, real: &CheckResult) -> Option<CheckResult> {
        if self.edits.all.is_empty() {
            return Some(real.clone());
        }
        let result = self.run(part, Mix::Old).ok()?;
        let is_sound =
            result.status == Status::Passed || self.loads_own_code(part, Mix::Old, &result);
        is_sound.then_some(result)
    }

    /// Those that the old tree has. `None` if the file of some failure is not known.
    fn files_of_failing_tests(&self, real: &CheckResult) -> Option<Vec<RelPath>> {
        if real.status != Status::Failed || failures::is_cut_off(real) {
            return None;
        }
        let is_test = |file: &RelPath| self.edits.policy.guard(file) == Some(Guard::Test);
        let file = |failure| failures::file_of(failure).map(RelPath::new).filter(is_test);
        let failures = failures::of(real);
        let mut files: Vec<_> = failures.iter().map(file).collect::<Option<_>>()?;
        files.retain(|file| !self.edits.all.iter().any(|it| it.path == *file && it.old.is_none()));
        Some(files)
    }
}
