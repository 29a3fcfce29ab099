//! Every settings file that the client reads, and what in them turns the gate off.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{BLOCK_CAP, BLOCKS_IN_A_ROW, HOOKS, LOCAL_SETTINGS, SHARED_SETTINGS, settings};
use crate::agent::doctor::{Finding, Patient, drill, state_of_hooks};
use crate::agent::install::Settings;
use crate::agent::install::json::strings;
use crate::config;

/// On Linux, then on macOS.
const MANAGED_FOLDERS: [&str; 2] = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"];
/// What a device profile manages on macOS. It is not JSON.
const PROFILE: &str = "/Library/Managed Preferences/com.anthropic.claudecode.plist";
/// An organisation's server-managed settings. The file lies beside the user's own.
const REMOTE_SETTINGS: &str = "remote-settings.json";
/// Managed keys that keep a project's hooks from running.
const MANAGED_KEYS: [&str; 2] = ["allowManagedHooksOnly", "strictPluginOnlyCustomization"];
/// The client runs no hook of a project when it starts with one of these on.
const HOOKLESS_MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

pub(super) fn examine(patient: &Patient) -> Vec<Finding> {
    let layers = Layers::read(patient);
    let variables = layers.environment(patient);
    let mut findings = layers.findings(patient);
    findings.extend(profile());
    findings.extend(state_of_hooks(patient, &variables));
    findings.extend(drill(&super::CLIENT, patient, variables));
    let plugin = "; the verify plugin holds it in the folders below";
    findings.extend(patient.other_start(&super::CLIENT, plugin));
    findings
}

/// The files with their names, lowest precedence first.
struct Layers(Vec<(String, Settings<'static>)>);

impl Layers {
    fn read(patient: &Patient) -> Self {
        let user = settings::user_file(patient.environment);
        let remote = user.with_file_name(REMOTE_SETTINGS);
        // The client also loads the local settings at the top of the repository.
        let above = patient.repository_above().map(|top| top.join(LOCAL_SETTINGS));
        let files = [user, SHARED_SETTINGS.into(), LOCAL_SETTINGS.into()].into_iter().chain(above);
        let managed = MANAGED_FOLDERS.into_iter().flat_map(managed_files).chain([remote]);
        let read = |file: PathBuf| {
            let name = file.to_string_lossy().into_owned();
            let settings = Settings::read(&HOOKS, patient.root, &name);
            (name, settings)
        };
        Self(files.chain(managed).map(read).collect())
    }

    /// The environment in which the client starts a hook.
    fn environment(&self, patient: &Patient) -> BTreeMap<String, String> {
        let loaded = self.0.iter().filter(|(_, settings)| settings.fault.is_none());
        let set = loaded.flat_map(|(_, layer)| settings::env(layer));
        let mut variables = patient.environment.variables.clone();
        variables.extend(set.map(|(name, value)| (name.to_owned(), value)));
        variables
    }

    fn findings(&self, patient: &Patient) -> Vec<Finding> {
        let findings = self.0.iter().flat_map(|(name, file)| faults(name, file));
        let findings = findings.chain(hookless_modes(&patient.environment.variables)).collect();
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
    let mut faults = Vec::from_iter(Finding::unusable(settings));
    if settings.has_bom {
        let problem = format!("{name} starts with a byte order mark, which JSON forbids");
        faults.push(fault(problem, "save it as UTF-8 without one"));
    }
    if settings::disables_hooks(settings) {
        faults.push(fault(format!("{name} sets disableAllHooks"), "remove that key"));
    }
    let is_managed = name.ends_with(REMOTE_SETTINGS)
        || MANAGED_FOLDERS.iter().any(|folder| name.starts_with(folder));
    // `strictPluginOnlyCustomization` may also be a list of what it restricts.
    let stops_hooks =
        |key: &&str| settings.is_on(key) || strings(&settings.value[key]).contains(&"hooks");
    if let Some(key) = MANAGED_KEYS.into_iter().filter(|_| is_managed).find(stops_hooks) {
        let fix = "ask its administrator to add the hooks of `verify gen claude --print settings`";
        faults.push(fault(format!("{name} sets {key}"), fix));
    }
    faults
}

fn profile() -> Option<Finding> {
    let bytes = config::read_file(Path::new(PROFILE)).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let key = MANAGED_KEYS.into_iter().chain(["disableAllHooks"]).find(|key| text.contains(key))?;
    let problem = format!("{PROFILE} names {key}, which can turn these hooks off");
    Some(Finding::advice("settings", problem, "ask its administrator"))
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
