//! Compares the failures of two runs.

use crate::policy::{CheckResult, Failure, FailureKind, Status};

/// The failures of `result`. A check that fails and names none has its reason as one.
pub(super) fn of(result: &CheckResult) -> Vec<Failure> {
    match result.status {
        Status::Failed if result.failures.is_empty() => vec![Failure {
            test: None,
            file: None,
            line: None,
            message: result.reason.clone().unwrap_or_default(),
            kind: FailureKind::Error,
            test_file: None,
        }],
        Status::Failed => result.failures.clone(),
        _ => Vec::new(),
    }
}

/// The failures of `first` that `second` has too. A test that fails once in two runs is flaky.
pub(super) fn repeated(first: &CheckResult, second: &CheckResult) -> Vec<Failure> {
    let again = of(second);
    let mut failures = of(first);
    failures.retain(|failure| {
        is_cut_off(second) || again.iter().any(|other| other.test == failure.test)
    });
    failures
}

/// Whether `result` has failures that it does not list.
pub(super) fn is_cut_off(result: &CheckResult) -> bool {
    result.status == Status::Failed && result.failure_count > result.failures.len()
}

/// Whether all tests pass, and only cover too little. Old tests cover no new code.
pub(super) fn is_low_coverage(failures: &[Failure]) -> bool {
    let is_about_coverage = |failure: &Failure| {
        failure.test.is_none() && failure.message.to_lowercase().contains("coverage")
    };
    !failures.is_empty() && failures.iter().all(is_about_coverage)
}

/// The name of a test without that of its case, as pytest, PHPUnit and Go write them.
pub(super) fn stem(name: &str) -> &str {
    let subtest = name.find('/').filter(|_| name.starts_with("Test") && !name.contains(' '));
    let end = subtest.or(name.find('[')).or(name.find(" with data set")).filter(|&end| end > 0);
    &name[..end.unwrap_or(name.len())]
}

pub(super) fn file_of(failure: &Failure) -> Option<&str> {
    failure.test_file.as_deref().or(failure.file.as_deref())
}
