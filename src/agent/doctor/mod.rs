//! Finds whatever would let a red turn through.

mod advice;
mod dependencies;
mod drift;
mod drill;
mod finding;
mod sharing;

use std::path::Path;

pub(super) use drill::drill;
pub use finding::{Finding, Level};
pub(super) use sharing::state_of_hooks;

use super::{CLIENTS, Client, Environment, installed, namesake, seen_in};
use crate::engine;
use crate::gate::{self, Gate, RunOptions};
use crate::policy::{Phase, Policy};
use crate::tree::git;

/// A project, and the surroundings in which an agent would be started on it.
#[derive(Debug, Clone, Copy)]
pub struct Patient<'a> {
    pub root: &'a Path,
    pub policy: &'a Policy,
    pub phase: Phase,
    pub gate: &'a Gate,
    pub no_container: bool,
    pub environment: &'a Environment,
}

impl Patient<'_> {
    /// The top of the repository, if the project lies below it.
    pub(super) fn repository_above(&self) -> Option<&Path> {
        git::checkout_around(self.root).filter(|top| *top != self.root)
    }

    /// For a client that loads hooks only from the folder that it starts in.
    pub(super) fn other_start(&self, client: &Client, more_advice: &str) -> Option<Finding> {
        let cwd = self.environment.cwd.as_path();
        let folder = if cwd == self.root { self.repository_above()? } else { cwd }.display();
        let problem = format!("started in {folder}, {} loads none of these hooks", client.title);
        let fix = format!("start it in {}{more_advice}", self.root.display());
        Some(Finding::advice("start", problem, fix))
    }
}

/// All findings, with the `ok` lines first and the faults last.
pub fn examine(patient: &Patient) -> Vec<Finding> {
    let seen = seen_in(patient.root);
    let mut clients = installed(patient.root);
    if clients.is_empty() {
        clients.push(seen.first().unwrap_or(&CLIENTS[0]));
    }
    let mut findings = Vec::new();
    for client in &clients {
        for mut finding in wiring(client, patient) {
            if clients.len() > 1 {
                finding.topic = format!("{} {}", client.name.as_str(), finding.topic);
            }
            findings.push(finding);
        }
    }
    let is_free = |client: &&Client| clients.iter().all(|wired| wired.name != client.name);
    findings.extend(seen.into_iter().filter(is_free).map(|client| {
        let problem = format!("the project shows signs of {}, which is not held", client.title);
        Finding::advice("agents", problem, format!("run `verify gen {}`", client.name.as_str()))
    }));
    findings.extend(sharing::uncommitted_files(patient, &clients));
    findings.extend(sharing::state(patient));
    findings.extend(services(patient));
    findings.extend(advice::findings(patient));
    findings.sort_by_key(|finding| finding.level);
    findings
}

/// Whether each test check can be rerun in a copy. This runs those checks, so it comes last.
pub fn reruns(patient: &Patient, options: &RunOptions) -> gate::Result<Vec<Finding>> {
    let finding = |probed| match probed {
        Ok(fact) => Finding::sound("reruns", fact),
        // A changed test is then a question, so no red turn gets through.
        Err(problem) => Finding::new(Level::Advice, "reruns", problem),
    };
    Ok(patient.gate.probe_reruns(patient.root, options)?.into_iter().map(finding).collect())
}

fn wiring(client: &Client, patient: &Patient) -> Vec<Finding> {
    let mut findings = drift::findings(client, patient);
    findings.extend((client.examine)(patient));
    findings.extend(namesake::find(client, patient.root).map(|file| {
        let problem = format!("{} is also named verifier, so no verdict counts", file.display());
        Finding::advice("verifier", problem, "give it another `name`")
    }));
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
