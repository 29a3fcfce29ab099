//! Whether the new or changed tests fail without the change to the code.

use std::collections::HashSet;
use std::time::Duration;

use super::declared::Declared;
use super::edits::{Edit, Mix, Role};
use super::scope::{paths, selects};
use super::{Case, Note, failures};
use crate::policy::{Check, CheckResult, Failure, Status};

/// A check that `select` cannot narrow runs on the old code only if it takes less than this.
const QUICK: Duration = Duration::from_secs(10);

/// What a check did with the new tests on the old code.
#[derive(Debug, Clone)]
pub(super) enum OnOldCode {
    Unknown,
    /// The failures that repeat. With none, the copy is shown to have loaded the old code.
    Ran {
        failures: Vec<Failure>,
        is_cut_off: bool,
    },
}

impl Case<'_> {
    /// `real` is the real run's result for the check that `check` may be a part of.
    ///
    /// `old` is its old version, if that fails. It can show that the copy loads its own code where
    /// the new one has been made to notice nothing.
    pub(super) fn on_old_code(
        &self,
        check: &Check,
        old: Option<&Check>,
        real: &CheckResult,
    ) -> OnOldCode {
        if !self.changes_loaded_code() {
            return OnOldCode::Ran { failures: Vec::new(), is_cut_off: false };
        }
        // The old code's fault may be a loop with no end.
        let patience = Duration::from_secs(60) + Duration::from_millis(real.duration_ms) * 10;
        let limited = Check { timeout: check.timeout.min(patience), ..check.clone() };
        let run = || {
            let mut last = self.run(&limited, Mix::OldCode).ok()?;
            let mut failures = Vec::new();
            if last.status == Status::Failed {
                if has_timed_out(&limited, &last) {
                    return None;
                }
                (failures, last) = self.repeat(&limited, Mix::OldCode, &last).ok()?;
            }
            if failures::is_low_coverage(&failures) {
                failures.clear();
            }
            // A leak would run the new code, on which these tests pass.
            let is_sound = if failures.is_empty() {
                let shows_it = |old| {
                    self.run(old, Mix::Old).is_ok_and(|it| self.loads_own_code(old, Mix::Old, &it))
                };
                // A linter loads nothing: it reads the folder in which it runs.
                !self.edits.judges_tests(check)
                    || self.loads_own_code(&limited, Mix::OldCode, &last)
                    || old.is_some_and(shows_it)
            } else {
                self.control(check).is_ok()
            };
            is_sound.then(|| OnOldCode::Ran { failures, is_cut_off: failures::is_cut_off(&last) })
        };
        self.may_run_old_code(check).then(run).flatten().unwrap_or(OnOldCode::Unknown)
    }

    /// Runs the new or changed tests of `check` on the old code, if it has any and that is cheap.
    pub(super) fn prove(&self, check: &Check, real: &CheckResult) -> Option<OnOldCode> {
        let checks = &self.edits.policy.checks;
        let is_another_checks = |edit: &Edit| {
            check.select.is_some()
                && !selects(check, &edit.path)
                && checks.iter().any(|other| selects(other, &edit.path))
        };
        let files = paths(self.files_with_new_tests().filter(|edit| !is_another_checks(edit)));
        let is_quick = !real.cached && Duration::from_millis(real.duration_ms) < QUICK;
        if files.is_empty() || !self.changes_loaded_code() || !self.edits.judges_tests(check) {
            return None;
        }
        let part = check.narrowed(&files).or_else(|| is_quick.then(|| check.clone()));
        Some(part.map_or(OnOldCode::Unknown, |part| self.on_old_code(&part, None, real)))
    }

    /// The note for what each test check did on the old code.
    pub(super) fn proof(&self, runs: &[OnOldCode]) -> Option<Note> {
        let files = self.edits.all.iter().filter(|edit| edit.holds_tests());
        let old: HashSet<_> = files.flat_map(|edit| self.edits.declared(edit, edit.old)).collect();
        let mut changed: Vec<(&Edit, Declared)> = Vec::new();
        let mut unchanged = Vec::new();
        let mut names = Vec::new();
        for edit in self.files_with_new_tests() {
            let declared = self.edits.declared(edit, edit.new);
            names.extend(declared.is_empty().then(|| edit.path.to_string()));
            let (same, others): (Vec<_>, Vec<_>) =
                declared.into_iter().partition(|test| old.contains(test));
            unchanged.extend(same);
            names.extend(others.iter().map(|test| test.name.clone()));
            changed.extend(others.into_iter().map(|test| (edit, test)));
        }
        let tests_behind = |failure: &Failure| {
            let Some(name) = &failure.test else {
                // A file that does not load fails with all its tests.
                let file = failures::file_of(failure);
                return changed
                    .iter()
                    .filter(|(edit, _)| Some(edit.path.as_str()) == file)
                    .count()
                    .max(1);
            };
            let lies_elsewhere = failure.test_file.as_ref().is_some_and(|file| {
                self.files_with_new_tests().all(|edit| edit.path.as_str() != file)
            });
            let is_old = !changed.is_empty() && unchanged.iter().any(|test| test.is_called(name));
            let is_changed = changed.iter().any(|(_, test)| test.is_called(name));
            usize::from(is_changed || !(lies_elsewhere || is_old))
        };
        let mut count = 0;
        let mut is_complete = !runs.is_empty();
        for run in runs {
            is_complete &= matches!(run, OnOldCode::Ran { is_cut_off: false, .. });
            if let OnOldCode::Ran { failures, .. } = run {
                // A compiler has many errors for one file.
                let mut failures = failures.clone();
                failures.sort_by_key(|failure| (failure.test.clone(), failure.file.clone()));
                failures.dedup_by_key(|failure| (failure.test.clone(), failure.file.clone()));
                count += failures.iter().map(tests_behind).sum::<usize>();
            }
        }
        if count > 0 {
            return Some(Note::FailWithoutChange { count });
        }
        (is_complete && !names.is_empty()).then_some(Note::PassWithoutChange { tests: names })
    }

    fn files_with_new_tests(&self) -> impl Iterator<Item = &Edit> {
        let files = self.edits.check_files().filter(|edit| edit.new.is_some());
        files.filter(|edit| matches!(edit.role, Role::Tests | Role::InlineTests))
    }
}

pub(super) fn has_timed_out(check: &Check, result: &CheckResult) -> bool {
    Duration::from_millis(result.duration_ms) >= check.timeout
}
