//! Plans a run, schedules its checks and judges each. It prints nothing.

mod attempt;
mod before;
mod checkouts;
mod container;
mod dispatch;
mod environment;
mod glob;
mod history;
mod junit_reports;
mod launch;
mod locks;
mod log_folder;
mod missing_tool;
mod plan;
mod preload;
mod quarantine;
mod reuse;
mod run;
mod schedule;
mod step;
mod verdict;

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Instant;

pub use container::{
    Override, ReadOnlyMount, probe_services, read_only_mount, read_only_overrides,
};
pub use environment::ENVIRONMENT;
pub use history::{forget_history, inherit_test_counts};
pub use plan::{Plan, PlanError, Selection, longest_duration};
pub use run::{run, run_in_copy};
pub use verdict::REASON_LIMIT;

use crate::policy::CheckResult;
pub use crate::reason::plain_line;
use crate::state::Store;

/// Where and how to run a plan.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub root: &'a Path,
    /// This worktree's store. If it cannot be written, the run is not remembered.
    pub store: &'a Store,
    pub jobs: Option<NonZeroUsize>,
    pub no_container: bool,
    pub tests_locked: bool,
    /// When to give up. Ending the running checks can take three seconds more.
    pub deadline: Option<Instant>,
    /// Whether a check with unchanged `inputs` may keep its earlier pass.
    pub reuse: bool,
}

/// What happens during a run, in order.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// Another run holds the lock of this check.
    Waiting(&'a str),
    Started(&'a str),
    Finished(&'a CheckResult),
}

/// A signal ended the run. Its checks have been ended too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("interrupted by signal {signal}")]
pub struct Interrupted {
    pub signal: u8,
}
