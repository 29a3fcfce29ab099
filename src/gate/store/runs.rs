//! Recent runs of the checks, each tied to the tree that it ran on.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use serde::{Deserialize, Serialize};

use super::version1;
use crate::platform::Time;
use crate::policy::{CheckResult, Mode, Outcome, Policy, Report, Rule, Status, wildcard};
use crate::state::{Record, Store};

pub(super) const FILE: &str = "runs.json";
const MOST_RUNS: usize = 20;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Runs {
    /// Oldest first.
    pub(super) runs: Vec<Run>,
    /// By check, for each entry of its quarantine: how many full runs in a row it has passed.
    pub(super) quarantine_passes: BTreeMap<String, BTreeMap<String, u32>>,
}

impl Record for Runs {
    const VERSION: u32 = 2;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub started: Time,
    pub finished: Time,
    pub origin: Origin,
    pub tree: Tree,
    /// Hashes of the approved policy and of the variables that the checks inherited.
    pub policy: Option<u64>,
    pub environment: u64,
    pub no_container: bool,
    /// The turn log's counts when it began.
    pub calls: u64,
    pub environment_changes: u64,
    /// The reruns have judged the check files, or none had changed.
    pub has_reruns: bool,
    /// What the checks and the verifier said. The guard is asked afresh.
    pub standing: Standing,
    pub report: Report,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Stop,
    Human,
    Agent,
    /// An agent's, in an environment that it may have prepared.
    Unconfirmed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tree {
    /// A run outside a turn spends no time on a look: the next one tells, by the files' times.
    #[serde(alias = "Unplaced")]
    Unmatched,
    Unknown,
    Digest(u128),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    Verified,
    /// A test fails by assertion, as the red phase asks.
    RightlyRed,
    /// Only some of the checks ran, and passed.
    Partly,
    Review,
    NotVerified(String),
}

/// A check that changed its verdict on an unchanged tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Flaky {
    pub check: String,
    pub tests: BTreeSet<String>,
}

impl Flaky {
    pub fn is_in_quarantine(&self, policy: &Policy) -> bool {
        let check = policy.checks.iter().find(|check| check.name == self.check);
        let entries = check.map_or(&[][..], |check| &check.quarantine);
        let is_listed = |test: &String| entries.iter().any(|entry| wildcard::matches(entry, test));
        !self.tests.is_empty() && self.tests.iter().all(is_listed)
    }
}

impl Standing {
    pub fn of(report: &Report) -> Self {
        let faulty = report.faulty_names();
        if !faulty.is_empty() {
            Self::NotVerified(format!("failing: {}", faulty.join(", ")))
        } else if !report.questions.is_empty() {
            Self::Review
        } else if report.mode != Mode::Full {
            Self::Partly
        } else if report.red_phase {
            Self::RightlyRed
        } else {
            Self::Verified
        }
    }

    /// Leaves out what the human can lift by accepting a change.
    pub fn of_checks(report: &Report) -> Self {
        let mut violations = report.violations.clone();
        violations.retain(|it| matches!(it.rule(), Rule::Phase | Rule::Verifier));
        Self::of(&Report { violations, questions: Vec::new(), ..report.clone() })
    }
}

impl Run {
    #[must_use]
    pub fn ended(self, report: Report) -> Self {
        Self { finished: Time::now(), standing: Standing::of_checks(&report), report, ..self }
    }

    /// Whether it was complete, and nothing was in question.
    pub fn is_green(&self) -> bool {
        self.has_reruns && (self.report.mode, self.report.outcome()) == (Mode::Full, Outcome::Green)
    }

    pub fn is_of(&self, tree: u128, policy: u64) -> bool {
        self.tree == Tree::Digest(tree) && self.policy.is_none_or(|own| own == policy)
    }

    fn passed(&self, name: &str) -> bool {
        let check = self.report.checks.iter().find(|check| check.name == name);
        check.map_or(self.report.mode == Mode::Full, |check| check.status == Status::Passed)
    }
}

impl Runs {
    /// Losing them costs a run, and approves nothing.
    pub fn read(store: &Store) -> Self {
        Self::load(&store.path(FILE)).unwrap_or_else(|_| version1::runs(store)).unwrap_or_default()
    }

    pub fn write(&self, store: &Store) -> io::Result<()> {
        self.save(&store.path(FILE))
    }

    pub fn add(&mut self, run: Run) {
        let at = self.runs.len()
            - self
                .runs
                .iter()
                .rev()
                .take_while(|it| it.finished > run.finished && it.finished <= Time::now())
                .count();
        self.runs.insert(at, run);
        self.runs.drain(..self.runs.len().saturating_sub(MOST_RUNS));
    }

    /// Counts the passes of the quarantined tests in a run that really took place.
    pub fn count_quarantine(&mut self, policy: &Policy, report: &Report) {
        let is_whole = |it: &&CheckResult| {
            report.mode == Mode::Full && it.status == Status::Passed && !it.cached
        };
        for result in &report.checks {
            let Some(check) = policy.checks.iter().find(|it| it.name == result.name) else {
                continue;
            };
            let before = self.quarantine_passes.remove(&check.name).unwrap_or_default();
            let passes = check.quarantine.iter().map(|entry| {
                let has_failed =
                    result.quarantined.iter().any(|test| wildcard::matches(entry, test));
                let passes = before.get(entry).copied().unwrap_or(0) + u32::from(is_whole(&result));
                (entry.clone(), if has_failed { 0 } else { passes })
            });
            self.quarantine_passes.extend(
                Some((check.name.clone(), passes.collect()))
                    .filter(|_| !check.quarantine.is_empty()),
            );
        }
    }

    /// Each check and entry of its quarantine, with its passes in a row.
    pub fn quarantine_passes(&self) -> impl Iterator<Item = (&String, &String, u32)> {
        let entries = self.quarantine_passes.iter();
        entries
            .flat_map(|(check, all)| all.iter().map(move |(entry, passes)| (check, entry, *passes)))
    }

    pub fn latest(&self) -> Option<&Run> {
        self.runs.last()
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Run> + Clone {
        self.runs.iter().rev().filter(|run| run.origin != Origin::Unconfirmed)
    }

    /// The results of the last complete run that ended green, and of all runs since.
    pub fn since_green(&self) -> Vec<&CheckResult> {
        let count = self.newest_first().take_while(|run| !run.is_green()).count() + 1;
        self.newest_first().take(count).flat_map(|run| &run.report.checks).collect()
    }

    pub fn unmatched(&mut self) -> impl Iterator<Item = &mut Run> {
        self.runs.iter_mut().filter(|run| run.tree == Tree::Unmatched)
    }

    /// Whether the newest run and the one before it have other checks failing.
    pub fn verdict_changed(&self) -> bool {
        matches!(&self.runs[..], [.., a, b] if a.report.mode == b.report.mode && a.standing != b.standing)
    }

    pub fn flaky(&self) -> Vec<Flaky> {
        let mut found: BTreeMap<&String, BTreeSet<String>> = BTreeMap::new();
        for run in self.newest_first() {
            let is_twin = |other: &&Run| {
                matches!(run.tree, Tree::Digest(_))
                    && (other.tree, other.policy, other.report.mode)
                        == (run.tree, run.policy, run.report.mode)
            };
            for check in &run.report.checks {
                let has_passed =
                    || self.newest_first().filter(is_twin).any(|twin| twin.passed(&check.name));
                if check.flaky || (check.status == Status::Failed && has_passed()) {
                    let tests = check.failures.iter().filter_map(|failure| failure.test.clone());
                    found.entry(&check.name).or_default().extend(tests);
                }
            }
        }
        found.into_iter().map(|(check, tests)| Flaky { check: check.clone(), tests }).collect()
    }
}
