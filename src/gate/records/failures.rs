//! What has failed in the open turns, to tell later how it came to pass.

use serde::{Deserialize, Serialize};

use crate::policy::RelPath;
use crate::policy::guard::{FailedCheck, FailedTest};

const MAX_TESTS: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failures {
    pub tests: Vec<FailedTest>,
    pub checks: Vec<FailedCheck>,
}

impl Failures {
    pub fn note_tests(&mut self, tests: impl IntoIterator<Item = FailedTest>) {
        for test in tests {
            if !self.tests.contains(&test) && self.tests.len() < MAX_TESTS {
                self.tests.push(test);
            }
        }
    }

    /// What `later` knows of a check replaces what is known here.
    pub fn merge(&mut self, later: Self) {
        self.note_tests(later.tests);
        self.checks.retain(|old| !later.checks.iter().any(|new| new.is_same_check(old)));
        self.checks.extend(later.checks);
    }

    pub fn has_test_in(&self, path: &RelPath) -> bool {
        self.tests.iter().any(|test| test.lies_in(path))
    }
}
