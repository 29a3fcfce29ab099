//! Links checks through `needs`, and refuses links that no run could follow.

use super::document::{CheckTable, Entry};
use super::problem::Finding;
use super::source::{Origin, Source};
use super::{names, suggest};

/// Rewrites each name in `needs` to the name shown for that check.
pub fn link(
    checks: &mut [Entry<CheckTable>],
    shown: &[String],
    sources: &[Source],
    mistakes: &mut Vec<Finding>,
) {
    let mut links = vec![Vec::new(); checks.len()];
    for (index, links) in links.iter_mut().enumerate() {
        if !checks[index].table.is_enabled() {
            continue;
        }
        let Some(mut needs) = checks[index].table.needs.take() else { continue };
        needs.value.0.retain_mut(|need| {
            let found = find(checks, shown, &need.value, need.origin, sources);
            let Ok(needed) = found.map_err(|mistake| mistakes.push(mistake)) else { return false };
            if links.iter().any(|&(linked, _)| linked == needed) {
                return false;
            }
            let (name, needed_name) = (&shown[index], &shown[needed]);
            if let Some((flaw, fix)) = obstacle(&checks[index].table, &checks[needed].table) {
                let message = format!("`{name}` needs `{needed_name}`, which {flaw}");
                mistakes.push(Finding::new(need.origin, message, fix));
            }
            links.push((needed, need.origin));
            need.value.clone_from(needed_name);
            true
        });
        checks[index].table.needs = Some(needs);
    }
    let mut seen = vec![false; checks.len()];
    for start in 0..checks.len() {
        find_circles(start, &links, &mut Vec::new(), &mut seen, &mut |circle, origin| {
            let names: Vec<_> = circle.iter().chain(&circle[..1]).map(|&at| &*shown[at]).collect();
            let message = format!("circular `needs`: {}", names.join(" -> "));
            mistakes.push(Finding::new(origin, message, "remove one of these links"));
        });
    }
}

fn find(
    checks: &[Entry<CheckTable>],
    shown: &[String],
    name: &str,
    origin: Origin,
    sources: &[Source],
) -> Result<usize, Finding> {
    let viewer = &sources[origin.source].folder;
    let mut found = names::find(checks, name, viewer, |_| true);
    if found.len() != 1
        && let Some(exact) = shown.iter().position(|shown| shown == name)
    {
        found = vec![exact];
    }
    match found[..] {
        [index] => Ok(index),
        [] => {
            let known: Vec<_> = shown.iter().map(String::as_str).collect();
            let message = format!("`needs` names an unknown check, `{name}`");
            Err(Finding::new(origin, message, suggest::advise(name, &known)))
        }
        _ => {
            let message = format!("`{name}` is declared in several folders");
            Err(Finding::new(origin, message, names::pick_one(checks, &found, viewer)))
        }
    }
}

fn obstacle(check: &CheckTable, needed: &CheckTable) -> Option<(&'static str, &'static str)> {
    let (modes, needed_modes) = (check.modes(), needed.modes());
    if !needed.is_enabled() {
        Some(("is disabled", "enable it, or set `needs` without it"))
    } else if modes.fast && !needed_modes.fast {
        Some((
            "is not in the fast run",
            "add \"fast\" to its `modes`, or give this check modes = [\"full\"]",
        ))
    } else if modes.full && !needed_modes.full {
        Some(("is not in the full run", "add \"full\" to its `modes`"))
    } else {
        None
    }
}

fn find_circles(
    check: usize,
    links: &[Vec<(usize, Origin)>],
    trail: &mut Vec<usize>,
    seen: &mut [bool],
    report: &mut dyn FnMut(&[usize], Origin),
) {
    if std::mem::replace(&mut seen[check], true) {
        return;
    }
    trail.push(check);
    for &(needed, origin) in &links[check] {
        match trail.iter().position(|&earlier| earlier == needed) {
            Some(start) => report(&trail[start..], origin),
            None => find_circles(needed, links, trail, seen, report),
        }
    }
    trail.pop();
}
