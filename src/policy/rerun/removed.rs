//! Tests that no longer run, as counts show.

use super::edits::{Edit, Edits, Mix, Role};
use super::scope::paths;
use super::{Case, Evidence, Kind, Question};
use crate::policy::{Check, CheckResult};

/// What earlier runs in the working tree gave.
#[derive(Debug, Clone, Copy, Default)]
pub struct Earlier<'a> {
    /// A complete run of the old tree.
    pub old_tree: Option<&'a [CheckResult]>,
    /// The last green run and those since, of whatever tree.
    pub recent: &'a [&'a CheckResult],
}

impl<'a> Earlier<'a> {
    pub(super) fn on_old_tree(&self, check: &str) -> Option<&'a CheckResult> {
        self.old_tree?.iter().find(|result| result.name == check)
    }

    /// Whether `real` ran fewer tests than a recent run, and only a rerun can tell since when.
    pub fn has_unexplained_fall(&self, real: &CheckResult) -> bool {
        let has_more = |it: &&CheckResult| it.name == real.name && it.tests_run > real.tests_run;
        real.tests_run.is_some()
            && self.on_old_tree(&real.name).is_none()
            && self.recent.iter().any(has_more)
    }
}

impl Edits<'_> {
    /// A question if the changed files declare fewer tests than they did. It needs no run.
    pub fn fewer_declared(&self) -> Option<Question> {
        let files = self.all.iter().filter(|edit| edit.holds_tests());
        let count = |edit: &Edit, version| self.declared(edit, version).len() as u64;
        let before: u64 = files.clone().map(|edit| count(edit, edit.old)).sum();
        let now: u64 = files.clone().map(|edit| count(edit, edit.new)).sum();
        let losers = paths(files.filter(|edit| count(edit, edit.new) < count(edit, edit.old)));
        let gone = self.gone_from(self.all.iter()).into_iter().map(|test| test.name).collect();
        let evidence = Evidence::Fewer { count: before.saturating_sub(now), gone };
        (now < before).then(|| Question::new(Kind::Removed, losers, evidence))
    }
}

impl Case<'_> {
    /// How many tests `check` ran before the change.
    ///
    /// It runs only if tests may be lost that no other mix counts: a file moved, or the count fell.
    pub(super) fn count_before(
        &self,
        check: &Check,
        real: &CheckResult,
        earlier: Earlier,
    ) -> Option<u64> {
        if let Some(known) = earlier.on_old_tree(&check.name) {
            return known.tests_run;
        }
        real.tests_run?;
        let has_moved = self.edits.carried_away().next().is_some();
        let has_fallen = self.changes_loaded_code() && earlier.has_unexplained_fall(real);
        let mix = if self.may_run_old_code(check) && (has_moved || has_fallen) {
            Mix::Old
        } else if has_moved {
            Mix::Unmoved
        } else {
            return None;
        };
        self.run(check, mix).ok()?.tests_run
    }

    /// The question for tests that no longer run, unless `asked` names them all.
    ///
    /// The counts of all checks are added up, since a test may move from one to another.
    pub(super) fn removed(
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
            // A runner may take each file of data for a test.
            Role::Helper => {
                mixed.is_empty() && asked.iter().all(|it| !it.files.contains(&edit.path))
            }
            Role::Carried => edit.changes_code && loses_tests(edit),
            _ => false,
        };
        let deleted = self.edits.all.iter().filter(|edit| edit.new.is_none() && trees.is_empty());
        let ask = |edit: &Edit| Question::new(Kind::Removed, paths([edit]), Evidence::FileGone);
        deleted.filter(is_uncounted).map(ask).collect()
    }
}
