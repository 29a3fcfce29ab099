//! Whether other clones, and the human's own commands, see what the hooks see.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Finding, Patient};
use crate::agent::claude::wiring::{LOCAL_SETTINGS, SHARED_SETTINGS};
use crate::policy::RelPath;
use crate::tree::git;

const STATE_VARIABLE: &str = "VERIFY_STATE_DIR";

pub(super) fn ignored_files(&Patient { root, policy, .. }: &Patient) -> Vec<Finding> {
    let fault = |file: &RelPath, fix: String| {
        let problem = format!("git ignores {file}, so other clones and worktrees have no gate");
        git::is_ignored(root, file).then(|| Finding::fault("git", problem, fix))
    };
    let settings = fault(
        &RelPath::new(SHARED_SETTINGS),
        format!("ignore only {LOCAL_SETTINGS}, and commit the file"),
    );
    // A preset may come with an installed package, and be ignored with it.
    let policy_file = policy.files.first().and_then(|file| fault(file, "commit the file".into()));
    settings.into_iter().chain(policy_file).collect()
}

/// The drill has a state folder of its own, so it says nothing of this one.
pub(super) fn state(patient: &Patient, of_hooks: &BTreeMap<String, String>) -> Option<Finding> {
    let folder = patient.gate.store.folder();
    if let Some(other) = of_hooks.get(STATE_VARIABLE)
        && !other.is_empty()
        && Path::new(other) != folder
        && patient.variables.get(STATE_VARIABLE) != Some(other)
    {
        let problem = format!(
            "the settings' `env` puts the hooks' state in {other}, so a phase or an acceptance \
             from this terminal never reaches them"
        );
        let fix = format!("set {STATE_VARIABLE} to the same folder here, or take it out of `env`");
        return Some(Finding::fault("state", problem, fix));
    }
    let nearest = folder.ancestors().find(|folder| folder.exists());
    let error = tempfile::tempfile_in(nearest.unwrap_or(Path::new("."))).err()?;
    let problem = format!("cannot write to {}: {}", folder.display(), error.kind());
    Some(Finding::fault("state", problem, format!("set {STATE_VARIABLE} to a folder of yours")))
}
