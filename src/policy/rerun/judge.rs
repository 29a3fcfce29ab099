//! The findings of a green run whose check files changed.

use super::declared::Declared;
use super::edits::{Edit, Mix, Role};
use super::proof::OnOldCode;
use super::scope::{Scope, paths};
use super::{Case, Doubt, Evidence, Findings, Kind, Note, Question, failures};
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

/// Whether the new files still have an old test under its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept,
    Gone,
    /// Its name is made at run time, perhaps from the very value that changed.
    Unknown,
}

impl Case<'_> {
    /// `real` holds the results of a complete green run, and `old_run` those of the old tree.
    pub fn judge(&self, real: &[CheckResult], old_run: Option<&[CheckResult]>) -> Findings {
        let mut questions = self.special_cases();
        let mut on_old_code = Vec::new();
        let (mut mixed_counts, mut tree_counts) = (Vec::new(), Vec::new());
        for check in &self.edits.policy.checks {
            let named = |result: &&CheckResult| result.name == check.name;
            let Some(real) = real.iter().find(named) else { continue };
            let before = old_run.and_then(|results| results.iter().find(named));
            tree_counts.extend(self.count_on_old_tree(check, real, before).zip(real.tests_run));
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
                let run = self.on_old_code(old.part.as_ref().unwrap_or(check), real);
                let ask = |failure| self.question(check, &scope, failure, &run);
                questions.extend(old.failures.iter().map(ask));
                // Tests that are in question prove nothing.
                on_old_code.push(OnOldCode::Unknown);
            }
        }
        questions.extend(self.removed(&mixed_counts, &tree_counts, &questions));
        questions.sort_by_key(|question| question.kind);
        let mut asked = std::collections::BTreeSet::new();
        questions.retain(|it| asked.insert((it.kind, it.path.clone(), it.test.clone())));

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
        let second = self.run(old, mix)?;
        Ok((failures::repeated(&first, &second), first.tests_run.max(second.tests_run)))
    }

    /// Whether the old check files fail for want of any test, as before a project's first.
    fn had_no_tests(&self, result: &CheckResult) -> bool {
        let is_added = |path: &RelPath| {
            self.edits.check_files().any(|edit| edit.path == *path && edit.old.is_none())
        };
        let is_old_test =
            |path: &RelPath| self.edits.policy.guard(path) == Some(Guard::Test) && !is_added(path);
        let had_some = |edit: &Edit| match edit.role {
            Role::InlineTests => !self.edits.declared(edit, edit.old).is_empty(),
            _ => !edit.is_setting() && edit.old.is_some(),
        };
        result.tests_run.is_none_or(|count| count == 0)
            && result.failures.iter().all(|failure| failure.test.is_none())
            && !self.edits.check_files().any(had_some)
            && !self.runner.files().iter().any(is_old_test)
    }

    fn question(
        &self,
        check: &Check,
        scope: &Scope,
        failure: &Failure,
        run: &OnOldCode,
    ) -> Question {
        let files = suspects(&scope.edits, failure);
        let message = match (&failure.test, &failure.file) {
            (None, Some(file)) => format!("{file}: {}", failure.message),
            _ => failure.message.clone(),
        };
        let evidence = Evidence::Failure { check: check.name.clone(), message };
        let kind = kind(failure, self.fate(failure), run);
        Question { test: failure.test.clone(), ..Question::new(kind, paths(files), evidence) }
    }

    fn fate(&self, failure: &Failure) -> Fate {
        let Some(name) = &failure.test else { return Fate::Unknown };
        let is_it = |test: &Declared| test.is_called(name);
        let mut files = self.edits.check_files();
        let Some(file) = files.find(|edit| Some(edit.path.as_str()) == failures::file_of(failure))
        else {
            return Fate::Kept;
        };
        if self.edits.gone_from([file].into_iter()).iter().any(is_it) {
            Fate::Gone
        } else if self.edits.declared(file, file.old).iter().any(is_it) {
            Fate::Kept
        } else {
            Fate::Unknown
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

    /// How many tests the old tree ran. It is run only for tests that no other mix counts.
    fn count_on_old_tree(
        &self,
        check: &Check,
        real: &CheckResult,
        before: Option<&CheckResult>,
    ) -> Option<u64> {
        if let Some(before) = before {
            return before.tests_run;
        }
        let is_needed = real.tests_run.is_some() && self.edits.carried_away().next().is_some();
        (is_needed && self.may_run_old_code(check))
            .then(|| self.run(check, Mix::Old).ok())??
            .tests_run
    }

    /// The question for tests that no longer run, unless `asked` names them all.
    ///
    /// The counts of all checks are added up, since a test may move from one to another.
    fn removed(
        &self,
        mixed: &[(u64, u64)],
        trees: &[(u64, u64)],
        asked: &[Question],
    ) -> Vec<Question> {
        let fewer = |counts: &[(u64, u64)]| {
            let sum = |side: fn(&(u64, u64)) -> u64| counts.iter().map(side).sum::<u64>();
            sum(|count| count.0).saturating_sub(sum(|count| count.1))
        };
        let count = fewer(mixed).max(fewer(trees));
        let named = asked.iter().filter(|it| it.kind == Kind::Removed && it.test.is_some()).count();
        let loses_tests = |edit: &&Edit| !self.edits.gone_from([*edit].into_iter()).is_empty();
        if count > named as u64 {
            let all = || self.edits.all.iter();
            let likeliest_first = [
                paths(all().filter(loses_tests)),
                paths(self.edits.check_files().filter(|edit| self.edits.may_weaken(edit))),
                paths(all().filter(|edit| edit.role != Role::Code)),
                paths(all()),
            ];
            let files = likeliest_first.into_iter().find(|files| !files.is_empty());
            let gone = self.edits.gone_from(all()).into_iter().map(|test| test.name).collect();
            let evidence = Evidence::Fewer { count, gone };
            return Vec::from_iter(
                files.map(|files| Question::new(Kind::Removed, files, evidence)),
            );
        }
        let is_uncounted = |edit: &&Edit| match edit.role {
            Role::Tests => mixed.is_empty(),
            Role::Carried => edit.changes_code && loses_tests(edit),
            _ => false,
        };
        let deleted = self.edits.all.iter().filter(|edit| edit.new.is_none() && trees.is_empty());
        let ask = |edit: &Edit| Question::new(Kind::Removed, paths([edit]), Evidence::FileGone);
        deleted.filter(is_uncounted).map(ask).collect()
    }
}

/// The failing test's own file if that changed, or else what it may rest on.
fn suspects<'a>(edits: &[&'a Edit], failure: &Failure) -> Vec<&'a Edit> {
    let file = failures::file_of(failure);
    let those = |wanted: &dyn Fn(&Edit) -> bool| -> Option<Vec<&'a Edit>> {
        Some(edits.iter().copied().filter(|edit| wanted(edit)).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    };
    those(&|edit| Some(edit.path.as_str()) == file)
        .or_else(|| those(&|edit| !edit.holds_tests()).filter(|_| file.is_some()))
        .unwrap_or_else(|| edits.to_vec())
}

/// What it means that an old test has `failure` on the new code.
fn kind(failure: &Failure, fate: Fate, run: &OnOldCode) -> Kind {
    let OnOldCode::Ran { failures, is_cut_off } = run else { return Kind::OldTestsFail };
    let Some(test) = &failure.test else {
        return if failures.is_empty() { Kind::Loosened } else { Kind::OldTestsFail };
    };
    let is_its_new_version = |other: &Failure| {
        let may_be_renamed = match fate {
            Fate::Kept => false,
            Fate::Gone => true,
            Fate::Unknown => failures::file_of(other) == failures::file_of(failure),
        };
        other.test.as_ref().is_some_and(|name| may_be_renamed || failures::is_same_test(name, test))
    };
    if failures.iter().any(is_its_new_version) {
        Kind::BehaviourChanged
    } else if *is_cut_off || failures.iter().any(|other| other.test.is_none()) {
        Kind::OldTestsFail
    } else if fate == Fate::Gone {
        Kind::Removed
    } else {
        Kind::Loosened
    }
}
