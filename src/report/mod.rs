//! Renders what a run found, for people, agents and programs.

mod digest;
pub mod github;
pub mod json;
pub mod junit;
mod line;
pub mod progress;
pub mod status;
pub mod text;
pub mod words;
pub mod workflow;
pub mod yaml;
