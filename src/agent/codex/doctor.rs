//! What keeps Codex from running the hooks: its settings, and the two steps of trust.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{CLIENT, CONFIG, HOOKS, config, hooks_feature};
use crate::agent::doctor::{Finding, Patient, drill};
use crate::agent::install::json::items;
use crate::agent::install::{HookEvent, Settings};

const MANAGED: [&str; 3] =
    ["/etc/codex/config.toml", "/etc/codex/managed_config.toml", "/etc/codex/requirements.toml"];

pub(super) fn examine(patient: &Patient) -> Vec<Finding> {
    let user_folder = patient.environment.user_folder("CODEX_HOME", ".codex");
    let user_file = user_folder.join("config.toml");
    let hooks = Settings::read(&HOOKS, patient.root, HOOKS.path);

    let files = [user_file.clone(), patient.root.join(CONFIG)].into_iter();
    let files = files.chain(MANAGED.map(PathBuf::from));
    let faults = Finding::unusable(&hooks).into_iter().chain(files.filter_map(|it| switch(&it)));
    let mut findings = Finding::or_sound(faults.collect(), "settings", "none disables hooks");
    findings.extend(drill(&CLIENT, patient, patient.environment.variables.clone()));
    if hooks.holds_gate() {
        findings.push(match missing_trust(patient, &read(&user_file), &hooks) {
            Some((problem, fix)) => Finding::untrusted(&user_folder, problem, fix),
            None => Finding::sound("trust", "Codex trusts the folder and each hook"),
        });
    }
    findings
}

fn read(file: &Path) -> Value {
    config(&crate::config::read_file(file).unwrap_or_default())
}

fn switch(file: &Path) -> Option<Finding> {
    let config = read(file);
    let what = if hooks_feature(&config) == Some(false) {
        "turns `features.hooks` off"
    } else if config["allow_managed_hooks_only"] == true {
        "sets allow_managed_hooks_only"
    } else {
        return None;
    };
    let fix = "remove that key, or ask the file's administrator to";
    Some(Finding::fault("settings", format!("{} {what}", file.display()), fix))
}

fn missing_trust(
    patient: &Patient,
    user: &Value,
    hooks: &Settings,
) -> Option<(String, &'static str)> {
    let level =
        |folder: &Path| user["projects"][&*folder.to_string_lossy()]["trust_level"].as_str();
    if level(patient.root).or_else(|| level(patient.repository_above()?)) != Some("trusted") {
        let problem = "Codex does not trust this folder, so it runs none of these hooks";
        return Some((problem.to_owned(), CLIENT.first_start));
    }
    let file = patient.root.join(HOOKS.path);
    let waiting = HOOKS.events.iter().filter(|event| !is_trusted(user, &file, hooks, event));
    let names: Vec<_> = waiting.map(|event| event.name).collect();
    let problem = format!("Codex skips the hooks that you have not approved: {}", names.join(", "));
    (!names.is_empty()).then_some((problem, "start it here, and approve them under /hooks"))
}

/// The user's settings hold a hash of each approved hook, under the hook's place in its file.
fn is_trusted(user: &Value, file: &Path, hooks: &Settings, event: &HookEvent) -> bool {
    let name = snake_case(event.name);
    items(&hooks.value["hooks"][event.name]).enumerate().any(|(row, group)| {
        items(&group["hooks"]).enumerate().any(|(column, hook)| {
            let state = &user["hooks"]["state"][format!("{}:{name}:{row}:{column}", file.display())];
            let hashed = json!({"event_name": name, "hooks": [
                {"async": false, "command": hook["command"], "timeout": hook["timeout"], "type": "command"}
            ]});
            HOOKS.is_ours(hook)
                && state["enabled"] != false
                && state["trusted_hash"] == format!("sha256:{:x}", Sha256::digest(hashed.to_string()))
        })
    })
}

fn snake_case(name: &str) -> String {
    let parted =
        name.chars().flat_map(|letter| [letter.is_uppercase().then_some('_'), Some(letter)]);
    parted.flatten().skip(1).collect::<String>().to_lowercase()
}
