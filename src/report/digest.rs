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
    let whole = at(Detail::FULL);
    if length(&whole) <= limit {
        return with_further_lines(&faults, whole, limit).join("\n");
    }
    let levels = [
        (true, true, USEFUL_REASON),
        (true, false, USEFUL_REASON),
        (false, false, SHORTEST_REASON),
    ];
    let shortened = levels.into_iter().find_map(|(hint, log, shortest)| {
        let lengths: Vec<_> = (shortest..=REASON_LIMIT).collect();
        let fits = |&reason: &usize| length(&at(Detail { reason, hint, log })) <= limit;
        let longest = lengths[..lengths.partition_point(fits)].last().copied().filter(fits)?;
        Some(at(Detail { reason: longest, hint, log }))
    });
    shortened.unwrap_or_else(|| mostly_names(&faults, limit)).join("\n")
}

/// Hands out spare room in turns: each fault's second failure, then each one's third.
fn with_further_lines(faults: &[Fault], first_lines: Vec<String>, limit: usize) -> Vec<String> {
    let mut room = limit - length(&first_lines);
    let mut groups: Vec<_> = first_lines.into_iter().map(|line| vec![line]).collect();
    for index in 1.. {
        let before = room;
        for (fault, group) in faults.iter().zip(&mut groups).filter(|(_, g)| g.len() == index) {
            if let Some(line) = fault.further_line(index).filter(|l| l.chars().count() < room) {
                room -= line.chars().count() + 1;
                group.push(line);
            }
        }
        if room == before {
            break;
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
