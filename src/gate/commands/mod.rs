//! What the human and the agent can ask for from a shell.

pub mod accept;
pub mod base;
pub mod escalate;
pub mod inspect;
pub mod phase;
pub mod restore;
pub mod run;
