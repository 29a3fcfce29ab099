//! Whether other clones, and the human's own commands, see what the hooks see.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Finding, Patient};
use crate::agent::Client;
use crate::policy::RelPath;
use crate::tree::git;

const STATE_VARIABLE: &str = "VERIFY_STATE_DIR";

/// The files that hold the gate, if a fresh clone would lack them.
pub(super) fn uncommitted_files(patient: &Patient, clients: &[&Client]) -> Vec<Finding> {
    let Patient { root, policy, .. } = *patient;
    let Ok(tracked) = git::Tracked::list(root) else { return Vec::new() };
    let hooks = clients.iter().map(|client| RelPath::new(client.hooks.path));
    // A preset may come with an installed package, and be ignored with it.
    let files = hooks.chain(policy.files.first().cloned());
    let is_missing = |file: &RelPath| {
        file.under(root).exists() && !tracked.paths().any(|path| path == file.as_str().as_bytes())
    };
    let report = |file: RelPath| {
        let harm = "so other clones and worktrees have no gate";
        if git::is_ignored(root, &file) {
            Finding::fault("git", format!("git ignores {file}, {harm}"), "commit the file")
        } else {
            Finding::advice("git", format!("git does not track {file}, {harm}"), "commit it")
        }
    };
    files.filter(is_missing).map(report).collect()
}

/// `variables` are those that a client gives its hooks.
pub fn state_of_hooks(patient: &Patient, variables: &BTreeMap<String, String>) -> Option<Finding> {
    let other = variables.get(STATE_VARIABLE).filter(|other| !other.is_empty())?;
    if Path::new(other) == patient.environment.state_folder
        || patient.environment.get(STATE_VARIABLE) == Some(other)
    {
        return None;
    }
    let problem = format!(
        "the settings' `env` puts the hooks' state in {other}, so a phase or an acceptance from \
         this terminal never reaches them"
    );
    let fix = format!("set {STATE_VARIABLE} to the same folder here, or take it out of `env`");
    Some(Finding::fault("state", problem, fix))
}

/// Whether the state folder can be written. The trial turn uses another, so it cannot tell.
pub(super) fn state(patient: &Patient) -> Option<Finding> {
    let folder = &patient.environment.state_folder;
    let nearest = folder.ancestors().find(|folder| folder.exists());
    let error = tempfile::tempfile_in(nearest.unwrap_or(Path::new("."))).err()?;
    let problem = format!("cannot write to {}: {}", folder.display(), error.kind());
    Some(Finding::fault("state", problem, format!("set {STATE_VARIABLE} to a folder of yours")))
}
