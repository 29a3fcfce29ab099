//! Turns a merged and validated document into the policy.

use std::collections::HashSet;

use super::document::{
    AgentTable, CheckTable, Document, Entry, List, One, Place, ProtectTable, RatchetTable, Run,
    ServiceTable, SettingsFile,
};
use super::source::{Source, Sourced};
use crate::policy::{
    AgentName, AgentPolicy, Budget, Check, CheckKind, Container, Forbid, KeyedSetting, Level,
    Pattern, PatternSet, Policy, Protect, Ratchet, RelPath, Scope, Select, Verifier,
};

pub fn policy(document: Document, sources: &[Source], files: Vec<RelPath>) -> Policy {
    let Document { checks, scope, ratchets, budget, .. } = document;
    let usual = Budget::default();
    let protect = protect(document.protect);
    let ratchets = ratchets.0.into_iter().filter_map(|entry| ratchet(entry, &protect)).collect();
    Policy {
        checks: checks.0.into_iter().filter_map(|entry| check(entry, sources)).collect(),
        protect,
        scope: Scope { allow: set(items(scope.allow)), deny: set(scope.deny) },
        ratchets,
        budget: Budget {
            attempts: value(budget.attempts).map_or(usual.attempts, |count| count.0),
            turns: value(budget.turns).map_or(usual.turns, |count| count.0),
        },
        claude: agent(AgentName::Claude, document.claude),
        codex: agent(AgentName::Codex, document.codex),
        gemini: agent(AgentName::Gemini, document.gemini),
        copilot: agent(AgentName::Copilot, document.copilot),
        files,
    }
}

fn protect(table: ProtectTable) -> Protect {
    let (mut whole, mut keyed_settings) = (Vec::new(), Vec::new());
    for SettingsFile { file, keys } in values(table.settings) {
        match keys {
            Some(keys) => {
                keyed_settings.push(KeyedSetting { files: set(vec![file]), keys: values(keys.0) });
            }
            None => whole.push(file),
        }
    }
    Protect {
        paths: set(table.paths),
        baselines: set(table.baselines),
        settings: set(whole),
        keyed_settings,
        tests: set(table.tests),
        watch: set(table.watch),
        except: set(table.except),
        dependencies: set(table.dependencies),
    }
}

fn agent(name: AgentName, AgentTable { stop, verifier }: AgentTable) -> AgentPolicy {
    let usual = Verifier::default();
    AgentPolicy {
        fast_stop: value(stop) == Some(Run::Fast),
        verifier: Verifier {
            model: value(verifier.model).map_or(name.default_model().to_owned(), |word| word.0),
            max_turns: value(verifier.max_turns).map_or(usual.max_turns, |count| count.0),
            spec: value(verifier.spec).map(|path| path.0),
            required: value(verifier.required).unwrap_or(usual.required),
        },
    }
}

fn check(entry: Entry<CheckTable>, sources: &[Source]) -> Option<Check> {
    let table = entry.table;
    Some(Check {
        name: entry.name,
        modes: table.modes(),
        command: value(table.command)?,
        fast_command: value(table.fast_command),
        before: value(table.before),
        select: value(table.select)
            .flatten()
            .map(|select| Select { files: set(select.files.0), command: select.command }),
        quarantine: values(table.quarantine),
        rerun: value(table.rerun),
        kind: value(table.kind).unwrap_or(CheckKind::Other),
        container: match table.container {
            Place::Service(service) => container(service.value, sources),
            Place::Host(_) | Place::Unset => None,
        },
        failure_regex: value(table.failure_regex),
        fail_if: value(table.fail_if),
        could_not_run_if: value(table.could_not_run_if),
        needs: values(items(table.needs)),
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
        env_file: value(table.env_file).map(|path| path.0),
        project: value(table.project).map(|word| word.0),
        profile: value(table.profile).map(|word| word.0),
        user: value(table.user).map(|word| word.0),
        workdir: value(table.workdir).map(|word| word.0),
        mounted: value(table.mounted).unwrap_or(true),
    })
}

fn ratchet(entry: Entry<RatchetTable>, protect: &Protect) -> Option<Ratchet> {
    let RatchetTable { paths, code_only, regex, within, forbid, level, .. } = entry.table;
    let check_files = protect.tests.patterns().iter().chain(protect.settings.patterns());
    Some(Ratchet {
        name: entry.name,
        paths: set(paths),
        exempt: (value(code_only) == Some(true)).then(|| check_files.cloned().collect()),
        regex: value(regex)?,
        within: value(within).map(|regions| values(regions.0)),
        forbid: value(forbid).unwrap_or(Forbid::More),
        level: value(level).unwrap_or(Level::Block),
    })
}

fn value<T>(field: One<T>) -> Option<T> {
    field.map(|sourced| sourced.value)
}

fn values<T>(items: Vec<Sourced<T>>) -> Vec<T> {
    items.into_iter().map(|item| item.value).collect()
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
