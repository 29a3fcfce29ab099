//! Which checks a change to check files concerns, and how much of each must run.

use super::edits::{Edit, Edits, Mix, Role};
use crate::policy::{Check, CheckKind, RelPath};

/// What to run of one check.
pub(super) struct Scope<'a> {
    /// The changed check files that bear on it.
    pub edits: Vec<&'a Edit>,
    /// The mix that has its old files.
    pub mix: Mix,
    /// `None` runs the whole check.
    pub narrowed: Option<Narrowed>,
}

pub(super) struct Narrowed {
    /// The check on the old versions of the files. `None` if all of them are new.
    pub old: Option<Check>,
    pub new: Check,
}

impl Edits<'_> {
    /// `None` if no changed file bears on `check`.
    pub(super) fn scope(&self, check: &Check) -> Option<Scope<'_>> {
        let all = || self.check_files();
        let (edits, mix): (Vec<_>, _) = if !self.judges_tests(check) {
            (all().filter(|edit| edit.is_setting()).collect(), Mix::OldSettings)
        } else if check.select.is_some() && all().all(|edit| self.runs_alone(edit)) {
            let edits: Vec<_> = all().filter(|edit| selects(check, &edit.path)).collect();
            let narrowed = narrow(check, &edits);
            return (!edits.is_empty()).then_some(Scope { edits, mix: Mix::OldChecks, narrowed });
        } else {
            (all().collect(), Mix::OldChecks)
        };
        (!edits.is_empty()).then_some(Scope { edits, mix, narrowed: None })
    }

    /// In a policy with no test check, any check may be what runs the tests.
    pub fn judges_tests(&self, check: &Check) -> bool {
        let is_test = |check: &Check| check.kind == CheckKind::Test;
        is_test(check) || !self.policy.checks.iter().any(is_test)
    }

    fn runs_alone(&self, edit: &Edit) -> bool {
        matches!(edit.role, Role::Tests | Role::InlineTests)
            && self.policy.checks.iter().any(|check| selects(check, &edit.path))
    }
}

pub(super) fn selects(check: &Check, path: &RelPath) -> bool {
    check.select.as_ref().is_some_and(|select| select.files.covers(path))
}

/// Only the whole check shows whether the tests of a deleted file run under another name.
fn narrow(check: &Check, edits: &[&Edit]) -> Option<Narrowed> {
    if edits.iter().any(|edit| edit.new.is_none()) {
        return None;
    }
    let old = paths(edits.iter().copied().filter(|edit| edit.old.is_some()));
    let new = check.narrowed(&paths(edits.iter().copied()))?;
    Some(Narrowed { old: check.narrowed(&old), new })
}

pub(super) fn paths<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Vec<RelPath> {
    edits.into_iter().map(|edit| edit.path.clone()).collect()
}
