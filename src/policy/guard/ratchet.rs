use super::{Judge, name_some};
use crate::policy::{Changes, Forbid, Ratchet, RelPath, Rule, Version, Violation};

/// Counts over all changed files together, so that code may move from one to another.
pub(super) fn judge(ratchet: &Ratchet, judge: &Judge, changes: &Changes) -> Option<Violation> {
    let violation = |path: &RelPath, what: String| {
        let message = format!("{}: {what}", ratchet.name);
        Some(Violation { rule: Rule::Ratchet, path: Some(path.clone()), message })
    };
    let counted = changes.iter().filter(|(path, change)| {
        change.current != change.approved
            && !change.is_brought()
            && ratchet.paths.covers(path)
            && !judge.policy.protect.except.covers(path)
    });
    let (mut worsening, mut culprits) = (0_isize, Vec::new());
    for (path, change) in counted {
        let regex = match ratchet.regex.get() {
            Ok(regex) => regex,
            Err(error) => return violation(path, format!("its regex is unusable: {error}")),
        };
        let count = |version: Version| match version {
            Some(entry) => {
                (judge.contents)(path, entry).map(|bytes| regex.find_iter(&bytes).count())
            }
            None => Some(0),
        };
        let (Some(before), Some(after)) = (count(change.baseline()), count(change.current)) else {
            let what = "is too large to count in, or its earlier content is lost";
            return violation(path, format!("{path} {what}; a human must accept the change"));
        };
        let gained = after.cast_signed() - before.cast_signed();
        let worse_by = if ratchet.forbid == Forbid::More { gained } else { -gained };
        worsening += worse_by;
        culprits.extend((worse_by > 0).then_some(path));
    }
    let files = name_some(&culprits).filter(|_| worsening > 0)?;
    let direction = if ratchet.forbid == Forbid::More { "more" } else { "fewer" };
    let (way_forward, regex) =
        (judge.way_forward(Rule::Ratchet), ratchet.regex.as_str().escape_debug());
    let regex = regex.to_string().replace("\\\\", "\\");
    violation(
        culprits[0],
        format!(
            "{files}: {worsening} {direction} than before; {way_forward} (it counts `{regex}`)"
        ),
    )
}
