//! Mistakes and warnings, and how they are shown.

use std::fmt::Display;

use miette::{Diagnostic, LabeledSpan, NamedSource, Severity, SourceCode};

use super::limits;
use super::source::{Origin, Source};
use crate::policy::RelPath;

/// A longer line is not quoted: it would bury the message.
const QUOTED_LINE_BYTES: usize = 400;

/// Something wrong at one place, before its source is attached.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub origin: Origin,
    pub message: String,
    pub fix: String,
}

impl Finding {
    pub fn new(origin: Origin, message: impl Display, fix: impl Display) -> Self {
        Self { origin, message: message.to_string(), fix: fix.to_string() }
    }
}

/// A mistake or a warning, ready to print.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {message}")]
pub struct Problem {
    place: String,
    message: String,
    fix: String,
    severity: Severity,
    quote: Option<(NamedSource<String>, LabeledSpan)>,
}

impl Problem {
    /// The first findings in the order of their files, and how many there are in all.
    pub(super) fn list(
        mut findings: Vec<Finding>,
        severity: Severity,
        sources: &[Source],
    ) -> (Vec<Self>, usize) {
        // A preset that serves two folders has each of its mistakes found twice.
        let first_use: Vec<_> = (sources.iter())
            .map(|source| sources.iter().take_while(|other| other.file != source.file).count())
            .collect();
        for finding in &mut findings {
            finding.origin.source = first_use[finding.origin.source];
        }
        findings.sort();
        findings.dedup();
        let shown = findings.iter().take(limits::PROBLEMS_SHOWN);
        (shown.map(|finding| Self::new(finding, severity, sources)).collect(), findings.len())
    }

    fn new(finding: &Finding, severity: Severity, sources: &[Source]) -> Self {
        Self {
            place: finding.origin.place(sources),
            message: one_line(&finding.message),
            fix: one_line(&finding.fix),
            severity,
            quote: quote(&sources[finding.origin.source], finding.origin),
        }
    }
}

/// The source and a mark on the first line of `origin`, if the lines around it are fit to show.
fn quote(source: &Source, origin: Origin) -> Option<(NamedSource<String>, LabeledSpan)> {
    let (before, after) = source.text.split_at_checked(origin.start)?;
    let mut around = before.rsplit('\n').take(2).chain(after.split('\n').take(2));
    if origin == Origin::default() || around.any(|line| line.len() > QUOTED_LINE_BYTES) {
        return None;
    }
    let marked = after.get(..origin.end.checked_sub(origin.start)?)?.split('\n').next()?;
    let (before, marked, after) =
        (printable(before), printable(marked), printable(&after[marked.len()..]));
    let mark = LabeledSpan::underline((before.len(), marked.len()));
    Some((NamedSource::new(source.file.name(), before + &marked + &after), mark))
}

fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "\u{fffd}")
}

/// Messages quote the policy, whose text may be of any length and hold any character.
fn one_line(text: &str) -> String {
    let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let line: String = letters.by_ref().take(QUOTED_LINE_BYTES).collect();
    if letters.next().is_some() { line + "…" } else { line }
}

impl Diagnostic for Problem {
    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(&self.fix))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.quote.as_ref().map(|(source, _)| source as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.quote.as_ref().map(|(_, mark)| Box::new(std::iter::once(mark.clone())) as _)
    }
}

/// Every mistake in a policy.
#[derive(Debug, thiserror::Error, Diagnostic)]
#[error("the policy is invalid: {}", self.tally())]
pub struct Invalid {
    /// The files that were read or looked for.
    pub files: Vec<RelPath>,
    #[related]
    problems: Vec<Problem>,
    count: usize,
}

impl Invalid {
    pub(super) fn new(findings: Vec<Finding>, sources: &[Source], files: Vec<RelPath>) -> Self {
        let (problems, count) = Problem::list(findings, Severity::Error, sources);
        Self { files, problems, count }
    }

    /// The first mistake on one line, as `file:line: what`, with a count of the others.
    pub fn summary(&self) -> String {
        let first = self.problems.first().map(Problem::to_string).unwrap_or_default();
        if self.count > 1 { format!("{first} (+{} more)", self.count - 1) } else { first }
    }

    fn tally(&self) -> String {
        match (self.count, self.problems.len()) {
            (1, _) => "1 mistake".to_owned(),
            (count, shown) if count == shown => format!("{count} mistakes"),
            (count, shown) => format!("{count} mistakes, of which the first {shown} follow"),
        }
    }
}
