//! What Claude Code's settings say, beside the hooks.

use std::path::PathBuf;

use serde_json::Value;

use super::{HOOKS, SHARED_SETTINGS};
use crate::agent::Environment;
use crate::agent::install::Settings;

/// How the settings name our plugin, from whichever marketplace.
const PLUGIN: &str = "verify-first@";

pub fn parse(bytes: &[u8]) -> Settings<'static> {
    Settings::parse(&HOOKS, SHARED_SETTINGS, bytes)
}

/// The user's own settings, for all projects.
pub(super) fn user_file(environment: &Environment) -> PathBuf {
    environment.user_folder("CLAUDE_CONFIG_DIR", ".claude").join("settings.json")
}

pub(super) fn disables_hooks(settings: &Settings) -> bool {
    settings.is_on("disableAllHooks")
}

pub(super) fn disables_plugin(settings: &Settings) -> bool {
    plugins(settings).any(|(name, is_on)| name.starts_with(PLUGIN) && is_on == false)
}

/// Whether a hook other than ours runs after a tool, or a plugin that could have one.
pub(super) fn acts_after_tools(settings: &Settings) -> bool {
    settings.has_other_hooks("PostToolUse")
        || plugins(settings).any(|(name, is_on)| !name.starts_with(PLUGIN) && is_on != false)
}

pub(super) fn plans_folder(settings: &Settings) -> Option<String> {
    settings.value["plansDirectory"].as_str().map(str::to_owned)
}

/// The variables that the file sets for hooks and tools.
pub(super) fn env<'a>(settings: &'a Settings) -> impl Iterator<Item = (&'a str, String)> {
    settings.value["env"].as_object().into_iter().flatten().map(|(name, value)| {
        (name.as_str(), value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    })
}

fn plugins<'a>(settings: &'a Settings) -> impl Iterator<Item = (&'a String, &'a Value)> {
    settings.value["enabledPlugins"].as_object().into_iter().flatten()
}
