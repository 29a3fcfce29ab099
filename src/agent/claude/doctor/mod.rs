//! Finds whatever would let a red turn through.

mod advice;
mod dependencies;
mod drift;
mod drill;
mod finding;
mod layers;
mod sharing;

use std::collections::BTreeMap;
use std::path::Path;

pub use finding::{Finding, Level};

use super::wiring::{Event, SHARED_SETTINGS, Settings};
use crate::engine;
use crate::gate::Gate;
use crate::policy::{Phase, Policy};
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
    /// The user's own settings for Claude Code.
    pub user_settings: &'a Path,
    pub variables: &'a BTreeMap<String, String>,
}

/// What is sound first, the faults last.
pub fn examine(patient: &Patient) -> Vec<Finding> {
    let repository = git::Repository::discover(patient.root);
    let repository = repository.as_ref().map(git::Repository::top);
    let shared = Settings::read(patient.root, SHARED_SETTINGS);
    let layers = Layers::read(patient, repository);
    let hook_variables = layers.environment(patient);

    let mut findings = layers.findings(patient);
    findings.extend(drift::findings(patient, &shared));
    if shared.entries(Event::Stop).next().is_some() {
        findings.push(drill::run(&shared, hook_variables.clone()));
    }
    findings.extend(sharing::ignored_files(patient));
    findings.extend(sharing::state(patient, &hook_variables));
    findings.extend(services(patient));
    findings.extend(advice::findings(patient, repository));
    findings.sort_by_key(|finding| finding.level);
    findings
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
