//! Recent runs of the checks, each tied to the tree that it ran on.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::ending::Standing;
use crate::platform::Time;
use crate::policy::{CheckResult, Failure, RelPath, Report, Status};
use crate::state::{Record, Store};
use crate::tree::{Difference, When};

const FILE: &str = "runs.json";
const MAX_RUNS: usize = 30;
const MAX_FAILURES: usize = 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Runs {
    /// Oldest first.
    runs: Vec<Run>,
    pub latest: Option<Report>,
}

impl Record for Runs {
    const VERSION: u32 = 1;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub started: Time,
    pub finished: Time,
    pub standing: Standing,
    pub(in crate::gate) tree: Tree,
    /// An agent ran it, and no hook saw that it did so as it should.
    pub(in crate::gate) is_hearsay: bool,
    /// Equal for runs of the same checks.
    plan: u64,
    /// The checks that did not pass at once.
    troubles: BTreeMap<String, Trouble>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tree {
    /// A run outside a turn spends no time on a scan: the next scan tells, by the files' times.
    Unplaced,
    Unknown,
    Digest(u128),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Trouble {
    status: Status,
    /// Each failure's test, if any, and a hash of what it said.
    failures: Vec<(Option<String>, u64)>,
}

/// What became of a file while the checks ran.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Write {
    SameBytes,
    Changed,
    Created,
}

pub type Writes = BTreeMap<RelPath, Write>;

/// A check that changed its verdict on an unchanged tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Flaky {
    pub check: String,
    pub tests: BTreeSet<String>,
}

/// Leaves out the line, which any edit above it moves.
fn identity(failure: &Failure) -> u64 {
    let said = if failure.test.is_some() { "" } else { &failure.message };
    xxh3_64(format!("{:?}{:?}{said}", failure.test, failure.file).as_bytes())
}

impl Run {
    pub(in crate::gate) fn new(report: &Report, started: Time, tree: Tree) -> Self {
        let trouble = |check: &CheckResult| {
            let failures = check.failures.iter().take(MAX_FAILURES);
            let failures =
                failures.map(|failure| (failure.test.clone(), identity(failure))).collect();
            (check.name.clone(), Trouble { status: check.status, failures })
        };
        let troubled =
            report.checks.iter().filter(|check| check.status != Status::Passed || check.flaky);
        let names: Vec<_> = report.checks.iter().map(|check| &check.name).collect();
        Self {
            started,
            finished: Time::now(),
            standing: Standing::of(report),
            tree,
            is_hearsay: false,
            plan: xxh3_64(format!("{:?}{names:?}", report.mode).as_bytes()),
            troubles: troubled.map(trouble).collect(),
        }
    }

    fn failed(&self) -> impl Iterator<Item = (&String, &Trouble)> {
        self.troubles.iter().filter(|(_, trouble)| trouble.status == Status::Failed)
    }
}

impl Runs {
    /// Losing them costs a run, and approves nothing.
    pub fn read(store: &Store) -> Self {
        Self::load(&store.path(FILE)).ok().flatten().unwrap_or_default()
    }

    pub fn write(&self, store: &Store) -> io::Result<()> {
        self.save(&store.path(FILE))
    }

    pub fn append(store: &Store, run: Run, report: Report) -> io::Result<Self> {
        let mut all = Self::read(store);
        let at = all.runs.partition_point(|other| other.finished <= run.finished);
        if at == all.runs.len() {
            all.latest = Some(report);
        }
        all.runs.insert(at, run);
        all.runs.drain(..all.runs.len().saturating_sub(MAX_RUNS));
        all.write(store)?;
        Ok(all)
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().rev().filter(|run| !run.is_hearsay)
    }

    pub fn has_unplaced(&self) -> bool {
        self.runs.iter().any(|run| run.tree == Tree::Unplaced)
    }

    /// Whether the newest run and the one before it have other checks failing.
    pub fn verdict_changed(&self) -> bool {
        let names = |run: &Run| run.failed().map(|(name, _)| name.clone()).collect::<Vec<_>>();
        matches!(&self.runs[..], [.., a, b] if a.plan == b.plan && names(a) != names(b))
    }

    /// Ties to `digest` each unplaced run since which the human changed nothing, and returns
    /// what was written during those runs.
    ///
    /// A first scan cannot see what was removed: `last_removal` is the latest time for that.
    pub fn place(
        &mut self,
        digest: u128,
        by_human: &[Difference],
        last_removal: Option<Time>,
        outputs: &BTreeSet<RelPath>,
    ) -> Writes {
        let mut writes = Writes::new();
        for run in self.runs.iter_mut().filter(|run| run.tree == Tree::Unplaced) {
            let mut holds = last_removal.is_none_or(|time| time <= run.finished);
            for change in by_human {
                match change.when {
                    When::At(time) | When::Earlier(time) | When::InFolder(_, time)
                        if time < run.started => {}
                    When::At(time) | When::Earlier(time) if time <= run.finished => {
                        holds &= outputs.contains(&change.path);
                        let is_new = change.before.is_none() && last_removal.is_none();
                        writes.insert(
                            change.path.clone(),
                            if is_new { Write::Created } else { Write::Changed },
                        );
                    }
                    _ => holds = false,
                }
            }
            run.tree = if holds { Tree::Digest(digest) } else { Tree::Unknown };
        }
        writes
    }

    /// Whether a run on the tree `digest` had every failure of `check`.
    pub fn knew_of(&self, check: &CheckResult, digest: u128) -> bool {
        let runs = self.runs.iter().filter(|run| run.tree == Tree::Digest(digest));
        let mut earlier = runs.flat_map(Run::failed).filter(|(name, _)| **name == check.name);
        let had_all = |(_, trouble): (_, &Trouble)| {
            let had =
                |failure| trouble.failures.iter().any(|(_, known)| *known == identity(failure));
            check.failures.iter().take(MAX_FAILURES).all(had)
        };
        check.status == Status::Failed && !check.failures.is_empty() && earlier.any(had_all)
    }

    pub fn flaky(&self) -> Vec<Flaky> {
        let mut found: BTreeMap<&String, BTreeSet<String>> = BTreeMap::new();
        for run in &self.runs {
            let is_twin = |other: &&Run| {
                other.tree == run.tree
                    && other.plan == run.plan
                    && matches!(run.tree, Tree::Digest(_))
            };
            for (check, trouble) in &run.troubles {
                let passed = |twin: &Run| {
                    twin.troubles.get(check).is_none_or(|t| t.status == Status::Passed)
                };
                let is_flaky = trouble.status == Status::Passed
                    || (trouble.status == Status::Failed
                        && self.runs.iter().filter(is_twin).any(passed));
                if is_flaky {
                    let tests = trouble.failures.iter().filter_map(|(test, _)| test.clone());
                    found.entry(check).or_default().extend(tests);
                }
            }
        }
        found.into_iter().map(|(check, tests)| Flaky { check: check.clone(), tests }).collect()
    }
}
