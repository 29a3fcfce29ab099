//! The faults of a run, in the little room that a block message has.

use std::mem::take;

use super::line::{Detail, Fault, faults};
use crate::engine::{REASON_LIMIT, plain_line};
use crate::policy::Report;

/// Below this many characters, a reason tells nothing that a name does not.
const SHORTEST_REASON: usize = 24;

/// Hints and logs are given up before reasons get shorter than this.
const USEFUL_REASON: usize = 160;

/// The `ERROR` lines in at most `limit` characters, with no newline at the end.
///
/// Every faulty check and rule is named if the names alone fit.
pub fn digest(report: &Report, limit: usize) -> String {
    let faults = faults(report);
    let at = |detail| faults.iter().map(|fault| fault.line(detail)).collect::<Vec<_>>();
    if length(&at(Detail::FULL)) <= limit {
        return with_further_lines(&faults, limit).join("\n");
    }
    let leanest_forms = [
        Detail { reason: USEFUL_REASON, hint: true, log: true },
        Detail { reason: USEFUL_REASON, hint: true, log: false },
        Detail { reason: SHORTEST_REASON, hint: false, log: false },
    ];
    let fits = |detail| length(&at(detail)) <= limit;
    let Some(form) = leanest_forms.into_iter().find(|&form| fits(form)) else {
        return mostly_names(&faults, limit).join("\n");
    };
    let longer: Vec<_> = (form.reason + 1..=REASON_LIMIT).collect();
    let spare = longer.partition_point(|&reason| fits(Detail { reason, ..form }));
    at(Detail { reason: form.reason + spare, ..form }).join("\n")
}

/// Hands out spare room in turns: each fault's second failure, then each one's third.
fn with_further_lines(faults: &[Fault], limit: usize) -> Vec<String> {
    let mut groups: Vec<_> = faults.iter().map(|fault| vec![fault.line(Detail::FULL)]).collect();
    let mut used = length(&groups.concat());
    let mut has_grown = true;
    while take(&mut has_grown) {
        for (fault, group) in faults.iter().zip(&mut groups) {
            let Some(longer) = fault.lines(group.len() + 1) else { continue };
            let needed = used - length(group) + length(&longer);
            if needed <= limit {
                (*group, used, has_grown) = (longer, needed, true);
            }
        }
    }
    groups.concat()
}

/// As many lines as fit before one that only names the other faults.
fn mostly_names(faults: &[Fault], limit: usize) -> Vec<String> {
    let names: Vec<_> = faults.iter().map(Fault::name).collect();
    let detail = Detail { reason: USEFUL_REASON, hint: false, log: false };
    let explaining = |count: usize| {
        let lines = faults[..count].iter().map(|fault| fault.line(detail));
        lines.chain([format!("ERROR {}: see `verify run`", names[count..].join(", "))]).collect()
    };
    let fitting = (0..faults.len()).map(explaining).take_while(|l: &Vec<_>| length(l) <= limit);
    fitting.last().unwrap_or_else(|| vec![only_names(&names, limit)])
}

fn only_names(names: &[String], limit: usize) -> String {
    let naming = |count: usize| match names.len() - count {
        0 => format!("ERROR {}", names.join(" ")),
        rest => format!("ERROR {} (+{rest} more)", names[..count].join(" ")),
    };
    let line = (1..=names.len()).rev().map(naming).find(|line| line.chars().count() <= limit);
    line.unwrap_or_else(|| plain_line(&naming(names.len()), limit))
}

fn length(lines: &[String]) -> usize {
    lines.iter().map(|line| line.chars().count() + 1).sum::<usize>().saturating_sub(1)
}

#[cfg(test)]
mod tests;
