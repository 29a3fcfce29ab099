//! `verify report` and GitHub's step summary: Markdown for a pull request.

use std::collections::BTreeMap;

use super::{diff, text};
use crate::engine::plain_line;
use crate::gate::{Shown, VerifierVerdict};
use crate::policy::{CheckResult, Finding, Note, RelPath, Report, Status};

/// GitHub takes 65,536 characters in a pull request, so diffs end well before that.
const DIFF_CHARACTERS: usize = 30_000;
const DIFF_LINES: usize = 120;
const ROWS: usize = 40;
const CELL_LIMIT: usize = 500;

pub fn render(
    title: &str,
    report: &Report,
    changes: &[Shown],
    verdict: Option<&VerifierVerdict>,
) -> String {
    let mut parts = vec![format!("### {}", escaped(title))];
    if !report.checks.is_empty() {
        let rows = limited(report.checks.iter().map(|check| row(report, check)));
        parts
            .push(format!("| Check | Result | Reason |\n| --- | --- | --- |\n{}", rows.join("\n")));
    }
    let mut rest = report.clone();
    let proof = rest.notes.extract_if(.., |note| note.is_proof());
    parts.extend(section("Proof", &list(proof.map(|note| note.to_string()))));

    let mut diffs =
        Diffs { left: changes.iter().map(|it| (&it.path, it)).collect(), room: DIFF_CHARACTERS };
    parts.extend(section("Violations", &diffs.with(&report.violations)));
    parts.extend(section("Questions", &diffs.with(&report.questions)));
    let noted =
        rest.notes.extract_if(.., |note| matches!(note, Note::Finding(it) if it.test().is_some()));
    let noted: Vec<_> = noted
        .filter_map(|note| if let Note::Finding(it) = note { Some(it) } else { None })
        .collect();
    parts.extend(section("Changed behaviour", &diffs.with(&noted)));

    rest.notes.retain(|note| *note != Note::VerifierPassed);
    parts.extend(section("Notes", &list(text::notes(&rest).into_iter())));
    parts.extend(section("Verifier", &list(verdict.into_iter().map(describe))));
    parts.join("\n\n") + "\n"
}

fn row(report: &Report, check: &CheckResult) -> String {
    let result = match check.status {
        Status::Passed if check.flaky => "flaky",
        Status::Passed => "passed",
        Status::Failed if report.is_rightly_red(check) => "red, as asked",
        Status::Failed if check.already_failing => "**already failing**",
        Status::Failed => "**failed**",
        Status::Error => "**could not run**",
        Status::Skipped => "skipped",
    };
    let reason = check.reason.as_deref().unwrap_or_default();
    format!("| {} | {result} | {} |", escaped(&check.name), escaped(reason))
}

fn describe(verdict: &VerifierVerdict) -> String {
    match verdict {
        VerifierVerdict { voided_by: Some(paths), .. } => {
            format!("void, as {paths} changed while it worked")
        }
        VerifierVerdict { passed: true, .. } => "PASS".to_owned(),
        VerifierVerdict { gaps, .. } => format!("FAIL: {gaps}"),
    }
}

/// The changes that have not been shown yet, and the room that is left for them.
struct Diffs<'a> {
    left: BTreeMap<&'a RelPath, &'a Shown>,
    room: usize,
}

impl Diffs<'_> {
    /// Each finding, followed by the diffs of its files.
    fn with(&mut self, findings: &[Finding]) -> String {
        let item = |finding: &Finding| {
            let diffs = finding.files().iter().filter_map(|path| self.take(path));
            [format!("- {}", escaped(&finding.to_string()))]
                .into_iter()
                .chain(diffs)
                .collect::<Vec<_>>()
                .join("\n\n")
        };
        limited(findings.iter().map(item)).join("\n\n")
    }

    fn take(&mut self, path: &RelPath) -> Option<String> {
        let change = self.left.remove(path).filter(|_| self.room > 0)?;
        let all = diff::lines(change, false);
        let mut lines: Vec<String> = all
            .iter()
            .take(DIFF_LINES)
            .map(|line| line.chars().take(CELL_LIMIT).collect())
            .collect();
        lines.extend(
            (all.len() > DIFF_LINES).then(|| format!("({} more lines)", all.len() - DIFF_LINES)),
        );
        let body = lines.join("\n");
        self.room = self.room.saturating_sub(body.len());
        // A fence ends only at a run of backticks that is at least as long.
        let longest_run = body.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        Some(format!("{fence}diff\n{body}\n{fence}"))
    }
}

fn section(title: &str, body: &str) -> Option<String> {
    (!body.is_empty()).then(|| format!("#### {title}\n\n{body}"))
}

fn list(lines: impl Iterator<Item = String>) -> String {
    limited(lines.collect::<Vec<_>>().into_iter().map(|line| format!("- {}", escaped(&line))))
        .join("\n")
}

fn limited(rows: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let left_out = rows.len().saturating_sub(ROWS);
    rows.take(ROWS)
        .chain((left_out > 0).then(|| format!("\n{left_out} more are left out.")))
        .collect()
}

/// Text that Markdown shows as it is.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in plain_line(text, CELL_LIMIT).chars() {
        escaped.extend(r"\`*_[]<>|&~#!$@:".contains(letter).then_some('\\'));
        escaped.push(letter);
    }
    escaped
}
