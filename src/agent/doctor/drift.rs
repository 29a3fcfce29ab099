//! Whether the generated files are there and follow the policy.

use super::{Finding, Patient};
use crate::agent::Client;
use crate::agent::install::{Change, STOP_TIMEOUT, Settings};
use crate::engine::longest_duration;

pub(super) fn findings(client: &Client, patient: &Patient) -> Vec<Finding> {
    let Patient { root, policy, phase, .. } = *patient;
    let regenerate = &format!("run `verify gen {}`", client.name.as_str());
    let mut findings = match client.installation(root, policy) {
        Ok(changes) => (changes.iter().filter_map(Change::drift))
            .map(|drift| Finding::fault("drift", drift, regenerate))
            .collect(),
        // The client's own examination names a fault of its settings.
        Err(_) if Settings::read(&client.hooks, root, client.hooks.path).fault.is_some() => {
            return Vec::new();
        }
        Err(error) => vec![Finding::fault("drift", error, regenerate)],
    };
    let needed = longest_duration(policy, policy.agent(client.name).fast_stop).as_secs();
    if needed > STOP_TIMEOUT {
        let problem = format!("a stop has {STOP_TIMEOUT} s, but the checks may need {needed} s");
        findings.push(Finding::advice("timeout", problem, "lower their `timeout`"));
    }
    let rules = client.phase_change(root, policy, phase).ok().flatten();
    if rules.is_some_and(|change| change.is_needed()) && !patient.gate.lock_tests {
        let problem = format!("the deny rules on tests do not follow the {phase} phase");
        findings.push(Finding::advice("drift", problem, regenerate));
    }
    Finding::or_sound(findings, "drift", "the generated files follow the policy")
}
