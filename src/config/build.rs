//! Turns a merged and validated document into the policy.

use std::collections::HashSet;

use super::document::{
    CheckTable, Document, Entry, List, One, Place, RatchetTable, Run, ServiceTable,
};
use super::source::{Source, Sourced};
use crate::policy::{
    Budget, Check, CheckKind, Claude, Container, Forbid, Pattern, PatternSet, Policy, Protect,
    Ratchet, RelPath, Scope, Verifier,
};

pub fn policy(document: Document, sources: &[Source], files: Vec<RelPath>) -> Policy {
    let Document { checks, protect, scope, ratchets, budget, claude, .. } = document;
    let (usual_budget, usual_verifier) = (Budget::default(), Verifier::default());
    Policy {
        checks: checks.0.into_iter().filter_map(|entry| check(entry, sources)).collect(),
        protect: Protect {
            paths: set(protect.paths),
            tests: set(protect.tests),
            watch: set(protect.watch),
            except: set(protect.except),
        },
        scope: Scope { allow: set(items(scope.allow)), deny: set(scope.deny) },
        ratchets: ratchets.0.into_iter().filter_map(ratchet).collect(),
        budget: Budget {
            attempts: value(budget.attempts).map_or(usual_budget.attempts, |count| count.0),
            turns: value(budget.turns).map_or(usual_budget.turns, |count| count.0),
        },
        claude: Claude {
            fast_stop: value(claude.stop) == Some(Run::Fast),
            verifier: Verifier {
                model: value(claude.verifier.model).map_or(usual_verifier.model, |word| word.0),
                max_turns: value(claude.verifier.max_turns)
                    .map_or(usual_verifier.max_turns, |count| count.0),
                spec: value(claude.verifier.spec).map(|path| path.0),
                required: value(claude.verifier.required).unwrap_or(usual_verifier.required),
            },
        },
        files,
    }
}

fn check(entry: Entry<CheckTable>, sources: &[Source]) -> Option<Check> {
    let table = entry.table;
    Some(Check {
        name: entry.name,
        modes: table.modes(),
        command: value(table.command)?,
        fast_command: value(table.fast_command),
        kind: value(table.kind).unwrap_or(CheckKind::Other),
        container: match table.container {
            Place::Service(service) => container(service.value, sources),
            Place::Host(_) | Place::Unset => None,
        },
        failure_regex: value(table.failure_regex),
        fail_if: value(table.fail_if),
        could_not_run_if: value(table.could_not_run_if),
        needs: items(table.needs).into_iter().map(|need| need.value).collect(),
        lock: value(table.lock).map(|word| word.0),
        inputs: set(items(table.inputs)),
        dir: value(table.dir).unwrap_or_default(),
        env: table.env.0.into_iter().map(|(name, text)| (name, text.value)).collect(),
        timeout: value(table.timeout).unwrap_or(Check::DEFAULT_TIMEOUT),
        retries: value(table.retries).map_or(0, |count| count.0),
        min_tests: value(table.min_tests).map(|count| count.0.into()),
        hint: value(table.hint),
        junit: value(table.junit),
    })
}

fn container(table: ServiceTable, sources: &[Source]) -> Option<Container> {
    let service = table.service?;
    Some(Container {
        service: service.value.0,
        files: items(table.files).into_iter().map(|file| file.value.0).collect(),
        project_dir: sources[service.origin.source].folder.clone(),
        profile: value(table.profile).map(|word| word.0),
        user: value(table.user).map(|word| word.0),
        workdir: value(table.workdir).map(|word| word.0),
        mounted: value(table.mounted).unwrap_or(true),
    })
}

fn ratchet(entry: Entry<RatchetTable>) -> Option<Ratchet> {
    let RatchetTable { paths, regex, forbid, .. } = entry.table;
    Some(Ratchet {
        name: entry.name,
        paths: set(paths),
        regex: value(regex)?,
        forbid: value(forbid).unwrap_or(Forbid::More),
    })
}

fn value<T>(field: One<T>) -> Option<T> {
    field.map(|sourced| sourced.value)
}

fn items<T>(field: One<List<T>>) -> Vec<Sourced<T>> {
    value(field).map(|list| list.0).unwrap_or_default()
}

/// Several layers may list the same glob.
fn set(globs: Vec<Sourced<Pattern>>) -> PatternSet {
    let mut seen = HashSet::new();
    let globs = globs.into_iter().map(|glob| glob.value);
    globs.filter(|glob| seen.insert(glob.as_str().to_owned())).collect()
}
