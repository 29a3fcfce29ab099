//! What a built-in preset says of its checks, so that `init` need not say it again.

use crate::config;
use crate::policy::{Check, Command};

pub fn has(preset: &str, check: &str) -> bool {
    turned_on(preset, check).is_some()
}

/// Whether the check runs unless a policy turns it off.
pub fn is_on(preset: &str, check: &str) -> bool {
    find(&format!("extends = ['{preset}']"), check).is_some()
}

/// Empty if the preset has no such check.
pub fn command(preset: &str, check: &str) -> String {
    turned_on(preset, check).and_then(|check| script(check.command)).unwrap_or_default()
}

pub fn fast_command(preset: &str, check: &str) -> Option<String> {
    script(turned_on(preset, check)?.fast_command?)
}

/// The globs and the command of the check's `select`. Both are empty if it has none.
pub fn select(preset: &str, check: &str) -> (Vec<String>, String) {
    let select = turned_on(preset, check).and_then(|check| check.select);
    select.map_or_else(Default::default, |select| {
        (select.files.patterns().iter().map(ToString::to_string).collect(), select.command)
    })
}

fn turned_on(preset: &str, check: &str) -> Option<Check> {
    find(&format!("extends = ['{preset}']\nchecks.{check}.enabled = true"), check)
}

fn find(policy: &str, name: &str) -> Option<Check> {
    let policy = config::load_from(&|_| Ok(policy.into())).ok()?;
    policy.checks.into_iter().find(|check| check.name == name)
}

fn script(command: Command) -> Option<String> {
    match command {
        Command::Shell(script) => Some(script),
        Command::Argv(_) => None,
    }
}
