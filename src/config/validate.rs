//! The mistakes that show only once the layers are merged.

use std::collections::HashMap;

use super::document::{CheckTable, Document, Entry, Named, One, Place, RatchetTable, Run};
use super::problem::Finding;
use super::source::{Origin, Source};
use super::{names, needs, suggest};
use crate::policy::AgentName;

/// These start `ERROR` lines of their own.
const RULE_NAMES: [&str; 5] = ["protect", "scope", "ratchet", "phase", "verifier"];

/// Gives checks and ratchets their final names, and takes out the disabled ones, to return them.
///
/// When part of the policy could not be read, nothing is called missing.
pub fn settle(
    document: &mut Document,
    sources: &[Source],
    incomplete: bool,
    mistakes: &mut Vec<Finding>,
) -> Document {
    let (checks, ratchets) = (&mut document.checks.0, &mut document.ratchets.0);
    let shown = names::shown_names(checks);
    needs::link(checks, &shown, sources, mistakes);
    rename(checks, shown);
    let shown = names::shown_names(ratchets);
    rename(ratchets, shown);
    if !incomplete {
        mistakes.extend(missing(checks, "command", |check| check.command.is_some()));
        mistakes.extend(missing(ratchets, "regex", |ratchet| ratchet.regex.is_some()));
    }
    let is_off = |enabled: &One<bool>| enabled.as_ref().is_some_and(|enabled| !enabled.value);
    let disabled = Document {
        checks: Named(checks.extract_if(.., |check| is_off(&check.table.enabled)).collect()),
        ratchets: Named(ratchets.extract_if(.., |r| is_off(&r.table.enabled)).collect()),
        ..Document::default()
    };
    mistakes.extend(clashes(checks));
    mistakes.extend(checks.iter().flat_map(check_mistakes));
    mistakes.extend(ratchets.iter().filter_map(counts_nowhere));
    mistakes.extend(AgentName::ALL.into_iter().filter_map(|name| unhonoured_key(document, name)));
    if !incomplete {
        mistakes.extend(empty_run(document));
    }
    disabled
}

fn rename<T>(entries: &mut [Entry<T>], names: Vec<String>) {
    for (entry, name) in entries.iter_mut().zip(names) {
        entry.name = name;
    }
}

/// An entry without its one required key most often misspells the preset's entry that it overrides.
fn missing<T>(entries: &[Entry<T>], key: &str, has_it: impl Fn(&T) -> bool) -> Vec<Finding> {
    let lacking = entries.iter().filter(|e| !has_it(&e.table) && !e.attempted.contains(&key));
    let mistake = |entry: &Entry<T>| {
        let whole = entries.iter().filter(|e| has_it(&e.table)).map(|e| e.name.as_str());
        let suffix = format!("-{}", entry.name);
        let meant = (whole.clone().find(|name| name.ends_with(&suffix)))
            .or_else(|| suggest::closest(&entry.name, whole));
        let fix = match meant {
            Some(name) => format!("did you mean `{name}`? If not, add {key} = '…'"),
            None => format!("add {key} = '…'"),
        };
        Finding::new(entry.origin, format!("`{}` has no `{key}`", entry.name), fix)
    };
    lacking.map(mistake).collect()
}

/// Names become log files, and some file systems ignore case.
fn clashes(checks: &[Entry<CheckTable>]) -> Vec<Finding> {
    let mut taken = HashMap::new();
    let clash = |check: &Entry<CheckTable>| {
        let folded = check.name.to_lowercase();
        let message = if RULE_NAMES.contains(&folded.as_str()) {
            format!("`{}` is the name of one of verify's own rules", check.name)
        } else {
            let other = taken.insert(folded, check.name.clone())?;
            format!("the checks `{other}` and `{}` would share a log file", check.name)
        };
        Some(Finding::new(check.origin, message, "give the check another name"))
    };
    checks.iter().filter_map(clash).collect()
}

fn check_mistakes(check: &Entry<CheckTable>) -> Vec<Finding> {
    let mut mistakes = Vec::new();
    if let Some(modes) = check.table.modes.as_ref().filter(|modes| modes.value.0.is_empty()) {
        let fix = "list \"fast\", \"full\" or both; `enabled = false` drops a check";
        mistakes.push(Finding::new(modes.origin, "`modes` is empty", fix));
    }
    if let Place::Service(place) = &check.table.container {
        if place.value.service.is_none() {
            let fix = "add service = \"NAME\", from your Compose file";
            mistakes.push(Finding::new(place.origin, "`container` names no service", fix));
        }
        if let Some(workdir) =
            place.value.workdir.as_ref().filter(|dir| !dir.value.0.starts_with('/'))
        {
            let message = "`workdir` takes an absolute path in the container";
            mistakes.push(Finding::new(workdir.origin, message, "write it like \"/app\""));
        }
        if let Some(name) = place.value.project.as_ref().filter(|name| !is_project(&name.value.0)) {
            let message = format!("Compose refuses `{}` as a project's name", name.value.0);
            let fix = "use lowercase letters, digits, `-` and `_`, starting with a letter or digit";
            mistakes.push(Finding::new(name.origin, message, fix));
        }
    }
    mistakes
}

fn is_project(name: &str) -> bool {
    !name.starts_with('_')
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
}

fn counts_nowhere(ratchet: &Entry<RatchetTable>) -> Option<Finding> {
    let within = ratchet.table.within.as_ref().filter(|within| within.value.0.is_empty())?;
    let fix = "list \"code\", \"comments\" or \"strings\"; `enabled = false` drops a ratchet";
    Some(Finding::new(within.origin, "`within` is empty", fix))
}

fn unhonoured_key(document: &Document, name: AgentName) -> Option<Finding> {
    let max_turns = document.agent(name).verifier.max_turns.as_ref()?;
    let message = format!("{} cannot limit a subagent's turns", name.as_str());
    (!name.has_max_turns()).then(|| Finding::new(max_turns.origin, message, "remove `max_turns`"))
}

/// A run of no check would pass whatever the code does.
fn empty_run(document: &Document) -> Option<Finding> {
    let modes = || document.checks.0.iter().map(|check| check.table.modes());
    let Some(first) = document.checks.0.first() else {
        let fix = "add [checks.test] with command = \"…\", or a preset: extends = [\"python\"]";
        return Some(Finding::new(Origin::default(), "the policy has no check", fix));
    };
    if !modes().any(|modes| modes.full) {
        let origin = first.table.modes.as_ref().filter(|modes| !modes.value.0.is_empty())?.origin;
        return Some(Finding::new(
            origin,
            "no check is in the full run",
            "add \"full\" to `modes`",
        ));
    }
    let mut stops = AgentName::ALL.into_iter().flat_map(|name| &document.agent(name).stop);
    let stop = stops.find(|stop| stop.value == Run::Fast)?;
    let fix = "add \"fast\" to a check's `modes`, or set stop = \"full\"";
    (!modes().any(|modes| modes.fast))
        .then(|| Finding::new(stop.origin, "no check is in the fast run", fix))
}
