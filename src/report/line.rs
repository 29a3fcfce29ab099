//! The `ERROR` line of a check or a rule, at any length.

use std::fmt::Write;

use crate::engine::{REASON_LIMIT, plain_line};
use crate::policy::{CheckResult, Finding, Known, RelPath, Report, Rule};
use crate::reason;

/// A check or a rule that stands in the way of green.
#[derive(Debug)]
pub enum Fault<'a> {
    Check(&'a CheckResult),
    /// Never without a violation.
    Rule(Rule, Vec<Violation<'a>>),
}

#[derive(Debug, Clone)]
pub struct Violation<'a> {
    pub path: Option<&'a RelPath>,
    /// With the way forward for the report's reader.
    pub message: String,
}

/// How much of a fault its line shows.
#[derive(Debug, Clone, Copy)]
pub struct Detail {
    /// The most characters in the reason.
    pub reason: usize,
    pub hint: bool,
    pub log: bool,
}

impl Detail {
    pub const FULL: Self = Self { reason: REASON_LIMIT, hint: true, log: true };
}

/// The faulty checks in the order declared, then the broken rules.
pub fn faults<'a>(report: &'a Report) -> Vec<Fault<'a>> {
    let mut violations: Vec<_> = report.violations.iter().collect();
    violations.sort_by_key(|violation| violation.rule());
    let worded = |it: &&'a Finding| Violation {
        path: it.path.as_ref(),
        message: it.with_advice(report.reader),
    };
    let rules = violations.chunk_by(|one, other| one.rule() == other.rule());
    let rules = rules.map(|same| Fault::Rule(same[0].rule(), same.iter().map(worded).collect()));
    report.faulty_checks().map(Fault::Check).chain(rules).collect()
}

impl Fault<'_> {
    pub fn name(&self) -> String {
        match self {
            Self::Check(check) => check.name.clone(),
            Self::Rule(rule, _) => rule.to_string(),
        }
    }

    pub fn line(&self, detail: Detail) -> String {
        let said = match self {
            Self::Check(check) => check_text(check, detail),
            Self::Rule(_, violations) => rule_text(violations, detail.reason),
        };
        format!("ERROR {}: {said}", self.name())
    }

    /// Its first `count` failures or violations, each on a line, if it has that many.
    pub fn lines(&self, count: usize) -> Option<Vec<String>> {
        let further: Vec<_> = (1..count).map(|at| self.further_line(at)).collect::<Option<_>>()?;
        // The first line counts only what has no line of its own.
        let first = match self {
            Self::Check(check) => {
                let failure_count = check.failure_count.saturating_sub(further.len());
                Fault::Check(&CheckResult { failure_count, ..(*check).clone() }).line(Detail::FULL)
            }
            Self::Rule(rule, all) => {
                Self::Rule(*rule, [&all[..1], &all[count..]].concat()).line(Detail::FULL)
            }
        };
        Some([vec![first], further].concat())
    }

    /// The line of its failure or violation number `index`, counted from 0.
    pub fn further_line(&self, index: usize) -> Option<String> {
        let said = match self {
            Self::Check(check) => {
                let line = reason::line(check.failures.get(index)?, REASON_LIMIT);
                return Some(format!(
                    "ERROR {}: {}{}",
                    check.name,
                    plain_line(&line, REASON_LIMIT),
                    label(check, index)
                ));
            }
            Self::Rule(_, violations) => violations.get(index)?.message.clone(),
        };
        Some(format!("ERROR {}: {}", self.name(), plain_line(&said, REASON_LIMIT)))
    }
}

fn check_text(check: &CheckResult, detail: Detail) -> String {
    let mut text = shortened_reason(check, detail.reason);
    text.push_str(&label(check, 0));
    if let Some(hint) = check.hint.as_ref().filter(|_| detail.hint) {
        let _ = write!(text, " (hint: {})", plain_line(hint, REASON_LIMIT));
    }
    if check.failure_count > 1 {
        let _ = write!(text, " (+{} more)", check.failure_count - 1);
    }
    if let Some(log) = check.log.as_ref().filter(|_| detail.log) {
        let _ = write!(text, " (detail: {log})");
    }
    text
}

/// What earlier runs tell of failure number `index`.
fn label(check: &CheckResult, index: usize) -> String {
    let known = check.known.get(&index).copied().or(check.already_failing.then_some(Known::Old));
    known.map(|known| format!(" ({known})")).unwrap_or_default()
}

/// A reason that quotes a failure gives up its message before the test's name and the place.
fn shortened_reason(check: &CheckResult, limit: usize) -> String {
    let whole = check.reason.as_deref().unwrap_or("did not pass");
    let quoted = check.failures.first().filter(|failure| {
        limit < REASON_LIMIT
            && plain_line(&reason::line(failure, REASON_LIMIT), REASON_LIMIT) == whole
    });
    plain_line(
        &quoted.map_or_else(|| whole.to_owned(), |failure| reason::line(failure, limit)),
        limit,
    )
}

/// The first message, then as many of the other paths as fit.
fn rule_text(violations: &[Violation], limit: usize) -> String {
    let others = &violations[1..];
    if others.is_empty() {
        return plain_line(&violations[0].message, limit);
    }
    let opening = format!(" (+{} more", others.len());
    let closing_room = ", …)".chars().count();
    let mut text = plain_line(&violations[0].message, limit.saturating_sub(opening.len() + 1));
    text.push_str(&opening);
    let mut separator = ": ";
    for path in others.iter().filter_map(|violation| violation.path) {
        let entry = format!("{separator}{path}");
        if text.chars().count() + entry.chars().count() + closing_room > limit {
            text.push_str(if separator == ", " { ", …" } else { "" });
            break;
        }
        text.push_str(&entry);
        separator = ", ";
    }
    text + ")"
}
