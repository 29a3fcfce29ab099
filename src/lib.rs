//! The library behind the `verify` binary. It is not a stable API.
//!
//! Each module imports only from those declared after it; `docs/architecture.md` has the map.

pub mod cli;

pub mod agent;

pub mod report;

pub mod gate;

pub mod engine;
pub mod init;

mod automation;

pub mod config;
pub mod exec;
pub mod reason;
pub mod state;
pub mod tree;

pub mod platform;
pub mod policy;
