//! The question for an old test that fails on the new code.

use std::collections::{BTreeMap, BTreeSet};

use super::declared::Declared;
use super::edits::{Edit, Role};
use super::proof::OnOldCode;
use super::scope::{Scope, paths};
use super::{Case, Evidence, Kind, Question, failures};
use crate::policy::{Check, Failure, FailureKind};

/// What became of an old test in the new files.
enum Fate {
    /// It is where it was.
    Kept,
    /// Another file declares it now, which is a part of its name to most runners.
    Moved(Declared),
    Gone,
    /// Its name is made at run time, perhaps from the very value that changed.
    Generated,
    /// Nothing ties it to a new version that could run on the old code.
    Unknown,
}

impl Case<'_> {
    pub(super) fn question(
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
        let evidence = Evidence::Failure { check: check.name.clone(), message, more_cases: 0 };
        let kind = self.kind(failure, &self.fate(failure, &files), run);
        Question { test: failure.test.clone(), ..Question::new(kind, paths(files), evidence) }
    }

    /// What it means that an old test has `failure` on the new code.
    fn kind(&self, failure: &Failure, fate: &Fate, run: &OnOldCode) -> Kind {
        let OnOldCode::Ran { failures, is_cut_off } = run else { return Kind::OldTestsFail };
        let is_its_new_version = |other: &Failure| {
            let (Some(test), Some(name)) = (&failure.test, &other.test) else { return false };
            failures::stem(name) == failures::stem(test)
                || match fate {
                    Fate::Kept | Fate::Unknown => false,
                    Fate::Moved(declared) => declared.is_called(name),
                    Fate::Gone => true,
                    Fate::Generated => failures::file_of(other) == failures::file_of(failure),
                }
        };
        let may_hide_it = |other: &Failure| failure.test.is_none() || self.fails_to_load(other);
        if failures.iter().any(is_its_new_version) {
            Kind::BehaviourChanged
        } else if *is_cut_off || matches!(fate, Fate::Unknown) || failures.iter().any(may_hide_it) {
            Kind::OldTestsFail
        } else if matches!(fate, Fate::Gone) {
            Kind::Removed
        } else {
            Kind::Loosened
        }
    }

    /// Some runners name a file that does not load as they name a test, which it does not declare.
    fn fails_to_load(&self, failure: &Failure) -> bool {
        let Some(name) = &failure.test else { return true };
        let lacks_it = |edit: &Edit| {
            Some(edit.path.as_str()) == failures::file_of(failure)
                && !self.edits.declared(edit, edit.new).iter().any(|test| test.is_called(name))
        };
        failure.kind == FailureKind::Error && self.edits.check_files().any(lacks_it)
    }

    fn fate(&self, failure: &Failure, suspects: &[&Edit]) -> Fate {
        // The old code has no module to put these tests in.
        if suspects.iter().any(|edit| edit.role == Role::InlineTests && edit.old.is_none()) {
            return Fate::Unknown;
        }
        let all = self.edits.check_files().filter(|edit| edit.holds_tests());
        let is_its_file = |edit: &&Edit| Some(edit.path.as_str()) == failures::file_of(failure);
        let own_file = all.clone().find(is_its_file);
        let Some(name) = &failure.test else {
            let is_deleted = own_file.is_some_and(|edit| edit.new.is_none());
            return if is_deleted { Fate::Gone } else { Fate::Kept };
        };
        let is_it = |test: &Declared| test.is_called(name);
        let find = |edit, version| self.edits.declared(edit, version).into_iter().find(is_it);
        // Some runners give only the place of the error, which may lie in the code.
        let may_hold_it =
            |edit: &&Edit| is_its_file(edit) || (own_file.is_none() && failure.test_file.is_none());
        let files = all.clone().filter(may_hold_it);
        match files.clone().find_map(|edit| Some((edit, find(edit, edit.old)?))) {
            Some((file, _)) if find(file, file.new).is_some() => Fate::Kept,
            Some((_, test)) if all.clone().any(|it| find(it, it.new).is_some()) => {
                Fate::Moved(test)
            }
            Some(_) => Fate::Gone,
            None if all.clone().all(|it| it.new.is_none()) && own_file.is_some() => Fate::Gone,
            None if files.clone().any(|edit| edit.new.is_none()) => Fate::Unknown,
            None if own_file.is_some() => Fate::Generated,
            None => Fate::Kept,
        }
    }
}

/// Leaves one question for each test, however many of its cases and checks raise it.
pub(super) fn merge_cases(mut questions: Vec<Question>) -> Vec<Question> {
    questions.sort_by_key(|question| question.kind);
    let (mut merged, mut places, mut seen) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
    for question in questions {
        let Question { kind, path, test, .. } = question.clone();
        let stem = test.as_deref().map(|name| failures::stem(name).to_owned());
        let place = *places.entry((kind, path, stem)).or_insert(merged.len());
        let is_new_case = seen.insert((place, test));
        match merged.get_mut(place) {
            None => merged.push(question),
            Some(Question { evidence: Evidence::Failure { more_cases, .. }, .. }) => {
                *more_cases += usize::from(is_new_case);
            }
            Some(_) => {}
        }
    }
    merged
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
