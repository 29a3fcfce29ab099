//! Renders what a run found, for people, agents and programs.

pub mod decisions;
pub mod diff;
mod digest;
pub mod github;
pub mod json;
pub mod junit;
mod line;
pub mod markdown;
pub mod progress;
pub mod status;
pub mod text;
pub mod words;
pub mod workflow;
pub mod yaml;
