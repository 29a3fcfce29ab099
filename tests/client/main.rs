//! Conversations of the real Claude Code client with a scripted model. Run `.ci/suites/20-client`.

#[expect(dead_code, reason = "other test targets use the rest")]
#[path = "../cli/project.rs"]
mod project;

mod shop;

mod guard;
mod stop;
mod wiring;
