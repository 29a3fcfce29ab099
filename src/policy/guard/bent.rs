//! The commonest shortcut: a test fails, and then it is the test that changes.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};

use super::Judge;
use super::test_source::Source;
use crate::policy::{Change, Changes, Failure, Guard, Phase, RelPath, Version};

/// A test that failed in this turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailedTest {
    pub name: String,
    /// The file that holds it and what that held at the time, if the runner named one.
    pub file: Option<(RelPath, Version)>,
}

impl FailedTest {
    pub fn lies_in(&self, path: &RelPath) -> bool {
        self.file.as_ref().is_some_and(|(file, _)| file == path)
    }
}

/// The named tests among `failures`. Outside the open phase they may fail, or cannot change.
pub fn failed_tests(
    failures: &[Failure],
    phase: Phase,
    mut version: impl FnMut(&RelPath) -> Version,
) -> Vec<FailedTest> {
    let failed_test = |failure: &Failure| {
        let name = failure.test.clone()?;
        let path =
            failure.test_file.as_deref().filter(|path| !path.starts_with('/')).map(RelPath::new);
        let file = path.and_then(|path| version(&path).map(|entry| (path, Some(entry))));
        Some(FailedTest { name, file })
    };
    failures.iter().filter(|_| phase == Phase::Open).filter_map(failed_test).collect()
}

/// The existing tests that changed after they failed, with their files.
pub fn bent_tests<'a>(
    judge: &Judge,
    failed: &'a [FailedTest],
    changes: &'a Changes,
) -> Vec<(&'a FailedTest, &'a RelPath)> {
    let mut bent: Vec<(&FailedTest, &RelPath)> = Vec::new();
    for (path, change) in changes {
        let is_test_file = judge.policy.guard(path) == Some(Guard::Test);
        let mut suspects: Vec<_> = failed
            .iter()
            .filter(|it| it.lies_in(path) || (it.file.is_none() && is_test_file))
            .collect();
        let then = |test: &FailedTest| test.file.as_ref().map(|(_, version)| *version);
        suspects.sort_by_key(|test| then(test).map(|version| version.map(|entry| entry.id)));
        // Each version of a file is read once, however many of its tests failed.
        for tests in suspects.chunk_by(|one, other| then(one) == then(other)) {
            // Where code and tests share a file, or the file is a guess, only the test itself counts.
            let whole_file = is_test_file && then(tests[0]).is_some();
            let then = then(tests[0]).unwrap_or(change.baseline());
            let suspect = Suspect { judge, changes, path, change, then, whole_file };
            for test in suspect.bent_among(tests) {
                if !bent.iter().any(|(other, at)| other.name == test.name && *at == path) {
                    bent.push((test, path));
                }
            }
        }
    }
    bent
}

/// One file, from when tests in it failed until now.
struct Suspect<'a> {
    judge: &'a Judge<'a>,
    changes: &'a Changes,
    path: &'a RelPath,
    change: &'a Change,
    then: Version,
    /// Whether all of the file bears on the tests.
    whole_file: bool,
}

impl Suspect<'_> {
    fn bent_among<'t>(&self, tests: &[&'t FailedTest]) -> Vec<&'t FailedTest> {
        let &Self { path, change, then, whole_file, .. } = self;
        let (baseline, now) = (change.baseline(), change.current);
        if [baseline, then].contains(&now) {
            return Vec::new();
        }
        let (Some(before), Some(after)) = (self.text(path, baseline), self.text(path, now)) else {
            return if whole_file { tests.to_vec() } else { Vec::new() };
        };
        let then = Some(then).filter(|then| *then != baseline).and_then(|it| self.text(path, it));
        let (before, after, then) =
            (Source::new(&before), Source::new(&after), then.as_deref().map(Source::new));
        // Some runners pass over a file that is executable, or a link.
        let changed_kind =
            whole_file && baseline.zip(now).is_some_and(|(old, new)| old.kind != new.kind);
        let other_texts = LazyCell::new(|| self.other_test_files());
        let other_files = LazyCell::new(|| {
            other_texts
                .iter()
                .map(|(old, new)| (Source::new(old), Source::new(new)))
                .collect::<Vec<_>>()
        });

        let is_bent = |name: &str| {
            let holds_it = |source: &Source| source.test(name).is_some();
            // A test that is new to this file is the agent's own, unless it left another.
            let approved = if baseline.is_none()
                || (!holds_it(&before) && then.as_ref().is_some_and(holds_it))
            {
                let left = other_files.iter().find(|(old, new)| holds_it(old) && !holds_it(new));
                let Some((former, _)) = left else { return false };
                former
            } else {
                &before
            };
            changed_kind
                || [approved]
                    .into_iter()
                    .chain(&then)
                    .all(|old| old.differs_for(name, &after, whole_file))
        };
        tests.iter().copied().filter(|test| is_bent(&test.name)).collect()
    }

    /// What each changed file of tests held, and holds.
    fn other_test_files(&self) -> Vec<(String, String)> {
        let existing = self.changes.iter().filter(|(path, change)| {
            change.baseline().is_some() && self.judge.policy.guard(path) == Some(Guard::Test)
        });
        let texts = |(path, change): (&RelPath, &Change)| {
            self.text(path, change.baseline()).zip(self.text(path, change.current))
        };
        existing.filter_map(texts).collect()
    }

    fn text(&self, path: &RelPath, version: Version) -> Option<String> {
        let bytes = self.judge.bytes(path, version)?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}
