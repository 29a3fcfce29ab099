//! Tests that call the binary as users do. They need only `sh` and git.

mod project;

mod agents;
mod ci;
mod config;
mod docs;
mod gate;
mod layers;
mod reason;
mod rerun;
mod run;
