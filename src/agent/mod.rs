//! The coding agents that `verify` can hold.
//!
//! A client's folder translates its payloads to a [`Hook`], turns a [`Reply`] into its answer, and
//! describes its wiring. All else here knows no client.

mod claude;
mod codex;
mod copilot;
mod gemini;

pub mod briefing;
mod client;
pub mod doctor;
mod environment;
mod event;
mod foreign;
pub mod install;
mod memo;
mod namesake;
mod patch;
mod payload;
mod prose;
#[cfg(test)]
mod samples;
mod serve;
mod shell;
mod stop_message;
mod verdict;

use std::path::Path;

pub use client::{Answer, Client, Translation};
pub use environment::Environment;
pub use event::{Call, Caller, Event, Hook, Reply, Tool, Typed};
pub use payload::Payload;
pub use serve::{Setting, own_failure, serve};

use crate::policy::guard::Wiring;
use crate::policy::{AgentName, Phase, Policy};

pub const CLIENTS: [&Client; 4] =
    [&claude::CLIENT, &codex::CLIENT, &gemini::CLIENT, &copilot::CLIENT];

/// The files through which each client is held.
pub const WIRINGS: &[Wiring] = &[claude::WIRING, codex::WIRING, gemini::WIRING, copilot::WIRING];

/// The subagent that tries to refute a change.
const VERIFIER_NAME: &str = "verifier";

pub fn client(name: AgentName) -> &'static Client {
    CLIENTS.into_iter().find(|client| client.name == name).expect("every agent has a client")
}

/// The clients that are wired at `root`, even if that wiring is broken.
pub fn installed(root: &Path) -> Vec<&'static Client> {
    CLIENTS.into_iter().filter(|client| client.is_installed(root)).collect()
}

/// The clients that the project at `root` shows signs of.
pub fn seen_in(root: &Path) -> Vec<&'static Client> {
    let is_seen = |client: &&Client| client.signs.iter().any(|sign| root.join(sign).exists());
    CLIENTS.into_iter().filter(is_seen).collect()
}

/// Makes the clients' own deny rules follow `phase`.
pub fn follow_phase(root: &Path, policy: &Policy, phase: Phase) -> Result<(), install::Error> {
    for client in installed(root) {
        client.phase_change(root, policy, phase)?.map_or(Ok(()), |change| change.apply(root))?;
    }
    Ok(())
}
