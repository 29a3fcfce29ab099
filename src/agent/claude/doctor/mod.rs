//! Finds whatever would let a red turn through.

mod advice;
mod dependencies;
mod drift;
mod drill;
mod finding;
mod layers;

use std::collections::BTreeMap;
use std::path::Path;

pub use finding::{Finding, Level};

use super::wiring::{Event, SETTINGS_FILES, Settings};
use crate::engine;
use crate::gate::Gate;
use crate::policy::{Phase, Policy, RelPath};
use crate::state::Store;
use crate::tree::git;
use layers::Layers;

/// A project, and the surroundings in which Claude Code would be started on it.
#[derive(Debug, Clone, Copy)]
pub struct Patient<'a> {
    pub root: &'a Path,
    pub policy: &'a Policy,
    pub phase: Phase,
    pub cwd: &'a Path,
    pub gate: &'a Gate,
    pub no_container: bool,
    /// Holds the user's own settings of Claude Code.
    pub client_folder: &'a Path,
    pub variables: &'a BTreeMap<String, String>,
}

/// What is sound first, the faults last.
pub fn examine(patient: &Patient) -> Vec<Finding> {
    let repository = git::Repository::discover(patient.root);
    let repository = repository.as_ref().map(git::Repository::top);
    let shared = Settings::read(patient.root, SETTINGS_FILES[0]);
    let layers = Layers::read(patient, repository);

    let mut findings = layers.findings(patient);
    findings.extend(drift::findings(patient, &shared));
    if shared.entries(Event::Stop).next().is_some() {
        findings.push(drill::run(&shared, layers.environment(patient)));
    }
    findings.extend(ignored_settings(patient.root));
    findings.extend(unwritable_state(&patient.gate.store));
    findings.extend(services(patient));
    findings.extend(advice::findings(patient, repository));
    findings.sort_by_key(|finding| finding.level);
    findings
}

fn ignored_settings(root: &Path) -> Option<Finding> {
    let [shared, local] = SETTINGS_FILES;
    git::is_ignored(root, &RelPath::new(shared)).then(|| {
        let problem = format!("git ignores {shared}, so other clones and worktrees have no gate");
        Finding::fault("git", problem, format!("ignore only {local}, and commit the file"))
    })
}

/// The drill has a state folder of its own, so it says nothing of this one.
fn unwritable_state(store: &Store) -> Option<Finding> {
    let nearest = store.folder().ancestors().find(|folder| folder.exists());
    let error = tempfile::tempfile_in(nearest.unwrap_or(Path::new("."))).err()?;
    let problem = format!("cannot write to {}: {}", store.folder().display(), error.kind());
    Some(Finding::fault("state", problem, "set VERIFY_STATE_DIR to a folder of yours"))
}

fn services(patient: &Patient) -> Vec<Finding> {
    let Patient { root, policy, phase, no_container, .. } = *patient;
    if no_container || policy.checks.iter().all(|check| check.container.is_none()) {
        return Vec::new();
    }
    let faults = engine::probe_services(root, policy, phase.locks_tests());
    let faults = faults.into_iter().map(|fault| Finding::new(Level::Fault, "services", fault));
    let mut findings =
        Finding::or_sound(faults.collect(), "services", "each is ready for its checks");
    if phase.locks_tests() {
        findings.extend(engine::read_only_mount(root, policy).into_iter().map(|mount| {
            Finding::new(if mount.in_force { Level::Sound } else { Level::Advice }, "mount", mount)
        }));
    }
    findings
}
