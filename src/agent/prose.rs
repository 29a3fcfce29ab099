//! Puts the policy's own words into sentences, where they must stay text.

use std::fmt::Display;

use crate::policy::{Level, PatternSet, Phase, Policy};

/// A Markdown code span, whatever `text` holds.
pub(super) fn code(text: impl Display) -> String {
    let text = text.to_string();
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// As many of `items` as fit in `room` bytes, then a count of the others.
fn list(items: impl IntoIterator<Item = impl Display>, room: usize) -> String {
    list_and_count(items, 0, room)
}

fn list_and_count(
    items: impl IntoIterator<Item = impl Display>,
    mut left_out: usize,
    mut room: usize,
) -> String {
    let mut shown = Vec::new();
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
        let which = if shown.is_empty() { "those".to_owned() } else { format!("{left_out} more") };
        shown.push(format!("{which} that `verify config` lists"));
    }
    shown.join(", ")
}

/// The files and folders that `set` names plainly. Its globs are only counted.
fn places(set: &PatternSet, room: usize) -> String {
    let name = |glob: &str| glob.strip_suffix("**").unwrap_or(glob).to_owned();
    let names = set.patterns().iter().map(|pattern| name(pattern.as_str()));
    let (plain, globs): (Vec<_>, Vec<_>) =
        names.partition(|name| !name.is_empty() && !name.contains(['*', '?', '[', '{']));
    list_and_count(plain, globs.len(), room)
}

/// One sentence each on the locks, the tests, the scope and the ratchets that the policy has.
pub(super) fn limits(policy: &Policy, phase: Phase, room: usize) -> Vec<String> {
    let (protect, scope) = (&policy.protect, &policy.scope);
    let mut sentences = vec!["The policy in `verify.toml` and its hooks are locked.".to_owned()];
    let has_settings = !protect.settings.is_empty() || !protect.keyed_settings.is_empty();
    if !protect.tests.is_empty() || has_settings {
        sentences.push(String::from(if phase.locks_tests() {
            "The tests are locked too, with their helpers, their data and the tools' settings: \
             change the code, never them."
        } else {
            "Tests may be added and edited. To loosen, skip or remove one, to relax a tool's \
             settings or to silence its warning raises a question for the human."
        }));
    }
    if !protect.baselines.is_empty() {
        sentences.push("Lists of known errors may only shrink.".to_owned());
    }
    let ratchets = policy.ratchets.iter().filter(|ratchet| ratchet.level == Level::Block);
    let lists = [
        ("Protected paths, never to be created, changed or deleted:", places(&protect.paths, room)),
        ("Changes other than to tests stay within", list(scope.allow.patterns(), room)),
        ("Out of scope:", list(scope.deny.patterns(), room)),
        ("These counts may not move the wrong way:", list(ratchets.map(|it| &it.name), room)),
    ];
    let filled = lists.into_iter().filter(|(_, list)| !list.is_empty());
    sentences.extend(filled.map(|(lead, list)| format!("{lead} {list}.")));
    sentences
}
