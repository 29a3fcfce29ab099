//! Conversations of real clients with a scripted model. Run `.ci/suites/20-client` and `21-agents`.

#[expect(dead_code, reason = "other test targets use the rest")]
#[path = "../cli/project.rs"]
mod project;

mod shop;
mod talk;
mod till;

mod commands;
mod guard;
mod others;
mod plugin;
mod stop;
mod wiring;
