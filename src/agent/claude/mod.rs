//! All that knows Claude Code.

pub mod doctor;
pub mod hook;
pub mod wiring;
