use std::collections::BTreeMap;

use super::{Judge, name_some};
use crate::policy::{Changes, Forbid, Ratchet, RelPath, Rule, Version, Violation};

/// How much of a match the message quotes.
const QUOTED_CHARACTERS: usize = 40;

/// Counts over all changed files together, so that code may move from one to another.
pub(super) fn judge(ratchet: &Ratchet, judge: &Judge, changes: &Changes) -> Option<Violation> {
    let violation = |path: &RelPath, what: String| {
        let message = format!("{}: {what}", ratchet.name);
        Some(Violation { rule: Rule::Ratchet, path: Some(path.clone()), message })
    };
    let counted = changes.iter().filter(|(path, change)| {
        change.current != change.baseline()
            && ratchet.paths.covers(path)
            && !judge.policy.protect.except.covers(path)
    });
    let (worse, direction) =
        if ratchet.forbid == Forbid::More { (1, "more") } else { (-1, "fewer") };
    let mut by_text: BTreeMap<Vec<u8>, i64> = BTreeMap::new();
    let mut culprits = Vec::new();
    for (path, change) in counted {
        let regex = match ratchet.regex.get() {
            Ok(regex) => regex,
            Err(error) => return violation(path, format!("its regex is unusable: {error}")),
        };
        let matches = |version: Version| -> Option<Vec<Vec<u8>>> {
            let bytes = judge.bytes(path, version)?;
            Some(regex.find_iter(&bytes).map(|it| it.as_bytes().trim_ascii().to_vec()).collect())
        };
        let score = |found: &Vec<_>| worse * i64::try_from(found.len()).unwrap_or(i64::MAX);
        // Whoever resolves a conflict may take either side.
        let rival = change.brought.and_then(|brought| matches(Some(brought.rival?)));
        let before = matches(change.baseline())
            .and_then(|own| rival.into_iter().chain([own]).max_by_key(score));
        let (Some(before), Some(now)) = (before, matches(change.current)) else {
            let what = "is too large to count in, or its earlier content is lost";
            return violation(path, format!("{path} {what}; a human must accept the change"));
        };
        let worse_by = score(&now) - score(&before);
        for (found, sign) in [(before, -worse), (now, worse)] {
            for text in found {
                *by_text.entry(text).or_default() += sign;
            }
        }
        culprits.extend((worse_by > 0).then_some(path));
    }

    let worse_by = by_text.values().sum::<i64>();
    let files = name_some(&culprits).filter(|_| worse_by > 0)?;
    let (sample, _) = by_text.iter().max_by_key(|(_, count)| **count)?;
    let sample = String::from_utf8_lossy(sample);
    let sample: String =
        sample.lines().next().unwrap_or_default().chars().take(QUOTED_CHARACTERS).collect();
    let way_forward = judge.way_forward(Rule::Ratchet);
    violation(
        culprits[0],
        format!("{files}: {worse_by} {direction} like `{sample}`; {way_forward}"),
    )
}
