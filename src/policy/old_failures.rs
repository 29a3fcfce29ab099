//! Tells the failures that the old tree had too from the new ones.

use std::collections::BTreeMap;

use super::{CheckResult, Failure, Known, Status};

impl CheckResult {
    /// Marks the failures that `old`, the same check on the old tree, has too.
    pub fn compare_with(&mut self, old: &Self) {
        if self.status != Status::Failed || old.status != Status::Failed {
            return;
        }
        let mut left = BTreeMap::new();
        old.failures.iter().for_each(|failure| *left.entry(identity(failure)).or_insert(0) += 1);
        let mut shared = 0;
        for (index, failure) in self.failures.iter().enumerate() {
            if let Some(count) = left.get_mut(&identity(failure)).filter(|count| **count > 0) {
                *count -= 1;
                shared += 1;
                self.known.insert(index, Known::Old);
            }
        }
        // A reason that quotes no failure, such as a timeout, has to be the same as well.
        let ends_alike = !self.failures.is_empty() || self.reason == old.reason;
        let runs_as_many = self.tests_run.is_some() || old.tests_run.is_none();
        self.already_failing = shared == self.failures.len()
            && self.failure_count <= old.failure_count
            && ends_alike
            && runs_as_many;
    }

    /// The failures that are neither old nor known to be flaky.
    pub fn new_failures(&self) -> impl Iterator<Item = &Failure> {
        let failures = self.failures.iter().enumerate();
        failures.filter(|(index, _)| !self.known.contains_key(index)).map(|(_, failure)| failure)
    }
}

/// Leaves out the line, which any edit above it moves, and the addresses of objects.
fn identity(failure: &Failure) -> (Option<&str>, Option<&str>, String) {
    let mut parts = failure.message.split("0x");
    let start = parts.next().unwrap_or_default();
    let rest = parts.map(|part| {
        let after_address = part.trim_start_matches(|letter: char| letter.is_ascii_hexdigit());
        if part.len() - after_address.len() >= 8 { after_address } else { part }
    });
    let message = [start].into_iter().chain(rest).collect();
    (failure.test.as_deref(), failure.file.as_deref(), message)
}
