//! Every settings file that the client reads, and what in them turns the gate off.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Finding, Patient};
use crate::agent::claude::BLOCKS_IN_A_ROW;
use crate::agent::claude::wiring::{BLOCK_CAP, LOCAL_SETTINGS, SHARED_SETTINGS, Settings};

/// On Linux, then on macOS.
const MANAGED_FOLDERS: [&str; 2] = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"];
/// The client runs no hook of a project when it starts with one of these on.
const HOOKLESS_MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

/// The files with their names, lowest precedence first.
pub(super) struct Layers(Vec<(String, Settings)>);

impl Layers {
    pub fn read(patient: &Patient, repository: Option<&Path>) -> Self {
        let user = patient.user_settings.to_owned();
        // The client also loads the local settings at the top of the repository.
        let above =
            repository.filter(|top| *top != patient.root).map(|top| top.join(LOCAL_SETTINGS));
        let files = [user, SHARED_SETTINGS.into(), LOCAL_SETTINGS.into()].into_iter().chain(above);
        let read = |file: PathBuf| {
            let name = file.to_string_lossy().into_owned();
            let settings = Settings::read(patient.root, &name);
            (name, settings)
        };
        Self(files.chain(MANAGED_FOLDERS.into_iter().flat_map(managed_files)).map(read).collect())
    }

    /// The environment in which the client starts a hook.
    pub fn environment(&self, patient: &Patient) -> BTreeMap<String, String> {
        let loaded = self.0.iter().filter(|(_, settings)| settings.fault.is_none());
        let set = loaded.flat_map(|(_, settings)| settings.env());
        let mut variables = patient.variables.clone();
        variables.extend(set.map(|(name, value)| (name.to_owned(), value)));
        variables
    }

    pub fn findings(&self, patient: &Patient) -> Vec<Finding> {
        let findings = self.0.iter().flat_map(|(name, file)| faults(name, file));
        let findings = findings.chain(hookless_modes(patient.variables)).collect();
        let mut findings = Finding::or_sound(
            findings,
            "settings",
            "every layer is valid, and none disables hooks",
        );
        let cap = self.environment(patient).get(BLOCK_CAP).and_then(|cap| cap.parse().ok());
        let (cap, attempts) = (cap.unwrap_or(BLOCKS_IN_A_ROW), patient.policy.budget.attempts);
        if (1..attempts).contains(&cap) {
            let problem = format!("Claude Code allows {cap} blocks in a row, not {attempts}");
            let fix =
                format!("lower `budget.attempts`, or raise {BLOCK_CAP} in the settings' `env`");
            findings.push(Finding::advice("budget", problem, fix));
        }
        findings
    }
}

fn faults(name: &str, settings: &Settings) -> Vec<Finding> {
    let fault = |problem: String, fix| Finding::fault("settings", problem, fix);
    let mut faults = Vec::new();
    if let Some(error) = &settings.fault {
        faults.push(fault(error.to_string(), "mend it, or Claude Code ignores the whole file"));
    }
    if settings.has_bom {
        let problem = format!("{name} starts with a byte order mark, which JSON forbids");
        faults.push(fault(problem, "save it as UTF-8 without one"));
    }
    if settings.disables_hooks() {
        faults.push(fault(format!("{name} sets disableAllHooks"), "remove that key"));
    }
    let is_managed = MANAGED_FOLDERS.iter().any(|folder| name.starts_with(folder));
    if is_managed && settings.is_on("allowManagedHooksOnly") {
        let fix = "ask its administrator to add the hooks of `verify gen claude --print settings`";
        faults.push(fault(format!("{name} sets allowManagedHooksOnly"), fix));
    }
    faults
}

fn hookless_modes(variables: &BTreeMap<String, String>) -> impl Iterator<Item = Finding> {
    let is_on = |value: &String| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase());
    let set =
        HOOKLESS_MODES.into_iter().filter(move |name| variables.get(*name).is_some_and(is_on));
    set.map(|name| {
        let problem = format!("{name} is set, so Claude Code runs none of these hooks");
        Finding::fault("settings", problem, "unset it in the shell that starts Claude Code")
    })
}

fn managed_files(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(folder);
    let entries = folder.join("managed-settings.d").read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files
}
