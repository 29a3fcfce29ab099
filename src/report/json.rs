//! `--format json`. Its keys are an interface: add to them, and rename none.

use serde_json::{Value, json};

use crate::policy::{CheckResult, Failure, Report};

pub fn render(report: &Report) -> String {
    let report = json!({
        "outcome": report.outcome(),
        "mode": report.mode,
        "red_phase": report.red_phase,
        "checks": report.checks.iter().map(check).collect::<Vec<_>>(),
        "violations": report.violations,
        "notices": report.notices,
    });
    format!("{report:#}")
}

fn check(check: &CheckResult) -> Value {
    json!({
        "name": check.name,
        "status": check.status,
        "reason": check.reason,
        "hint": check.hint,
        "failures": check.failures.iter().map(failure).collect::<Vec<_>>(),
        "failure_count": check.failure_count,
        "tests_run": check.tests_run,
        "flaky": check.flaky,
        "quarantined": check.quarantined,
        "cached": check.cached,
        "already_failing": check.already_failing,
        "duration_ms": check.duration_ms,
        "log": check.log,
    })
}

fn failure(failure: &Failure) -> Value {
    let Failure { test, file, line, message, kind, .. } = failure;
    json!({ "test": test, "file": file, "line": line, "message": message, "kind": kind })
}
