//! Weak spots that are the team's to weigh.

use std::collections::BTreeMap;

use super::{Finding, Patient, dependencies};
use crate::config;
use crate::policy::CheckKind;
use crate::report::words::ago;
use crate::tree::git;

pub(super) fn findings(patient: &Patient) -> Vec<Finding> {
    let mut findings = unguarded_dependencies(patient);
    if patient.policy.checks.iter().all(|check| check.kind != CheckKind::Test) {
        let problem = "no check is a test check, so a run in which no test ran would pass";
        findings.push(Finding::advice(
            "tests",
            problem,
            "set `kind = \"test\"` on your test runner",
        ));
    }
    if config::lint(patient.root).warning_count > 0 {
        let problem = "a part of the policy cannot work as meant";
        findings.push(Finding::advice("policy", problem, "run `verify lint-config`"));
    }
    findings.push(activity(patient));
    findings
}

fn unguarded_dependencies(&Patient { root, policy, .. }: &Patient) -> Vec<Finding> {
    let mut users = BTreeMap::new();
    for check in &policy.checks {
        for path in dependencies::of(check) {
            users.entry(path).or_insert(&check.name);
        }
    }
    users.retain(|path, _| {
        policy.guard(path).is_none()
            && policy.scope.permits(path)
            && path.under(root).is_file()
            // Installed tools are not the project's files.
            && !git::is_ignored(root, path)
    });
    let advise = |(path, check)| {
        let problem =
            format!("the check `{check}` depends on {path}, which the agent may change unseen");
        Finding::advice("protect", problem, "add it to `protect.paths` or `protect.watch`")
    };
    users.into_iter().map(advise).collect()
}

fn activity(patient: &Patient) -> Finding {
    let Some(time) = patient.gate.last_hook_time(patient.root) else {
        let fix = "start your agent in the folder of verify.toml";
        return Finding::advice("activity", "no hook has seen an agent work here yet", fix);
    };
    let age = time.elapsed().unwrap_or_default();
    Finding::sound("activity", format!("a hook last ran {}", ago(age)))
}
