//! Whether the generated files are there and follow the policy.

use super::{Finding, Patient};
use crate::agent::claude::wiring::{self, Event, Settings};

const REGENERATE: &str = "run `verify gen claude`";

pub(super) fn findings(patient: &Patient, shared: &Settings) -> Vec<Finding> {
    let Patient { root, policy, phase, .. } = *patient;
    let mut findings = match wiring::installation(root, policy) {
        Ok(changes) => (changes.iter().filter_map(wiring::Change::drift))
            .map(|drift| Finding::fault("drift", drift, REGENERATE))
            .collect(),
        // The settings' own fault has its line already.
        Err(_) if shared.fault.is_some() => return Vec::new(),
        Err(error) => vec![Finding::fault("drift", error, REGENERATE)],
    };
    let needed = wiring::stop_timeout(policy);
    let timeouts = shared.entries(Event::Stop).map(|entry| entry.timeout());
    if let Some(timeout) = timeouts.max().filter(|&timeout| timeout < needed) {
        let problem = format!("the Stop hook has {timeout} s, but the checks may need {needed} s");
        findings.push(Finding::fault("timeout", problem, REGENERATE));
    }
    let is_stale = wiring::phase_rules(root, policy, phase).is_ok_and(|change| change.is_needed());
    if is_stale && !patient.gate.lock_tests {
        let problem = format!("the deny rules on tests do not follow the {phase} phase");
        findings.push(Finding::advice("drift", problem, REGENERATE));
    }
    Finding::or_sound(findings, "drift", "the generated files follow the policy")
}
