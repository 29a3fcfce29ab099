//! What keeps Copilot CLI from running the hooks: its settings, and an untrusted folder.

use std::path::{Path, PathBuf};

use super::stop::BLOCKS_PER_PROMPT;
use super::{CLIENT, HOOKS, WIRING, disables_hooks, settings};
use crate::agent::doctor::{Finding, Patient, drill};
use crate::agent::install::Settings;
use crate::agent::install::json::strings;
use crate::config;

pub(super) fn examine(patient: &Patient) -> Vec<Finding> {
    let Patient { root, environment, policy, .. } = *patient;
    let user_folder = environment.user_folder("COPILOT_HOME", ".copilot");
    let user_files = ["config.json", "settings.json"].map(|name| user_folder.join(name));
    let read = |file: &Path| config::read_file(&root.join(file)).unwrap_or_default();

    let mut faults = Vec::from_iter(Finding::unusable(&Settings::read(&HOOKS, root, HOOKS.path)));
    let files = WIRING.settings.iter().map(PathBuf::from).chain(user_files.clone());
    faults.extend(files.filter(|file| disables_hooks(&read(file))).map(|file| {
        let problem = format!("{} sets disableAllHooks", file.display());
        Finding::fault("settings", problem, "remove that key")
    }));
    faults.extend(patient.repository_above().map(|top| {
        let problem = format!("Copilot CLI loads hooks only from {}", top.display());
        Finding::fault("settings", problem, "put a verify.toml there, and wire that")
    }));
    let mut findings = Finding::or_sound(faults, "settings", "none disables hooks");
    findings.extend(drill(&CLIENT, patient, environment.variables.clone()));

    let lists_root = |file: &PathBuf| {
        let settings = settings(&read(file));
        strings(&settings["trustedFolders"]).iter().any(|folder| root.starts_with(folder))
    };
    let is_trusted =
        environment.get("COPILOT_ALLOW_ALL") == Some("true") || user_files.iter().any(lists_root);
    findings.push(if is_trusted {
        Finding::sound("trust", "Copilot CLI trusts the folder")
    } else {
        let problem = "Copilot CLI does not trust this folder, so it runs none of these hooks";
        let fix = "start it here and have it remember the folder; unattended, pass --trust-folder";
        Finding::untrusted(&user_folder, problem, fix)
    });
    let attempts = policy.budget.attempts;
    if attempts > BLOCKS_PER_PROMPT {
        let problem = format!("Copilot CLI allows {BLOCKS_PER_PROMPT} blocks, not {attempts}");
        findings.push(Finding::advice("budget", problem, "lower `budget.attempts`"));
    }
    findings
}
