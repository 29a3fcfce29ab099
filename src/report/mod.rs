//! Renders what a run found, for people, agents and programs.

mod digest;
pub mod json;
mod line;
pub mod progress;
pub mod text;
