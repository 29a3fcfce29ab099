//! `--format github`: annotations for GitHub Actions, then the text report; and a step summary.

use super::line::{Detail, Fault, faults};
use super::text::{self, closing_line, notes};
use crate::engine::plain_line;
use crate::policy::{RelPath, Report, Status};

/// GitHub shows no more error annotations than this for one step.
const ANNOTATIONS: usize = 10;
/// GitHub drops a summary of over 1 MiB.
const SUMMARY_ROWS: usize = 300;
const CELL_LIMIT: usize = 700;

/// `project` is the project's root as seen from the repository's.
pub fn render(report: &Report, project: &RelPath) -> String {
    let faults = faults(report);
    // Each fault is shown once before any is shown twice.
    let rounds = (0..ANNOTATIONS).flat_map(|index| faults.iter().map(move |fault| (fault, index)));
    let annotations = rounds.filter_map(|(fault, index)| annotation(fault, index, project));
    let lines: Vec<_> = annotations.take(ANNOTATIONS).chain([text::render(report)]).collect();
    // The runner obeys this older form of command anywhere in a line.
    lines.join("\n").replace("##[", "## [")
}

fn annotation(fault: &Fault, index: usize, project: &RelPath) -> Option<String> {
    let said = if index == 0 { fault.line(Detail::FULL) } else { fault.further_line(index)? };
    let (file, line) = match fault {
        Fault::Check(check) => {
            let failure = check.failures.get(index);
            (
                failure.and_then(|failure| failure.file.as_deref()),
                failure.and_then(|failure| failure.line),
            )
        }
        Fault::Rule(_, violations) => (violations[index].path.as_ref().map(RelPath::as_str), None),
    };
    let file = file.filter(|file| !file.starts_with('/')).map(|file| project.join(file));
    let mut properties = Vec::new();
    if let Some(file) = file.filter(|file| !file.is_outside()) {
        properties.push(format!("file={}", property(&file.to_string())));
        properties.extend(line.map(|line| format!("line={line}")));
    }
    properties.push(format!("title={}", property(&fault.name())));
    let message = said.strip_prefix(&format!("ERROR {}: ", fault.name())).unwrap_or(&said);
    Some(format!("::error {}::{}", properties.join(","), data(message)))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Markdown for `GITHUB_STEP_SUMMARY`.
pub fn summary(report: &Report) -> String {
    let row = |name: &str, result: &str, reason: &str| {
        format!("| {} | {result} | {} |", cell(name), cell(reason))
    };
    let checks = report.checks.iter().map(|check| {
        let result = match check.status {
            Status::Passed if check.flaky => "flaky",
            Status::Passed => "passed",
            Status::Failed if report.is_rightly_red(check) => "red, as asked",
            Status::Failed => "**failed**",
            Status::Error => "**could not run**",
            Status::Skipped => "skipped",
        };
        row(&check.name, result, check.reason.as_deref().unwrap_or_default())
    });
    let rules = report
        .violations
        .iter()
        .map(|broken| row(&broken.rule.to_string(), "**broken**", &broken.message));
    let mut lines = vec![format!("### {}\n", cell(&closing_line(report)))];
    lines.push("| Check | Result | Reason |\n| --- | --- | --- |".into());
    lines.extend(checks.chain(rules).take(SUMMARY_ROWS));
    let left_out = (report.checks.len() + report.violations.len()).saturating_sub(SUMMARY_ROWS);
    lines.extend((left_out > 0).then(|| format!("\n{left_out} more rows are left out.")));
    lines.push(String::new());
    lines.extend(notes(report).iter().take(SUMMARY_ROWS).map(|note| format!("- {}", cell(note))));
    lines.join("\n") + "\n"
}

/// Text that Markdown shows as it is.
fn cell(text: &str) -> String {
    let mut escaped = String::new();
    for letter in plain_line(text, CELL_LIMIT).chars() {
        escaped.extend(r"\`*_[]<>|&~#!$@:".contains(letter).then_some('\\'));
        escaped.push(letter);
    }
    escaped
}
