//! The question for an old test that fails on the new code.

use super::declared::Declared;
use super::edits::Edit;
use super::proof::OnOldCode;
use super::scope::{Scope, paths};
use super::{Case, Evidence, Kind, Question, failures};
use crate::policy::{Check, Failure};

/// Whether the new files still have an old test under its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept,
    Gone,
    /// Its name is made at run time, perhaps from the very value that changed.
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
