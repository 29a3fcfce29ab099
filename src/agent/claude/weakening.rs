//! Judges a change to a settings file by its meaning.

use std::collections::BTreeSet;

use super::rules::{HUMAN_COMMANDS, deny_rules};
use super::{HOOKS, settings};
use crate::agent::install::Settings;
use crate::policy::{Phase, Policy, RelPath};

/// Variables that steer the hooks, or the tools that checks run. `*` stands for any text.
const GATE_VARIABLES: &str = "VERIFY_* PATH HOME XDG_* CI TMPDIR SHELL ENV BASH_ENV LD_* DYLD_* \
    GIT_* DOCKER_* COMPOSE_* CLAUDECODE CLAUDE_CONFIG_DIR CLAUDE_PROJECT_DIR CLAUDE_*HOOK* \
    CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SHELL* CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE \
    PYTHON* PYTEST_* NODE_OPTIONS NODE_PATH NPM_CONFIG_* CARGO_* RUSTC* RUSTFLAGS GOFLAGS GOENV \
    PHPRC PHP_INI_* SYMFONY_* MAKEFLAGS";

/// In a few words, how the change from `before` to `after` weakens the gate, if it does.
pub fn weakening(
    path: &RelPath,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
    policy: &Policy,
    phase: Phase,
) -> Option<String> {
    let read = |bytes: Option<_>| Settings::parse(&HOOKS, path.name(), bytes.unwrap_or_default());
    let (before, after) = (read(before), read(after));
    voided(&before, &after)
        .or_else(|| after.lost_since(&before))
        .or_else(|| lost_rule(&before, &after, policy, phase))
        .or_else(|| changed_variable(&before, &after))
        .or_else(|| moved_plans(&before, &after))
        .or_else(|| granted_command(&before, &after))
}

/// A change after which the client may run no hook at all.
fn voided(before: &Settings, after: &Settings) -> Option<String> {
    // An explicit `false` overrides a `true` in a lower layer.
    let overrides = |settings: &Settings| settings.value["disableAllHooks"] == false;
    if settings::disables_hooks(after) && !settings::disables_hooks(before) {
        Some("sets disableAllHooks".into())
    } else if settings::disables_plugin(after) && !settings::disables_plugin(before) {
        Some("turns the verify plugin off".into())
    } else if overrides(before) && !overrides(after) {
        Some("drops `disableAllHooks: false`".into())
    } else {
        None
    }
}

fn lost_rule(before: &Settings, after: &Settings, policy: &Policy, phase: Phase) -> Option<String> {
    let (old, new) = (before.rules("deny"), after.rules("deny"));
    let mut needed = deny_rules(policy, phase).into_iter();
    let lost = needed.find(|rule| old.contains(&rule.as_str()) && !new.contains(&rule.as_str()))?;
    Some(format!("removes the deny rule {lost}"))
}

fn changed_variable(before: &Settings, after: &Settings) -> Option<String> {
    let (old, new): (BTreeSet<_>, BTreeSet<_>) =
        (settings::env(before).collect(), settings::env(after).collect());
    let (name, _) = old.symmetric_difference(&new).find(|(name, _)| reaches_gate(name))?;
    Some(format!("changes {} in `env`", name.escape_debug()))
}

/// Writes to the plans folder do not count as changes, so moving it could hide some.
fn moved_plans(before: &Settings, after: &Settings) -> Option<String> {
    let folder = settings::plans_folder(after)?;
    (settings::plans_folder(before).as_ref() != Some(&folder)).then(|| "sets plansDirectory".into())
}

fn reaches_gate(variable: &str) -> bool {
    let variable = variable.to_ascii_uppercase();
    GATE_VARIABLES.split(' ').any(|pattern| match pattern.split_once('*') {
        Some((head, rest)) => {
            variable.strip_prefix(head).is_some_and(|tail| tail.contains(rest.trim_matches('*')))
        }
        None => variable == pattern,
    })
}

fn granted_command(before: &Settings, after: &Settings) -> Option<String> {
    let old = before.rules("allow");
    after.rules("allow").into_iter().filter(|rule| !old.contains(rule)).find_map(|rule| {
        let words: Vec<_> = rule.split([' ', '(', ')', ':', '*', '/']).collect();
        let is_named = |command| words.windows(2).any(|pair| pair == ["verify", command]);
        let command =
            HUMAN_COMMANDS.into_iter().find(|&c| rule.starts_with("Bash(") && is_named(c))?;
        Some(format!("allows `verify {command}`, which is the human's"))
    })
}

#[cfg(test)]
mod tests;
