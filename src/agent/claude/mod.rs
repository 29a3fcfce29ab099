//! All that knows Claude Code.

pub mod hook;
pub mod wiring;
