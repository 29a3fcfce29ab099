//! The standard output of `verify run`, for a reader who pays per line.

pub use super::digest::digest;
use super::line::{Detail, faults};
use crate::engine::{REASON_LIMIT, plain_line};
use crate::policy::{CheckResult, Mode, Outcome, Report, Status};

/// `ERROR` lines, `NOTE` lines and the closing line, with no newline at the end.
pub fn render(report: &Report) -> String {
    let errors = faults(report).into_iter().map(|fault| fault.line(Detail::FULL));
    let notes = notes(report).into_iter().map(|note| format!("NOTE {note}"));
    errors.chain(notes).chain([closing_line(report)]).collect::<Vec<_>>().join("\n")
}

/// `OK verify (…)` only for a full, green, intact run.
pub fn closing_line(report: &Report) -> String {
    if report.outcome() != Outcome::Green {
        return format!("FAILED verify ({})", report.faulty_names().join(", "));
    }
    let rightly_red = names(report, |check| report.is_rightly_red(check));
    let passed = || names(report, |check| check.status == Status::Passed).unwrap_or_default();
    match (rightly_red, report.mode) {
        (Some(failing), _) => format!("OK red ({failing})"),
        (None, Mode::Full) => format!("OK verify ({})", passed()),
        (None, Mode::Fast) => format!("OK fast ({})", passed()),
        (None, Mode::Partial) => format!("OK partial ({})", passed()),
    }
}

/// Facts that do not change the outcome, one line each.
pub fn notes(report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    for check in &report.checks {
        if check.flaky {
            notes.push(flaky_note(check));
        } else if report.is_rightly_red(check) {
            let reason = check.reason.as_deref().unwrap_or_default();
            notes.push(format!(
                "{}: fails by assertion, as the red phase asks: {reason}",
                check.name
            ));
        }
    }
    let skipped = names(report, |check| check.status == Status::Skipped);
    notes.extend(skipped.map(|names| format!("skipped, as a needed check did not pass: {names}")));
    let reused = names(report, |check| check.cached);
    notes.extend(reused.map(|names| format!("reused, as the inputs are unchanged: {names}")));
    notes.extend(report.notices.iter().map(|notice| plain_line(notice, usize::MAX)));
    notes
}

fn flaky_note(check: &CheckResult) -> String {
    let tests: Vec<_> = check.failures.iter().filter_map(|f| f.test.as_deref()).collect();
    let culprits =
        if tests.is_empty() { String::new() } else { format!(" ({})", tests.join(", ")) };
    plain_line(&format!("{}: flaky, passed on a retry{culprits}", check.name), REASON_LIMIT)
}

fn names(report: &Report, wanted: impl Fn(&CheckResult) -> bool) -> Option<String> {
    let chosen = report.checks.iter().filter(|check| wanted(check));
    let names: Vec<_> = chosen.map(|check| check.name.as_str()).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
