//! All that knows Claude Code.

mod answer;
pub mod doctor;
mod translate;
pub mod wiring;

use std::path::PathBuf;

use super::{Answer, Client, Environment, Hook, Payload, Reply};
use crate::policy::guard::Wiring;

pub(super) const WIRING: Wiring = Wiring {
    settings: &wiring::SETTINGS_FILES,
    files: &[wiring::VERIFIER_FILE],
    weakening: wiring::weakening,
};

/// The client ends a turn, and says nothing, at the block after this many in a row.
const BLOCKS_IN_A_ROW: u32 = 8;

#[derive(Debug)]
pub struct Claude;

impl Client for Claude {
    fn translate(&self, payload: &Payload, environment: &Environment) -> Option<Hook> {
        translate::hook(payload, environment)
    }

    fn answer(&self, hook: &Hook, reply: Reply, environment: &Environment) -> Answer {
        answer::answer(hook, reply, environment)
    }
}

/// The user's own settings, for all projects.
pub fn user_settings(environment: &Environment) -> PathBuf {
    environment.user_folder("CLAUDE_CONFIG_DIR", ".claude").join("settings.json")
}
