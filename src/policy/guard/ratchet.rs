use std::collections::BTreeMap;

use super::Rules;
use crate::policy::{Change, Changes, Fact, Finding, Forbid, Paths, Ratchet, RelPath, Version};

/// How much of a match the message quotes.
const QUOTED_CHARACTERS: usize = 40;

/// For each matched text, how far its count moved the forbidden way.
type Moves = BTreeMap<Vec<u8>, i64>;

/// Counts over all changed files together, so that code may move from one to another.
pub(super) fn finding(ratchet: &Ratchet, rules: &Rules, changes: &Changes) -> Option<Finding> {
    let name = ratchet.name.clone();
    let counted = changes.iter().filter(|(path, change)| {
        change.current != change.approved
            && !change.is_ignored
            && ratchet.paths.covers(path)
            && !rules.policy.protect.except.covers(path)
    });
    let mut moves = Moves::new();
    let mut culprits = Vec::new();
    for (path, change) in counted {
        match moves_in(ratchet, rules, path, change) {
            Ok(own) => {
                culprits.extend((own.values().sum::<i64>() > 0).then_some(path));
                for (text, by) in own {
                    *moves.entry(text).or_default() += by;
                }
            }
            Err(cause) => return Some(Finding::at(path, Fact::Uncounted { name, cause })),
        }
    }
    let by = u64::try_from(moves.values().sum::<i64>()).ok().filter(|&by| by > 0)?;
    let (sample, _) = moves.iter().max_by_key(|(_, by)| **by)?;
    let sample = String::from_utf8_lossy(sample);
    let sample =
        sample.lines().next().unwrap_or_default().chars().take(QUOTED_CHARACTERS).collect();
    let files = Paths::of(culprits.iter().copied())?;
    let fact = Fact::Ratchet { name, files, by, are_more: ratchet.forbid == Forbid::More, sample };
    let is_doubtful = culprits.iter().any(|path| changes[*path].is_doubtful);
    Some(Finding { is_doubtful, ..Finding::at(culprits[0], fact) })
}

fn moves_in(
    ratchet: &Ratchet,
    rules: &Rules,
    path: &RelPath,
    change: &Change,
) -> Result<Moves, String> {
    let matches = |version: Version| {
        let bytes = rules.bytes(path, version);
        ratchet.matches(path, &bytes.ok_or("it is too large, or its earlier content is lost")?)
    };
    let mut before = matches(change.approved)?;
    let wrong_way = if ratchet.forbid == Forbid::More { 1 } else { -1 };
    // Whoever resolves a conflict may take either side.
    if let Some(other) = change.other_side.and_then(|side| matches(Some(side)).ok())
        && (other.len() > before.len()) == (ratchet.forbid == Forbid::More)
    {
        before = other;
    }
    let mut moves = Moves::new();
    for (found, sign) in [(before, -wrong_way), (matches(change.current)?, wrong_way)] {
        for text in found {
            *moves.entry(text).or_default() += sign;
        }
    }
    Ok(moves)
}
