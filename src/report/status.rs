//! `verify status`: one screen for a human who comes back.

use std::time::Duration;

use super::text;
use crate::engine::{REASON_LIMIT, plain_line};
use crate::gate::{Standing, Status};
use crate::platform::Time;
use crate::policy::guard::name_some;
use crate::policy::{Mode, Phase, Report};

const ERRORS_LIMIT: usize = 1000;

/// `mounts` say whether the read-only mount is in force in each service.
pub fn render(status: &Status, mounts: &[String]) -> String {
    let mut lines = vec![headline(status).to_owned()];
    let mut row = |label: &str, text: &str| {
        lines.push(format!("{label:10} {}", plain_line(text, 2 * REASON_LIMIT)));
    };
    if let Some(turn) = &status.last_turn {
        let since = if status.last_turn_holds { "" } else { "; the tree has changed since" };
        row(
            "last turn",
            &format!("{}, {}{since}", ago(status.now, turn.at), describe(&turn.standing)),
        );
        turn.notices.iter().for_each(|notice| row("", notice));
    }
    if let Some(run) = &status.later_run {
        row("last run", &format!("{}, {}", ago(status.now, run.finished), describe(&run.standing)));
    }
    row("phase", &status.phase.to_string());
    for mount in mounts {
        row("", mount);
    }
    status.reservations.iter().take(5).for_each(|why| row("to review", why));
    for flaky in status.flaky.iter().take(5) {
        let tests = name_some(&flaky.tests).map(|tests| format!(" ({tests})")).unwrap_or_default();
        row(
            "flaky",
            &format!(
                "{}{tests} changed its verdict on an unchanged tree; quarantine it",
                flaky.check
            ),
        );
    }

    let is_red = matches!(status.standing(), Some(Standing::NotVerified(_)));
    let mut faults = status
        .report
        .clone()
        .filter(|_| is_red)
        .unwrap_or_else(|| Report::new(Mode::Full, Vec::new()));
    faults.violations.clone_from(&status.violations);
    lines.extend(Some(text::digest(&faults, ERRORS_LIMIT)).filter(|errors| !errors.is_empty()));
    lines.extend(next_step(status, &faults).map(|step| format!("{:10} {step}", "next")));
    lines.join("\n")
}

fn headline(status: &Status) -> &'static str {
    match status.standing() {
        Some(Standing::RightlyRed) if status.is_green() => {
            "OK red: a test fails by assertion on this tree, as the red phase asks"
        }
        _ if status.is_green() => "VERIFIED: all checks passed on this tree",
        _ if !status.violations.is_empty() || !status.reservations.is_empty() => {
            "NOT VERIFIED: the agent's changes need your review"
        }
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
    Some(if status.is_green() {
        return (status.phase == Phase::Red)
            .then_some("review the new tests, then run `verify phase green`");
    } else if !status.violations.is_empty() || !status.reservations.is_empty() {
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

fn ago(now: Time, then: Time) -> String {
    let seconds = now.since(then).as_secs();
    match [24 * 60 * 60, 60 * 60, 60].into_iter().find(|unit| seconds >= *unit) {
        Some(unit) => format!(
            "{} ago",
            humantime::format_duration(Duration::from_secs(seconds / unit * unit))
        ),
        None => "just now".to_owned(),
    }
}
