//! The standard output of `verify run`, for a reader who pays per line.

pub use super::digest::digest;
use super::line::{Detail, faults};
use super::words::count;
use crate::engine::{REASON_LIMIT, plain_line};
use crate::policy::{
    CheckResult, Finding, Known, Mode, Outcome, Reader, Report, Status, name_some,
};

/// A question quotes a test and how it fails, which takes more room than a reason.
pub const QUESTION_LIMIT: usize = 500;
const MOST_QUESTIONS: usize = 10;

/// `ERROR`, `REVIEW` and `NOTE` lines and the closing line, with no newline at the end.
pub fn render(report: &Report) -> String {
    let errors = faults(report).into_iter().map(|fault| fault.line(Detail::FULL));
    let questions = questions(&report.questions, MOST_QUESTIONS * QUESTION_LIMIT);
    let notes =
        known_failures(report).into_iter().chain(notes(report)).map(|note| format!("NOTE {note}"));
    errors
        .chain(questions)
        .chain(notes)
        .chain([closing_line(report)])
        .collect::<Vec<_>>()
        .join("\n")
}

/// `OK verify (…)` only for a full, green, intact run.
pub fn closing_line(report: &Report) -> String {
    let rightly_red = names(report, |check| report.is_rightly_red(check));
    let passed = names(report, |check| check.status == Status::Passed).unwrap_or_default();
    match (report.outcome(), rightly_red, report.mode) {
        (Outcome::Red | Outcome::Error, ..) => {
            format!("FAILED verify ({})", report.faulty_names().join(", "))
        }
        (Outcome::Review, ..) => {
            let advice = match report.reader {
                Reader::Agent => "mend the cause, or if the task asked for this, stop and say why",
                Reader::Human => {
                    "`verify report` shows the changes, and `verify accept` approves them"
                }
                Reader::Reviewer => "a reviewer can pass the changes with --accept",
            };
            format!(
                "REVIEW: the checks pass ({passed}), with {}; {advice}",
                count(report.questions.len(), "question")
            )
        }
        (_, Some(failing), _) => format!("OK red ({failing})"),
        (_, None, Mode::Full) => format!("OK verify ({passed})"),
        (_, None, Mode::Fast) => format!("OK fast ({passed})"),
        (_, None, Mode::Partial) => format!("OK partial ({passed})"),
    }
}

/// The `REVIEW` lines in about `limit` characters. Those that do not fit are named by their files.
pub fn questions(questions: &[Finding], limit: usize) -> Vec<String> {
    let (mut lines, mut left) = (Vec::new(), limit);
    for (at, question) in questions.iter().enumerate() {
        let reserved = if at + 1 < questions.len() { limit / 4 } else { 0 };
        let line = format!("REVIEW {}: {question}", question.rule());
        let line = plain_line(&line, QUESTION_LIMIT.min(limit - reserved));
        if line.chars().count() + reserved > left {
            let mut subjects: Vec<_> =
                questions[at..].iter().filter_map(|it| it.path.as_ref()).collect();
            subjects.dedup();
            let places =
                name_some(subjects).map(|paths| format!(", in {paths}")).unwrap_or_default();
            let (rule, count) = (question.rule(), questions.len() - at);
            lines.push(plain_line(&format!("REVIEW {rule}: {count} more{places}"), left));
            break;
        }
        left = left.saturating_sub(line.chars().count() + 1);
        lines.push(line);
    }
    lines
}

/// Facts that do not change the outcome, one line each.
pub fn notes(report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    for check in &report.checks {
        let name = &check.name;
        if check.flaky {
            notes.push(flaky_note(check));
        } else if report.is_rightly_red(check) {
            let reason = check.reason.as_deref().unwrap_or_default();
            notes.push(format!("{name}: fails by assertion, as the red phase asks: {reason}"));
        }
        let quarantined = name_some(&check.quarantined);
        notes
            .extend(quarantined.map(|tests| format!("{name}: failed, but in quarantine: {tests}")));
    }
    let skipped = names(report, |check| check.status == Status::Skipped);
    notes.extend(skipped.map(|names| format!("skipped, as a needed check did not pass: {names}")));
    let reused = names(report, |check| check.cached);
    notes.extend(reused.map(|names| format!("reused, as the inputs are unchanged: {names}")));
    notes.extend(report.notes.iter().map(ToString::to_string));
    notes.iter().map(|note| plain_line(note, usize::MAX)).collect()
}

/// The old and the flaky among several failures, of which an `ERROR` line shows only the first.
fn known_failures(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for check in report.faulty_checks().filter(|check| check.failures.len() > 1) {
        for kind in [Known::Old, Known::Flaky] {
            let failures = check.known.iter().filter(|(_, known)| **known == kind);
            let failures = failures.filter_map(|(index, _)| check.failures.get(*index));
            let names: Vec<_> =
                failures.filter_map(|it| it.test.as_deref().or(it.file.as_deref())).collect();
            if !names.is_empty() {
                let line = format!("{}: {kind}: {}", check.name, names.join(", "));
                lines.push(plain_line(&line, 2 * QUESTION_LIMIT));
            }
        }
    }
    lines.extend(report.has_only_old_failures().then(|| "nothing new fails".to_owned()));
    lines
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
