//! Mistakes and warnings, and how they are shown.

use std::fmt::Display;
use std::ops::Range;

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

/// A file's text, and a mark in it.
type Quote = (NamedSource<String>, LabeledSpan);

/// A mistake or a warning, ready to print.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {message}")]
pub struct Problem {
    place: String,
    message: String,
    fix: String,
    severity: Severity,
    quote: Option<Box<Quote>>,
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

    /// A mistake at a byte of a file that is no part of the policy.
    pub fn in_file(name: &str, text: &str, offset: usize, message: &str, fix: &str) -> Self {
        let offset =
            (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
        let before = text[..offset].replace("\r\n", "\n");
        let (line, offset) = (before.matches('\n').count() + 1, before.len());
        Self {
            place: format!("{name}:{line}"),
            message: one_line(message),
            fix: one_line(fix),
            severity: Severity::Error,
            quote: quote(name, &text.replace("\r\n", "\n"), offset..offset),
        }
    }

    fn new(finding: &Finding, severity: Severity, sources: &[Source]) -> Self {
        let Finding { origin, message, fix } = finding;
        let source = &sources[origin.source];
        let has_place = *origin != Origin::default();
        Self {
            place: origin.place(sources),
            message: one_line(message),
            fix: one_line(fix),
            severity,
            quote: quote(&source.file.name(), &source.text, origin.start..origin.end)
                .filter(|_| has_place),
        }
    }
}

/// The text and a mark on the first line of `span`, if the lines around it are fit to show.
fn quote(name: &str, text: &str, span: Range<usize>) -> Option<Box<Quote>> {
    let (before, after) = text.split_at_checked(span.start)?;
    let mut around = before.rsplit('\n').take(2).chain(after.split('\n').take(2));
    if around.any(|line| line.len() > QUOTED_LINE_BYTES) {
        return None;
    }
    let marked = text.get(span)?.split('\n').next()?;
    let (before, marked, after) =
        (printable(before), printable(marked), printable(&after[marked.len()..]));
    let mark = LabeledSpan::underline((before.len(), marked.len()));
    Some(Box::new((NamedSource::new(name, before + &marked + &after), mark)))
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
        self.quote.as_deref().map(|(source, _)| source as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.quote.as_deref().map(|(_, mark)| Box::new(std::iter::once(mark.clone())) as _)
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
