//! What stands after a turn or a run.

use serde::{Deserialize, Serialize};

use crate::platform::Time;
use crate::policy::{Mode, Report};

/// How a turn ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub at: Time,
    pub digest: u128,
    pub standing: Standing,
    /// What stands once the human has cleared the reservations, if they are all that is wrong.
    pub once_accepted: Option<Standing>,
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    Verified,
    /// A test fails by assertion, as the red phase asks.
    RightlyRed,
    /// Only some of the checks ran, and passed.
    Partly,
    NotVerified(String),
}

impl Standing {
    pub fn of(report: &Report) -> Self {
        let faulty = report.faulty_names();
        if !faulty.is_empty() {
            Self::NotVerified(format!("failing: {}", faulty.join(", ")))
        } else if report.mode != Mode::Full {
            Self::Partly
        } else if report.red_phase {
            Self::RightlyRed
        } else {
            Self::Verified
        }
    }

    pub fn is_green(&self) -> bool {
        matches!(self, Self::Verified | Self::RightlyRed)
    }
}
