//! The one way in which a failing exit passes. No I/O and no clock.

use std::collections::BTreeSet;

use crate::policy::{Check, Failure, FailureKind};
use crate::reason::Reading;

/// Whether the runner finished and counted a failure, and each that it counted is named.
pub fn names_every_failure(reading: &Reading) -> bool {
    let places = reading.failures.iter().map(|it| (&it.test, &it.file, it.line));
    let named = places.collect::<BTreeSet<_>>().len() as u64;
    !reading.cut_short
        && (1..=named).contains(&reading.tests_failed)
        && reading.failures.len() == reading.failure_count
        && reading.failures.iter().all(|failure| failure.test.is_some())
}

/// The quarantined tests that failed, each once.
pub fn failed_tests(check: &Check, reading: &Reading) -> Vec<String> {
    let tests = reading.failures.iter().filter(|it| covers(check, it));
    tests.filter_map(|it| it.test.clone()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// `reading` with only the failures that the agent has to mend.
pub fn set_aside(check: &Check, mut reading: Reading) -> Reading {
    let is_whole = names_every_failure(&reading);
    let set_aside = reading.failures.extract_if(.., |it| covers(check, it)).count();
    reading.failure_count -= set_aside;
    if set_aside > 0 && is_whole {
        let is_assertion = |failure: &Failure| failure.kind == FailureKind::Assertion;
        reading.only_assertions = reading.failures.iter().all(is_assertion);
    }
    reading.only_assertions &= !reading.failures.is_empty();
    reading
}

fn covers(check: &Check, failure: &Failure) -> bool {
    failure.test.as_deref().is_some_and(|test| check.quarantines(test))
}
