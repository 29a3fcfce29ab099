//! What keeps Gemini CLI from running the hooks: its settings, and an untrusted folder.

use std::path::{Path, PathBuf};

use super::{CLIENT, HOOKS, switch};
use crate::agent::Environment;
use crate::agent::doctor::{Finding, Patient, drill};
use crate::agent::install::Settings;

/// On Linux, then on macOS.
const MANAGED_FOLDERS: [&str; 2] = ["/etc/gemini-cli", "/Library/Application Support/GeminiCli"];

pub(super) fn examine(patient: &Patient) -> Vec<Finding> {
    let Patient { root, environment, .. } = *patient;
    let user_folder = environment.user_folder("GEMINI_CLI_HOME", "").join(".gemini");
    let user_file = user_folder.join("settings.json");
    let read = |file: &Path| Settings::read(&HOOKS, root, &file.to_string_lossy());

    let mut faults = Vec::new();
    for file in [user_file.clone(), HOOKS.path.into()].into_iter().chain(managed(environment)) {
        let settings = read(&file);
        faults.extend(Finding::unusable(&settings));
        faults.extend(switch(&settings).map(|what| {
            let fix = "remove that key, or ask the file's administrator to";
            Finding::fault("settings", format!("{} {what}", file.display()), fix)
        }));
    }
    let mut findings = Finding::or_sound(faults, "settings", "none disables hooks");
    findings.extend(drill(&CLIENT, patient, environment.variables.clone()));

    let list = environment.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map(PathBuf::from);
    let list = read(&list.unwrap_or_else(|| user_folder.join("trustedFolders.json")));
    let is_trusted = environment.get("GEMINI_CLI_TRUST_WORKSPACE") == Some("true")
        || read(&user_file).value["security"]["folderTrust"]["enabled"] == false
        || trusts(&list, root);
    findings.push(if is_trusted {
        Finding::sound("trust", "Gemini CLI trusts the folder")
    } else {
        let problem = "Gemini CLI does not trust this folder, so it runs none of these hooks";
        let fix = "start it here and trust the folder; unattended, set \
                   GEMINI_CLI_TRUST_WORKSPACE=true, since --skip-trust loads no hooks";
        Finding::untrusted(&user_folder, problem, fix)
    });
    findings.extend(patient.other_start(&CLIENT, ""));
    findings
}

fn managed(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let files =
        |folder| ["system-defaults.json", "settings.json"].map(|it| Path::new(folder).join(it));
    let moved = ["GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "GEMINI_CLI_SYSTEM_SETTINGS_PATH"];
    let moved = moved.into_iter().filter_map(|name| environment.get(name).map(PathBuf::from));
    MANAGED_FOLDERS.into_iter().flat_map(files).chain(moved)
}

/// Of the rules that cover `root`, the one with the longest path counts.
fn trusts(list: &Settings, root: &Path) -> bool {
    let covers = |(path, level): &(&String, &serde_json::Value)| {
        let path = Path::new(path);
        root.starts_with(path.parent().filter(|_| **level == "TRUST_PARENT").unwrap_or(path))
    };
    let rules = list.value.as_object().into_iter().flatten().filter(covers);
    rules.max_by_key(|(path, _)| path.len()).is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}
