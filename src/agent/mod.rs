//! The coding agents that `verify` can hold.
//!
//! A client's folder translates its payloads to a [`Hook`], turns a [`Reply`] into its answer, and
//! installs its wiring. All else here knows no client.

pub mod briefing;
pub mod claude;
mod client;
mod environment;
mod event;
mod payload;
mod prose;
mod serve;
mod shell;
mod stop_message;
mod verdict;

pub use client::{Answer, Client};
pub use environment::Environment;
pub use event::{Call, Caller, Event, Hook, Reply, Tool, Typed};
pub use payload::Payload;
pub use serve::{Setting, own_failure, serve};

use std::path::Path;

use crate::policy::guard::Wiring;
use crate::policy::{Phase, Policy};

/// The files through which each client is held.
pub const WIRINGS: &[Wiring] = &[claude::WIRING];

/// The subagent that tries to refute a change.
const VERIFIER_NAME: &str = "verifier";

/// Makes the clients' own deny rules follow `phase`.
pub fn follow_phase(
    root: &Path,
    policy: &Policy,
    phase: Phase,
) -> Result<(), claude::wiring::Error> {
    claude::wiring::sync_phase_rules(root, policy, phase)
}
