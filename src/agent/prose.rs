//! Puts the policy's own words into sentences, where they must stay text.

use std::fmt::Display;

use crate::policy::{Phase, Policy};

/// A Markdown code span, whatever `text` holds.
pub(super) fn code(text: impl Display) -> String {
    let text = text.to_string();
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// As many of `items` as fit in `room` bytes, then a count of the others.
pub(super) fn list(items: impl IntoIterator<Item = impl Display>, mut room: usize) -> String {
    let (mut shown, mut left_out) = (Vec::new(), 0);
    for item in items {
        // The client fills in `$ARGUMENTS` and `$0`. To a glob, `[$]` is the same as `$`.
        let item = code(item).replace('$', "[$]");
        if shown.contains(&item) {
            continue;
        }
        match room.checked_sub(item.len() + ", ".len()) {
            Some(rest) => {
                room = rest;
                shown.push(item);
            }
            None => left_out += 1,
        }
    }
    if left_out > 0 {
        shown.push(format!("{left_out} more that `verify config` lists"));
    }
    shown.join(", ")
}

/// One sentence each on the locks, the tests, the scope and the ratchets that the policy has.
pub(super) fn limits(policy: &Policy, phase: Phase, room: usize) -> Vec<String> {
    let (protect, scope) = (&policy.protect, &policy.scope);
    let files = policy.files.iter().map(ToString::to_string);
    let paths = protect.paths.patterns().iter().map(ToString::to_string);
    let locked = list(files.chain(paths), 2 * room);
    let tests = match phase {
        Phase::Green => "The tests are locked too; change the code, never them:",
        Phase::Open | Phase::Red => "Tests may be added and edited, never deleted or weakened:",
    };
    let ratchets = policy.ratchets.iter().map(|ratchet| &ratchet.name);
    let sentences = [
        ("Locked, never to be created, changed or deleted: the hooks in `.claude/`,", locked),
        (tests, list(protect.tests.patterns(), room)),
        ("Exempt from those locks:", list(protect.except.patterns(), room)),
        ("Other changes stay within", list(scope.allow.patterns(), room)),
        ("Out of scope:", list(scope.deny.patterns(), room)),
        ("These counts may not move the wrong way:", list(ratchets, room)),
    ];
    let filled = sentences.into_iter().filter(|(_, list)| !list.is_empty());
    filled.map(|(lead, list)| format!("{lead} {list}.")).collect()
}
