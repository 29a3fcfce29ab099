//! Checks in Compose services, on the real engine that `.ci/suites/50-containers` starts.

#[expect(dead_code, reason = "shared with the other test targets")]
#[path = "../cli/project.rs"]
mod project;

mod conversation;
mod faults;
mod other_code;
mod read_only;
mod running;
mod stack;
mod symfony;
