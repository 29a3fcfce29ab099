//! The hooks and the commands around them. `tests/gauntlet` plays many more turns.

mod authorship;
mod base;
pub mod client;
mod commands;
mod failures;
mod properties;
mod reuse;
mod stored;
mod tasks;
mod verifier;
