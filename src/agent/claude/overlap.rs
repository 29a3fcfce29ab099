//! Whether two globs can cover the same path. Errs towards `true`.

/// Case is ignored, as the client's deny rules ignore it.
pub(super) fn may_overlap(one: &str, other: &str) -> bool {
    let (one, other) = (one.to_lowercase(), other.to_lowercase());
    // A glob covers all below what it matches, so after a `**` the other's path can always go on.
    one.split('/')
        .zip(other.split('/'))
        .take_while(|&(one, other)| one != "**" && other != "**")
        .all(|(one, other)| names_may_meet(one, other))
}

fn names_may_meet(one: &str, other: &str) -> bool {
    let (Some((head, tail)), Some((other_head, other_tail))) = (ends(one), ends(other)) else {
        return fits(one, other) && fits(other, one);
    };
    (head.starts_with(other_head) || other_head.starts_with(head))
        && (tail.ends_with(other_tail) || other_tail.ends_with(tail))
}

/// Whether `name`, unless it holds a wildcard itself, could match `glob`.
fn fits(name: &str, glob: &str) -> bool {
    match (ends(name), ends(glob)) {
        (Some(_), _) => true,
        (None, Some((head, tail))) => name.starts_with(head) && name.ends_with(tail),
        (None, None) => name == glob,
    }
}

/// The plain text before the first wildcard and after the last.
fn ends(name: &str) -> Option<(&str, &str)> {
    const SPECIAL: [char; 5] = ['*', '?', '[', ']', '\\'];
    Some((&name[..name.find(SPECIAL)?], &name[name.rfind(SPECIAL)? + 1..]))
}
