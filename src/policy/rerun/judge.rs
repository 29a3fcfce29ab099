//! The findings of a green run whose check files changed.

use super::edits::{Edit, Mix, Role};
use super::proof::OnOldCode;
use super::question::merge_cases;
use super::scope::Scope;
use super::{Case, Doubt, Earlier, Evidence, Findings, Kind, Note, Question, failures};
use crate::policy::{Check, CheckResult, Failure, Guard, RelPath, Status};

/// What the old check files did on the new code.
#[derive(Default)]
struct OldChecks {
    /// Those that repeat.
    failures: Vec<Failure>,
    /// How many tests ran with the old files, and how many with the new.
    counts: Option<(u64, u64)>,
    /// The part of the check that ran, on the new files.
    part: Option<Check>,
}

impl Case<'_> {
    /// `real` holds the results of a complete run in which nothing new fails.
    pub fn judge(&self, real: &[CheckResult], earlier: Earlier) -> Findings {
        let mut questions = self.special_cases();
        let mut on_old_code = Vec::new();
        let (mut mixed_counts, mut tree_counts) = (Vec::new(), Vec::new());
        for check in &self.edits.policy.checks {
            let Some(real) = real.iter().find(|it| it.name == check.name) else { continue };
            let before = earlier.on_old_tree(&check.name);
            tree_counts.extend(self.count_before(check, real, earlier).zip(real.tests_run));
            let Some(scope) = self.edits.scope(check) else { continue };
            let old = match self.old_checks(check, &scope, real, before) {
                Ok(old) => old,
                Err(doubt) => {
                    questions.extend(self.could_not_tell(check, &scope, &doubt));
                    on_old_code.push(OnOldCode::Unknown);
                    continue;
                }
            };
            mixed_counts.extend(old.counts);
            if old.failures.is_empty() {
                on_old_code.extend(self.prove(check, real));
            } else {
                let old_part =
                    old.part.as_ref().and(scope.narrowed.as_ref()).and_then(|it| it.old.as_ref());
                let run = self.on_old_code(
                    old.part.as_ref().unwrap_or(check),
                    Some(old_part.unwrap_or(check)),
                    real,
                );
                let ask = |failure| self.question(check, &scope, failure, &run);
                questions.extend(old.failures.iter().map(ask));
                // Tests that are in question prove nothing.
                on_old_code.push(OnOldCode::Unknown);
            }
        }
        questions.extend(self.removed(&mixed_counts, &tree_counts, &questions));
        let questions = merge_cases(questions);

        let is_asked_about = |edit: &Edit| questions.iter().any(|it| it.files.contains(&edit.path));
        let settings = self.edits.check_files().filter_map(|edit| match &edit.role {
            Role::Setting(keys) if !is_asked_about(edit) => {
                Some(Note::ChangedSetting { path: edit.path.clone(), keys: keys.clone() })
            }
            _ => None,
        });
        let proof = (!on_old_code.is_empty()).then(|| self.proof(&on_old_code)).flatten();
        Findings { notes: settings.chain(proof).collect(), questions }
    }

    /// Runs the old check files on the new code. A part that fails alone gives way to the whole.
    fn old_checks(
        &self,
        check: &Check,
        scope: &Scope,
        real: &CheckResult,
        before: Option<&CheckResult>,
    ) -> Result<OldChecks, Doubt> {
        if let Some(narrowed) = &scope.narrowed {
            let Some(old) = &narrowed.old else { return Ok(OldChecks::default()) };
            let part = || {
                let (failures, old_count) = self.failures_with(old, &narrowed.new, scope.mix)?;
                // A pass of the whole old tree gives the same difference, at no cost.
                let is_counted = before.is_some_and(|it| it.status == Status::Passed);
                let new_count = match old_count {
                    Some(_) if !is_counted => self.control(&narrowed.new)?.tests_run,
                    _ => None,
                };
                let counts = old_count.zip(new_count);
                Ok(OldChecks { failures, counts, part: Some(narrowed.new.clone()) })
            };
            match part() {
                Err(Doubt::FailsInTheCopy(_) | Doubt::CouldNotRun(_)) => {}
                result => return result,
            }
        }
        let (failures, old_count) = self.failures_with(check, check, scope.mix)?;
        Ok(OldChecks { failures, counts: old_count.zip(real.tests_run), part: None })
    }

    /// The failures of `old` on `mix` that count, and how many tests ran. `new` is its control.
    fn failures_with(
        &self,
        old: &Check,
        new: &Check,
        mix: Mix,
    ) -> Result<(Vec<Failure>, Option<u64>), Doubt> {
        let first = self.run(old, mix)?;
        if first.status == Status::Passed {
            return Ok((Vec::new(), first.tests_run));
        }
        self.control(new)?;
        let found = failures::of(&first);
        if mix == Mix::OldChecks && (failures::is_low_coverage(&found) || self.had_no_tests(&first))
        {
            let has_settings = self.edits.check_files().any(Edit::is_setting);
            let of_settings = has_settings.then(|| self.failures_with(new, new, Mix::OldSettings));
            return Ok((of_settings.transpose()?.unwrap_or_default().0, first.tests_run));
        }
        let (failures, last) = self.repeat(old, mix, &first)?;
        Ok((failures, first.tests_run.max(last.tests_run)))
    }

    /// Whether the old check files fail for want of any test, as before a project's first.
    fn had_no_tests(&self, result: &CheckResult) -> bool {
        let is_added = |path: &RelPath| {
            self.edits.check_files().any(|edit| edit.path == *path && edit.old.is_none())
        };
        let is_old_test =
            |path: &RelPath| self.edits.policy.guard(path) == Some(Guard::Test) && !is_added(path);
        let only_adds = |edit: &Edit| edit.old.is_none() || edit.is_setting();
        match result.tests_run {
            Some(0) => result
                .failures
                .iter()
                .all(|it| it.test.is_none() && failures::file_of(it).is_none()),
            Some(_) => false,
            None => {
                self.edits.check_files().all(only_adds)
                    && self.edits.check_files().any(Edit::holds_tests)
                    && !self.runner.files().iter().any(is_old_test)
            }
        }
    }

    fn could_not_tell(&self, check: &Check, scope: &Scope, doubt: &Doubt) -> Vec<Question> {
        let is_gone = |edit: &Edit| edit.role == Role::Tests && edit.new.is_none();
        let unsure = scope.edits.iter().filter(|edit| self.edits.may_weaken(edit));
        let ask = |edit: &&Edit| {
            let kind = if is_gone(edit) { Kind::Removed } else { Kind::CouldNotTell };
            let evidence = Evidence::Doubt { check: check.name.clone(), doubt: doubt.clone() };
            Question::new(kind, vec![edit.path.clone()], evidence)
        };
        unsure.map(ask).collect()
    }
}
