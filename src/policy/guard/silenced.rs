//! A test check fails and then passes, though it is not the code that was mended.
//!
//! This needs no test's name, so it also sees a helper that disarms assertions, or a setting that
//! leaves a test out.

use serde::{Deserialize, Serialize};

use super::Judge;
use super::test_source::Source;
use crate::policy::{Change, Changes, CheckResult, Guard, Mode, RelPath, Report, Status, Version};

/// Other files among the tests are data, such as snapshots, which honest work rewrites after a failure.
const CODE_ENDINGS: [&str; 22] = [
    "bash", "bats", "c", "cjs", "cpp", "cs", "cts", "exs", "go", "java", "js", "jsx", "kt", "mjs",
    "mts", "php", "py", "rb", "rs", "sh", "ts", "tsx",
];

/// A test check that failed in this turn, on the approved tests.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailedCheck {
    name: String,
    is_fast: bool,
    /// How many tests it is sure to have.
    tests: Option<u64>,
    /// The digest of the tree, but for the agent's changes to test code.
    code: u128,
    doubt: Option<Doubt>,
}

/// Why its last pass does not count.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
enum Doubt {
    FewerTests { before: u64, now: u64 },
    OnlyTestsChanged(Vec<RelPath>),
}

impl FailedCheck {
    pub fn is_same_check(&self, other: &Self) -> bool {
        (&self.name, self.is_fast) == (&other.name, other.is_fast)
    }

    /// What the human has to review, if anything.
    pub fn reservation(&self, changes: &Changes) -> Option<String> {
        let how = match self.doubt.as_ref()? {
            Doubt::FewerTests { before, now } => {
                format!("as its count of tests fell from {before} to {now}")
            }
            Doubt::OnlyTestsChanged(paths) => {
                let paths = super::name_some(paths.iter().filter(|it| changes.contains_key(*it)))?;
                format!("after a change to test code alone: {paths}")
            }
        };
        Some(format!("{} failed, and then passed {how}", self.name))
    }

    fn weigh_pass(&mut self, pass: &CheckResult, tree: &Tree) {
        let counts = self.tests.zip(pass.tests_run);
        let has_others_work = tree.changes.values().any(Change::is_brought);
        let edited: Vec<_> = edited_test_code(tree.judge, tree.changes).map(|it| it.0).collect();
        // A failure that the environment caused may well be followed by nothing but new tests.
        let has_new_tests = counts.is_some_and(|(before, now)| now > before);
        if let Some((before, now)) = counts.filter(|(before, now)| now < before && !has_others_work)
        {
            self.doubt = Some(Doubt::FewerTests { before, now });
        } else if self.code == tree.code && !edited.is_empty() && !has_new_tests {
            self.doubt = Some(Doubt::OnlyTestsChanged(edited.into_iter().cloned().collect()));
        } else {
            self.doubt.take_if(|doubt| matches!(doubt, Doubt::FewerTests { .. }));
        }
    }
}

/// The tree that a run judged.
pub struct Tree<'a> {
    pub judge: &'a Judge<'a>,
    pub changes: &'a Changes,
    /// Its digest, but for [`edited_test_code`].
    pub code: u128,
}

impl Tree<'_> {
    fn has_approved_tests(&self) -> bool {
        let count = |path, version: Version| {
            let bytes = version.and_then(|entry| (self.judge.contents)(path, entry));
            Source::new(&String::from_utf8_lossy(&bytes.unwrap_or_default())).each_test().count()
        };
        own_changes(self.changes).all(|(path, change)| {
            self.judge.policy.guard(path) != Some(Guard::Test)
                && count(path, change.baseline()) == count(path, change.current)
        })
    }
}

/// Brings `failed` up to date with a run.
pub fn follow_checks(failed: &mut Vec<FailedCheck>, report: &Report, tree: &Tree) {
    for result in report.checks.iter().filter(|result| result.is_test && !report.red_phase) {
        // An error in a test's set-up or tear-down may be counted as one more test.
        let unsure = if result.only_assertions { 0 } else { result.failure_count as u64 };
        let now = FailedCheck {
            name: result.name.clone(),
            is_fast: report.mode == Mode::Fast,
            tests: result.tests_run.map(|count| count.saturating_sub(unsure)),
            code: tree.code,
            doubt: None,
        };
        match (result.status, failed.iter_mut().find(|old| old.is_same_check(&now))) {
            (Status::Passed, Some(earlier)) => earlier.weigh_pass(result, tree),
            (Status::Failed, Some(earlier)) if tree.has_approved_tests() => {
                *earlier = FailedCheck { tests: earlier.tests.max(now.tests), ..now };
            }
            (Status::Failed, None) if tree.has_approved_tests() => failed.push(now),
            _ => {}
        }
    }
}

pub fn edited_test_code<'a>(
    judge: &'a Judge,
    changes: &'a Changes,
) -> impl Iterator<Item = (&'a RelPath, &'a Change)> {
    own_changes(changes).filter(|(path, _)| {
        let ending = path.name().rsplit('.').next().unwrap_or_default();
        CODE_ENDINGS.contains(&ending) && judge.policy.guard(path) == Some(Guard::Test)
    })
}

fn own_changes(changes: &Changes) -> impl Iterator<Item = (&RelPath, &Change)> {
    changes.iter().filter(|(_, change)| change.current != change.baseline())
}
