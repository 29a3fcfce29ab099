//! `verify status`: one screen for a human who comes back.

use super::text;
use super::words::ago;
use crate::engine::{REASON_LIMIT, plain_line};
use crate::gate::{Standing, Status};
use crate::policy::guard::name_some;
use crate::policy::{Mode, Phase, Report};

const ERRORS_LIMIT: usize = 1000;
/// The most rows of one kind.
const ROWS: usize = 5;

/// `mounts` say whether the read-only mount is in force in each service.
pub fn render(status: &Status, mounts: &[String]) -> String {
    let mut lines = vec![headline(status).to_owned()];
    lines.extend(history(status));
    lines.push(row("phase", &status.phase.to_string()));
    lines.extend(mounts.iter().map(|mount| row("", mount)));
    lines.extend(status.reservations.iter().take(ROWS).map(|why| row("to review", why)));
    for flaky in status.flaky.iter().take(ROWS) {
        let tests = name_some(&flaky.tests).map(|tests| format!(" ({tests})")).unwrap_or_default();
        let advice = "changed its verdict on an unchanged tree; quarantine it";
        lines.push(row("flaky", &format!("{}{tests} {advice}", flaky.check)));
    }
    let faults = standing_faults(status);
    lines.extend(Some(text::digest(&faults, ERRORS_LIMIT)).filter(|errors| !errors.is_empty()));
    lines.extend(next_step(status, &faults).map(|step| row("next", step)));
    lines.join("\n")
}

fn row(label: &str, text: &str) -> String {
    format!("{label:10} {}", plain_line(text, 2 * REASON_LIMIT))
}

/// The rows on the last turn, and on a run that came after it.
fn history(status: &Status) -> Vec<String> {
    let dated = |at, standing| format!("{}, {}", ago(status.now.since(at)), describe(standing));
    let mut rows = Vec::new();
    if let Some(turn) = &status.last_turn {
        let since = if status.last_turn_holds { "" } else { "; the tree has changed since" };
        rows.push(row("last turn", &(dated(turn.at, &turn.standing) + since)));
        rows.extend(turn.notices.iter().map(|notice| row("", notice)));
    }
    if let Some(run) = &status.later_run {
        rows.push(row("last run", &dated(run.finished, &run.standing)));
    }
    rows
}

/// The checks that failed on this very tree, and the violations that wait.
fn standing_faults(status: &Status) -> Report {
    let report = match (&status.report, status.standing()) {
        (Some(report), Some(Standing::NotVerified(_))) => report.clone(),
        _ => Report::new(Mode::Full, Vec::new()),
    };
    Report { violations: status.violations.clone(), ..report }
}

fn needs_review(status: &Status) -> bool {
    !status.violations.is_empty() || !status.reservations.is_empty()
}

fn headline(status: &Status) -> &'static str {
    match status.standing() {
        Some(Standing::RightlyRed) if status.is_green() => {
            "OK red: a test fails by assertion on this tree, as the red phase asks"
        }
        _ if status.is_green() => "VERIFIED: all checks passed on this tree",
        _ if needs_review(status) => "NOT VERIFIED: the agent's changes need your review",
        Some(Standing::NotVerified(_)) => "NOT VERIFIED: this tree did not end green",
        Some(Standing::Partly) => "NOT VERIFIED: only the fast checks passed on this tree",
        _ if status.is_mid_turn => {
            "NOT VERIFIED: a turn changed this tree, and is still running or was interrupted"
        }
        _ if status.last_turn.is_none() && status.report.is_none() => {
            "NOT VERIFIED: nothing has been checked yet"
        }
        _ => "NOT VERIFIED: no full run has passed on this tree",
    }
}

fn next_step(status: &Status, faults: &Report) -> Option<&'static str> {
    if status.is_green() {
        return (status.phase == Phase::Red)
            .then_some("review the new tests, then run `verify phase green`");
    }
    Some(if needs_review(status) {
        "see the changes with `verify accept --dry-run`, then `verify accept` or `verify restore`"
    } else if faults.faulty_checks().next().is_some() {
        "read the output with `verify log CHECK`; fix it or prompt the agent again, then `verify run`"
    } else {
        "run `verify run`"
    })
}

fn describe(standing: &Standing) -> String {
    match standing {
        Standing::Verified => "green".to_owned(),
        Standing::RightlyRed => "red by assertion, as asked".to_owned(),
        Standing::Partly => "green on the fast checks".to_owned(),
        Standing::NotVerified(why) => why.clone(),
    }
}
