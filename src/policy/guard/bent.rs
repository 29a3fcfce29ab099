//! The commonest shortcut: a test fails, and then it is the test that changes.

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
    for test in failed {
        let is_test_file = |path: &RelPath| judge.policy.guard(path) == Some(Guard::Test);
        let suspects: Vec<_> = match &test.file {
            Some((path, then)) => {
                changes.get_key_value(path).map(|(p, c)| (p, c, *then)).into_iter().collect()
            }
            None => changes
                .iter()
                .filter(|(p, _)| is_test_file(p))
                .map(|(p, c)| (p, c, c.baseline()))
                .collect(),
        };
        for (path, change, then) in suspects {
            // Where code and tests share a file, or the file is a guess, only the test itself counts.
            let whole_file = test.file.is_some() && is_test_file(path);
            let is_new = !bent.iter().any(|(other, at)| other.name == test.name && *at == path);
            if is_new
                && was_bent(judge, &test.name, &Suspect { path, change, then, whole_file }, changes)
            {
                bent.push((test, path));
            }
        }
    }
    bent
}

/// One file, from when a test in it failed until now.
struct Suspect<'a> {
    path: &'a RelPath,
    change: &'a Change,
    then: Version,
    /// Whether all of the file bears on the test.
    whole_file: bool,
}

fn was_bent(judge: &Judge, name: &str, suspect: &Suspect, changes: &Changes) -> bool {
    let &Suspect { path, change, then, whole_file } = suspect;
    let (baseline, now) = (change.baseline(), change.current);
    if [baseline, then].contains(&now) {
        return false;
    }
    let text = |path: &RelPath, version: Version| {
        let bytes = version.map_or(Some(Vec::new()), |entry| (judge.contents)(path, entry))?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    let (Some(before), Some(after)) = (text(path, baseline), text(path, now)) else {
        return whole_file;
    };
    let then = text(path, then).unwrap_or_else(|| before.clone());
    let holds_test = |text: &str| Source::new(text).test(name).is_some();
    // A test that is new to this file is the agent's own, unless it left another.
    let former_text = |(other, change): (&RelPath, &Change)| {
        let old = text(other, change.baseline()).filter(|old| holds_test(old))?;
        text(other, change.current).is_some_and(|new| !holds_test(&new)).then_some(old)
    };
    let before = if baseline.is_none() || (!holds_test(&before) && holds_test(&then)) {
        let mut test_files = changes.iter().filter(|(other, change)| {
            change.baseline().is_some() && judge.policy.guard(other) == Some(Guard::Test)
        });
        let Some(former) = test_files.find_map(former_text) else { return false };
        former
    } else {
        before
    };
    // Some runners pass over a file that is executable, or a link.
    let changed_kind = baseline.zip(now).is_some_and(|(old, new)| old.kind != new.kind);
    let after = Source::new(&after);
    (whole_file && changed_kind)
        || [before, then].iter().all(|old| Source::new(old).differs_for(name, &after, whole_file))
}
