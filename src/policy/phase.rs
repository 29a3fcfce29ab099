use std::fmt;

use serde::{Deserialize, Serialize};

/// Where a worktree stands in the red and green workflow.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    Open,
    Red,
    Green,
}

impl Phase {
    pub fn locks_tests(self) -> bool {
        self == Self::Green
    }

    /// The phase in force when `VERIFY_LOCK_TESTS` may be set.
    #[must_use]
    pub fn with_lock(self, lock_tests: bool) -> Self {
        if lock_tests { Self::Green } else { self }
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Open => "open",
            Self::Red => "red",
            Self::Green => "green",
        })
    }
}
