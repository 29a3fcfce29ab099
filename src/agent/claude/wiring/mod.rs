//! What `verify gen claude` writes into a project, and how to tell that it still holds.

mod error;
mod files;
mod hooks;
mod instructions;
mod json;
mod merge;
mod overlap;
mod rules;
#[cfg(test)]
mod samples;
mod settings;
mod shape;
mod text_file;
mod tools;
mod verifier;
mod weakening;

use crate::agent::VERIFIER_NAME;

pub use error::Error;
pub use files::{Change, installation, phase_rules, removal, settings_text, sync_phase_rules};
pub use hooks::{BLOCK_CAP, CLIENT_TIMEOUT, Entry, Event, stop_timeout};
pub use rules::{allow_rules, deny_rules, globs_without_rule};
pub use settings::{Settings, disables_hooks, holds_gate};
pub use tools::is_read_only_tool;
pub use weakening::weakening;

/// The settings that a team commits.
pub const SHARED_SETTINGS: &str = ".claude/settings.json";
/// Each person's own settings for the project.
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
pub const SETTINGS_FILES: [&str; 2] = [SHARED_SETTINGS, LOCAL_SETTINGS];
pub const VERIFIER_FILE: &str = ".claude/agents/verifier.md";
