//! Calls the engine without the binary.

use std::time::Instant;

use verify_first::engine::{self, Plan, Request};
use verify_first::policy::Report;
use verify_first::state::Store;

use crate::project::Project;

pub fn run_plan(project: &Project, plan: &Plan, deadline: Option<Instant>) -> Report {
    let request = Request {
        root: &project.root,
        store: &Store::new(project.outside.join("state")),
        jobs: None,
        no_container: false,
        tests_locked: false,
        deadline,
        reuse: false,
    };
    engine::run(plan, &request, &mut |_| {}).unwrap()
}
