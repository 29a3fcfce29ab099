use std::collections::BTreeMap;

use super::{Judge, name_some};
use crate::policy::{Changes, Forbid, Ratchet, RelPath, Rule, Violation};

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
        let mut worse_by = 0;
        for (entry, sign) in [(change.baseline(), -worse), (change.current, worse)] {
            let Some(entry) = entry else { continue };
            let Some(bytes) = (judge.contents)(path, entry) else {
                let what = "is too large to count in, or its earlier content is lost";
                return violation(path, format!("{path} {what}; a human must accept the change"));
            };
            for found in regex.find_iter(&bytes) {
                *by_text.entry(found.as_bytes().trim_ascii().to_vec()).or_default() += sign;
                worse_by += sign;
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
