//! What `verify` makes of a tool's output.

mod corpus;
mod custom;
mod junit;
mod places;
mod rough;
pub mod tool;
mod verdicts;
