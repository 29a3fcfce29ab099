//! A test check fails and then passes, though it is not the code that was mended.
//!
//! This needs no test's name, so it also sees a helper that disarms assertions, or a setting that
//! leaves a test out.

use serde::{Deserialize, Serialize};

use super::Judge;
use super::test_source::Source;
use crate::policy::{
    Change, Changes, CheckResult, ContentId, Guard, Mode, RelPath, Report, Status, Version,
};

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
    tests: Option<u64>,
    /// The digest of the tree, but for the agent's changes to test code.
    code: u128,
    doubt: Option<Doubt>,
}

/// Why its last pass does not count.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
enum Doubt {
    FewerTests { before: u64, now: u64 },
    OnlyTestsChanged(Vec<(RelPath, Version)>),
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
            Doubt::OnlyTestsChanged(files) => {
                let still_holds = |(path, version): &&(RelPath, Version)| {
                    changes.get(path).is_some_and(|change| change.current == *version)
                };
                let paths = super::name_some(files.iter().filter(still_holds).map(|it| &it.0))?;
                format!("after a change to test code alone: {paths}")
            }
        };
        Some(format!("{} failed, and then passed {how}", self.name))
    }

    fn weigh_pass(&mut self, pass: &CheckResult, tree: &Tree) {
        // A fast command may choose its tests anew each time, and others' commits may remove some.
        let is_comparable = || !self.is_fast && !tree.test_changes().any(Change::is_brought);
        let fewer = self.tests.zip(pass.tests_run).filter(|(before, now)| now < before);
        let edited = edited_test_code(tree.judge, tree.changes);
        let edited: Vec<_> = edited.map(|(path, change)| (path.clone(), change.current)).collect();
        // Then the tests did not load or compile before, or new ones follow a mended environment.
        let runs_more = pass.tests_run > self.tests;
        if let Some((before, now)) = fewer.filter(|_| is_comparable()) {
            self.doubt = Some(Doubt::FewerTests { before, now });
        } else if self.code == tree.code && !edited.is_empty() && !runs_more {
            self.doubt = Some(Doubt::OnlyTestsChanged(edited));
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
    /// The changes to files of tests, and to other files that gain or lose one.
    fn test_changes(&self) -> impl Iterator<Item = &Change> {
        let is_to_tests = |(path, change): &(&RelPath, &Change)| {
            let count = |version| self.judge.count_tests(path, version);
            self.judge.policy.guard(path) == Some(Guard::Test)
                || count(change.approved) != count(change.current)
        };
        self.changes.iter().filter(is_to_tests).map(|(_, change)| change)
    }

    fn has_approved_tests(&self) -> bool {
        self.test_changes().next().is_none()
    }
}

impl Judge<'_> {
    fn count_tests(&self, path: &RelPath, version: Version) -> usize {
        let bytes = self.bytes(path, version.filter(|_| is_code(path))).unwrap_or_default();
        Source::new(&String::from_utf8_lossy(&bytes)).each_test().count()
    }

    /// Whether a file among the tests holds code for them to use, and no test.
    pub(super) fn is_test_support(&self, path: &RelPath, version: Version) -> bool {
        let is_empty = version.is_none_or(|entry| entry.id == ContentId::EMPTY);
        is_code(path) && !is_empty && self.count_tests(path, version) == 0
    }
}

fn is_code(path: &RelPath) -> bool {
    CODE_ENDINGS.contains(&path.name().rsplit('.').next().unwrap_or_default())
}

/// Brings `failed` up to date with a run.
pub fn follow_checks(failed: &mut Vec<FailedCheck>, report: &Report, tree: &Tree) {
    for result in report.checks.iter().filter(|result| result.is_test && !report.red_phase) {
        // Mocha counts a hook that fails as one more test.
        let names = result.failures.iter().filter_map(|failure| failure.test.as_ref());
        let hooks = names.filter(|name| name.contains("\" hook")).count() as u64;
        let now = FailedCheck {
            name: result.name.clone(),
            is_fast: report.mode == Mode::Fast,
            tests: result.tests_run.map(|count| count.saturating_sub(hooks)),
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

/// The agent's changes to tests, and to watched code such as a runner's set-up.
pub fn edited_test_code<'a>(
    judge: &'a Judge,
    changes: &'a Changes,
) -> impl Iterator<Item = (&'a RelPath, &'a Change)> {
    changes.iter().filter(|(path, change)| {
        change.current != change.baseline()
            && is_code(path)
            && matches!(judge.policy.guard(path), Some(Guard::Test | Guard::Watched))
    })
}
