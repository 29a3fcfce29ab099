//! `--format json`. Its keys are an interface: add to them, and rename none.

use serde_json::{Value, json};

use crate::gate::Status;
use crate::platform::Time;
use crate::policy::{CheckResult, Failure, Finding, Report};

pub fn render(report: &Report) -> String {
    format!("{:#}", of_report(report))
}

/// The keys of a run, for the tree as it is now, and what else `verify status` knows.
pub fn status(status: &Status) -> String {
    let mut all = of_report(&status.report);
    let time = |time: Time| humantime::format_rfc3339_seconds(time.into()).to_string();
    let (outcome, summary) = (status.summary.outcome(), super::status::headline(status));
    let last_turn = status.last_turn.as_ref().map(|turn| {
        json!({"at": time(turn.at), "summary": super::status::describe(&turn.standing), "holds": status.last_turn_holds})
    });
    let flaky = status.flaky.iter().map(|it| json!({"check": it.check, "tests": it.tests}));
    let recovered = status
        .recovered
        .iter()
        .map(|(check, entry, passes)| json!({"check": check, "entry": entry, "passes": passes}));
    let verifier = status
        .verdict
        .as_ref()
        .map(|it| json!({"passed": it.passed && it.voided_by.is_none(), "gaps": it.gaps}));
    for (key, value) in [
        ("outcome", json!(outcome)),
        ("summary", json!(summary)),
        ("phase", json!(status.phase)),
        ("last_turn", json!(last_turn)),
        ("lost_state", json!(status.lost)),
        ("verifier", json!(verifier)),
        ("flaky", flaky.collect()),
        ("recovered", recovered.collect()),
    ] {
        all[key] = value;
    }
    format!("{all:#}")
}

fn of_report(report: &Report) -> Value {
    let violation = |it: &Finding| json!({"rule": it.rule(), "path": it.path, "message": it.with_advice(report.reader)});
    let question = |it: &Finding| json!({"rule": it.rule(), "path": it.path, "test": it.test(), "message": it.to_string()});
    json!({
        "outcome": report.outcome(),
        "mode": report.mode,
        "red_phase": report.red_phase,
        "checks": report.checks.iter().map(check).collect::<Vec<_>>(),
        "violations": report.violations.iter().map(violation).collect::<Vec<_>>(),
        "questions": report.questions.iter().map(question).collect::<Vec<_>>(),
        "notices": report.notes.iter().map(ToString::to_string).collect::<Vec<_>>(),
    })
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
