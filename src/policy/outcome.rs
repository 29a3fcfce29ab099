use std::fmt;

use serde::{Deserialize, Serialize};

use super::guard::Findings;
use super::{CheckKind, Phase, RelPath};

/// What a run found. Every output format and the hooks' answers render this.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub mode: Mode,
    /// Whether the run is judged as the red phase, where a test must fail by assertion.
    pub red_phase: bool,
    /// In the order declared.
    pub checks: Vec<CheckResult>,
    pub violations: Vec<Violation>,
    /// Facts for the human that do not change the outcome. One line each.
    pub notices: Vec<String>,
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
    /// The turn's starting tree is known to have had these failures.
    pub already_failing: bool,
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

/// A broken rule. The message is one line that names the path and the way forward.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    pub rule: Rule,
    pub path: Option<RelPath>,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    Protect,
    Scope,
    Ratchet,
    Phase,
    Verifier,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Protect => "protect",
            Self::Scope => "scope",
            Self::Ratchet => "ratchet",
            Self::Phase => "phase",
            Self::Verifier => "verifier",
        })
    }
}

impl Report {
    pub fn new(mode: Mode, checks: Vec<CheckResult>) -> Self {
        Self { mode, red_phase: false, checks, violations: Vec::new(), notices: Vec::new() }
    }

    /// In the red phase a test must fail, and by assertion.
    #[must_use]
    pub fn in_phase(mut self, phase: Phase) -> Self {
        self.red_phase = phase == Phase::Red;
        let mut failed_tests =
            self.checks.iter().filter(|check| check.is_test && check.status == Status::Failed);
        let message = if failed_tests.clone().any(|check| !check.only_assertions) {
            "in the red phase tests must fail by assertion, not by an error; write empty stubs so that they load"
        } else if self.outcome() == Outcome::Green
            && self.checks.iter().any(|check| check.status == Status::Skipped)
        {
            "a check was skipped, as it needs the failing tests; in the red phase the other checks must pass, so ask the human to drop that `needs`"
        } else if self.mode == Mode::Full
            && failed_tests.next().is_none()
            && self.outcome() == Outcome::Green
        {
            "no test fails; in the red phase, write a test that fails by assertion, and leave the code unwritten"
        } else {
            return self;
        };
        if self.red_phase {
            self.violations.push(Violation {
                rule: Rule::Phase,
                path: None,
                message: message.to_owned(),
            });
        }
        self
    }

    pub fn add(&mut self, findings: Findings) {
        self.violations.extend(findings.violations);
        self.notices.extend(findings.notices);
    }

    /// Red wins over could-not-run.
    pub fn outcome(&self) -> Outcome {
        let any = |status| self.faulty_checks().any(|check| check.status == status);
        if any(Status::Failed) || !self.violations.is_empty() {
            Outcome::Red
        } else if any(Status::Error) {
            Outcome::Error
        } else {
            Outcome::Green
        }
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
        let mut rules: Vec<_> = self.violations.iter().map(|violation| violation.rule).collect();
        rules.sort();
        rules.dedup();
        let checks = self.faulty_checks().map(|check| check.name.clone());
        checks.chain(rules.iter().map(Rule::to_string)).collect()
    }
}
