use std::collections::BTreeSet;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::container::PATIENCE;
use crate::config::closest;
use crate::exec::Process;
use crate::policy::{Check, CheckKind, Command, LazyRegex, Mode, Phase, Policy};

/// Which checks to run. The default is a full run.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub fast: bool,
    pub names: Vec<String>,
}

/// The selected checks and those that they need, in the order declared.
#[derive(Debug)]
pub struct Plan<'a> {
    pub(super) policy: &'a Policy,
    pub(super) steps: Vec<Step<'a>>,
    mode: Mode,
    pub(super) phase: Phase,
}

#[derive(Debug)]
pub(super) struct Step<'a> {
    pub check: &'a Check,
    pub command: &'a Command,
    /// Positions in the plan.
    pub needs: Vec<usize>,
    /// Whether another step needs this one.
    pub is_needed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    #[error("there is no check named {name:?}")]
    UnknownCheck { name: String, known: Vec<String> },
    #[error("no check belongs to the {mode} run")]
    Empty { mode: &'static str },
}

impl PlanError {
    /// What to do next.
    pub fn help(&self) -> String {
        match self {
            Self::UnknownCheck { name, known } => {
                match closest(name, known.iter().map(String::as_str)) {
                    Some(nearest) => format!("did you mean `{nearest}`?"),
                    None => format!("the checks are: {}", known.join(", ")),
                }
            }
            Self::Empty { mode } => format!("add \"{mode}\" to the `modes` of a check"),
        }
    }
}

impl<'a> Plan<'a> {
    pub fn new(policy: &'a Policy, selection: &Selection) -> Result<Self, PlanError> {
        let checks = &policy.checks;
        let find = |name: &String| {
            checks.iter().position(|check| check.name == *name).ok_or_else(|| {
                let known = checks.iter().map(|check| check.name.clone()).collect();
                PlanError::UnknownCheck { name: name.clone(), known }
            })
        };
        let mode = match (selection.names.is_empty(), selection.fast) {
            (false, _) => Mode::Partial,
            (true, true) => Mode::Fast,
            (true, false) => Mode::Full,
        };
        let mut wanted: Vec<usize> = match mode {
            Mode::Partial => selection.names.iter().map(find).collect::<Result<_, _>>()?,
            Mode::Fast => (0..checks.len()).filter(|&at| checks[at].modes.fast).collect(),
            Mode::Full => (0..checks.len()).filter(|&at| checks[at].modes.full).collect(),
        };
        if wanted.is_empty() {
            return Err(PlanError::Empty { mode: if selection.fast { "fast" } else { "full" } });
        }
        let mut chosen = BTreeSet::new();
        while let Some(at) = wanted.pop() {
            if chosen.insert(at) {
                for need in &checks[at].needs {
                    wanted.push(find(need)?);
                }
            }
        }
        let chosen: Vec<&Check> = chosen.into_iter().map(|at| &checks[at]).collect();
        let steps = chosen.iter().map(|check| Step::new(check, &chosen, selection.fast)).collect();
        Ok(Self { policy, steps, mode, phase: Phase::Open })
    }

    /// In the red phase, tests that fail by assertion satisfy the checks that need them.
    #[must_use]
    pub fn in_phase(self, phase: Phase) -> Self {
        Self { phase, ..self }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// In the order declared.
    pub fn checks(&self) -> impl ExactSizeIterator<Item = &'a Check> {
        self.steps.iter().map(|step| step.check)
    }
}

impl<'a> Step<'a> {
    fn new(check: &'a Check, chosen: &[&Check], fast: bool) -> Self {
        Self {
            check,
            command: check.fast_command.as_ref().filter(|_| fast).unwrap_or(&check.command),
            needs: (0..chosen.len()).filter(|&at| check.needs.contains(&chosen[at].name)).collect(),
            is_needed: chosen.iter().any(|other| other.needs.contains(&check.name)),
        }
    }

    /// Whether `fast_command` stands in for the check's command.
    pub fn is_shortened(&self) -> bool {
        *self.command != self.check.command
    }

    /// The command as a shell would be given it, but for quotes.
    pub fn command_line(&self) -> String {
        match self.command {
            Command::Shell(line) => line.clone(),
            Command::Argv(words) => words.join(" "),
        }
    }

    /// Whether the steps that need it may use what it makes. A test check only holds them back.
    pub fn may_build(&self) -> bool {
        self.check.kind != CheckKind::Test
    }

    /// The lock that it takes against other runs. Two writers of one report would mix results.
    pub fn lock(&self) -> Option<&'a str> {
        let report = self.check.junit.as_ref().map(crate::policy::RelPath::as_str);
        self.check.lock.as_deref().or(report)
    }

    pub fn excludes(&self, other: &Self) -> bool {
        let (report, lock) = (&self.check.junit, self.lock());
        (lock.is_some() && lock == other.lock())
            || (report.is_some() && *report == other.check.junit)
    }

    /// Who runs it in its container.
    pub fn user(&self) -> Option<&'a str> {
        self.check.container.as_ref()?.user.as_deref()
    }

    /// A hash of all in the policy that can change its verdict.
    pub fn definition(&self) -> u64 {
        let check = self.check;
        let regexes = [&check.failure_regex, &check.fail_if, &check.could_not_run_if]
            .map(|regex| regex.as_ref().map(LazyRegex::as_str));
        let how = (self.command, &check.container, &check.dir, &check.env, check.timeout);
        let judged = (check.kind, regexes, check.min_tests, &check.junit);
        let mut text = format!("{:?}", (how, judged, &check.needs, check.inputs.patterns()));
        // A check that sets neither keeps the hash under which its count of tests is stored.
        text.extend(check.before.iter().chain(&check.quarantine).map(|it| format!("{it:?}")));
        xxh3_64(text.as_bytes())
    }
}

/// An upper bound on a run: every check, one after another, uses up all its attempts.
pub fn longest_duration(policy: &Policy, fast: bool) -> Duration {
    let Ok(plan) = Plan::new(policy, &Selection { fast, names: Vec::new() }) else {
        return Duration::ZERO;
    };
    let longest = |check: &Check| {
        let attempt = check.timeout.saturating_add(Process::GRACE + Duration::from_secs(1));
        let lookup = if check.container.is_some() { PATIENCE } else { Duration::ZERO };
        attempt.saturating_mul(check.retries.saturating_add(1)).saturating_add(lookup)
    };
    plan.checks().map(longest).fold(Duration::ZERO, Duration::saturating_add)
}

/// All that a step needs, directly or not.
pub(super) fn all_needs(steps: &[Step], step: usize) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut next = steps[step].needs.clone();
    while let Some(at) = next.pop() {
        if found.insert(at) {
            next.extend(&steps[at].needs);
        }
    }
    found
}
