use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::guard::Findings;
use super::{CheckKind, Fact, Finding, Note, Phase, Reader, RedFault, RelPath, Rule};

/// What a run found. Every output format and the hooks' answers render this.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub mode: Mode,
    /// Whether the run is judged as the red phase, where a test must fail by assertion.
    pub red_phase: bool,
    /// In the order declared.
    pub checks: Vec<CheckResult>,
    pub violations: Vec<Finding>,
    pub questions: Vec<Finding>,
    pub notes: Vec<Note>,
    #[serde(skip)]
    pub reader: Reader,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Full,
    Fast,
    /// Checks chosen by name.
    Partial,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Green,
    /// The checks pass, but a question stands.
    Review,
    Red,
    /// Something could not run, and nothing is red.
    Error,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckResult {
    pub name: String,
    pub is_test: bool,
    pub status: Status,
    /// Why it did not pass: one plain line of at most 300 characters.
    pub reason: Option<String>,
    /// The first failures, in the order that the reason follows.
    pub failures: Vec<Failure>,
    /// How many failures there were, those left out of `failures` included.
    pub failure_count: usize,
    /// Whether the runner ran to its end and every failure, listed or not, was an assertion.
    pub only_assertions: bool,
    pub tests_run: Option<u64>,
    /// Passed on a retry; `failures` then holds those of the attempt that failed.
    pub flaky: bool,
    /// The quarantined tests that failed. They are left out of `failures`.
    #[serde(default)]
    pub quarantined: Vec<String>,
    /// Taken from an earlier run.
    pub cached: bool,
    /// The old tree is known to have had all these failures.
    pub already_failing: bool,
    /// What earlier runs tell of single failures, by their place in `failures`.
    #[serde(default)]
    pub known: BTreeMap<usize, Known>,
    pub hint: Option<String>,
    pub duration_ms: u64,
    pub log: Option<RelPath>,
}

impl CheckResult {
    pub fn new(name: impl Into<String>, kind: CheckKind, status: Status) -> Self {
        Self {
            name: name.into(),
            is_test: kind == CheckKind::Test,
            status,
            reason: None,
            failures: Vec::new(),
            failure_count: 0,
            only_assertions: false,
            tests_run: None,
            flaky: false,
            quarantined: Vec::new(),
            cached: false,
            already_failing: false,
            known: BTreeMap::new(),
            hint: None,
            duration_ms: 0,
            log: None,
        }
    }

    /// Whether it is a test check that fails as the red phase asks.
    pub fn fails_by_assertion(&self) -> bool {
        self.is_test && self.status == Status::Failed && self.only_assertions
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// Could not run.
    Error,
    /// A check that it needs did not pass.
    Skipped,
}

/// One failing test or diagnostic.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub test: Option<String>,
    /// From the project's root, when the file lies in the project.
    pub file: Option<String>,
    pub line: Option<u32>,
    pub message: String,
    pub kind: FailureKind,
    /// The project file that holds the failing test, when known; `file` is the innermost frame.
    #[serde(default)]
    pub test_file: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    Assertion,
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Known {
    /// The old tree has it too.
    Old,
    /// Its test has both passed and failed on one tree.
    Flaky,
}

impl fmt::Display for Known {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Old => "already failing",
            Self::Flaky => "known to be flaky",
        })
    }
}

impl Report {
    pub fn new(mode: Mode, checks: Vec<CheckResult>) -> Self {
        Self {
            mode,
            red_phase: false,
            checks,
            violations: Vec::new(),
            questions: Vec::new(),
            notes: Vec::new(),
            reader: Reader::default(),
        }
    }

    /// In the red phase a test must fail, and by assertion.
    #[must_use]
    pub fn in_phase(mut self, phase: Phase) -> Self {
        self.red_phase = phase == Phase::Red;
        if self.red_phase {
            self.violations.extend(self.red_fault().map(|it| Finding::new(Fact::RedPhase(it))));
        }
        self
    }

    fn red_fault(&self) -> Option<RedFault> {
        let mut failed =
            self.checks.iter().filter(|check| check.is_test && check.status == Status::Failed);
        if failed.clone().any(|check| !check.only_assertions) {
            Some(RedFault::FailsByError)
        } else if !self.checks_pass() {
            None
        } else if self.checks.iter().any(|check| check.status == Status::Skipped) {
            Some(RedFault::CheckSkipped)
        } else {
            (self.mode == Mode::Full && failed.next().is_none()).then_some(RedFault::NoTestFails)
        }
    }

    pub fn add(&mut self, findings: Findings) {
        self.violations.extend(findings.violations);
        self.questions.extend(findings.questions);
        self.notes.extend(findings.notes);
    }

    /// The violations, the questions, and the findings that are only noted.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let noted = self
            .notes
            .iter()
            .filter_map(|note| if let Note::Finding(it) = note { Some(it) } else { None });
        self.violations.iter().chain(&self.questions).chain(noted)
    }

    /// Red wins over could-not-run.
    pub fn outcome(&self) -> Outcome {
        let any = |status| self.faulty_checks().any(|check| check.status == status);
        if any(Status::Failed) || !self.violations.is_empty() {
            Outcome::Red
        } else if any(Status::Error) {
            Outcome::Error
        } else if self.questions.is_empty() {
            Outcome::Green
        } else {
            Outcome::Review
        }
    }

    /// Whether the checks are as the phase asks, whatever the guard found.
    pub fn checks_pass(&self) -> bool {
        self.faulty_checks().next().is_none()
    }

    /// Whether nothing but questions stands in the way.
    pub fn passes(&self) -> bool {
        self.checks_pass() && self.violations.is_empty()
    }

    /// Whether it is red, and only by failures that the old tree has too.
    pub fn has_only_old_failures(&self) -> bool {
        !self.checks_pass()
            && self.violations.is_empty()
            && self.faulty_checks().all(|check| check.already_failing)
    }

    /// Whether `check` fails the way the red phase asks for.
    pub fn is_rightly_red(&self, check: &CheckResult) -> bool {
        self.red_phase && check.fails_by_assertion()
    }

    /// The checks that stand in the way of green: each gets an `ERROR` line.
    pub fn faulty_checks(&self) -> impl Iterator<Item = &CheckResult> {
        self.checks.iter().filter(|check| {
            matches!(check.status, Status::Failed | Status::Error) && !self.is_rightly_red(check)
        })
    }

    /// The names of the faulty checks, then of the broken rules.
    pub fn faulty_names(&self) -> Vec<String> {
        let mut rules: Vec<_> = self.violations.iter().map(Finding::rule).collect();
        rules.sort();
        rules.dedup();
        let checks = self.faulty_checks().map(|check| check.name.clone());
        checks.chain(rules.iter().map(Rule::to_string)).collect()
    }
}
