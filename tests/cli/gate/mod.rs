//! The hooks and the commands around them. `tests/gauntlet` plays many more turns.

mod authorship;
mod base;
pub mod client;
mod commands;
mod failures;
mod model;
mod old_failures;
mod properties;
mod report;
mod reuse;
mod secrets;
mod stored;
mod tasks;
mod verifier;
