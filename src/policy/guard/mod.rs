//! Judges what an agent changed: locks, scope and ratchets.

mod bent;
mod moved;
mod ratchet;
pub mod silenced;
mod test_source;

pub use bent::{FailedTest, bent_tests, failed_tests};
pub use silenced::FailedCheck;

use super::{Change, Changes, Contents, Guard, Phase, Policy, RelPath, Rule, Version, Violation};

/// How many paths a line names before it counts the rest.
const NAMED_PATHS: usize = 5;
const IN_DOUBT: &str = "if you or your background job did that, run `verify restore`; if not, it is the human's work: leave it and escalate";

/// Says what a change to a settings file weakens, if anything.
pub type Weakening = fn(&RelPath, Option<&[u8]>, Option<&[u8]>, &Policy, Phase) -> Option<String>;

/// The files through which an agent is held to the policy. They protect themselves.
#[derive(Debug, Clone, Copy)]
pub struct Wiring {
    /// Judged by meaning, since the agent's client writes to them too.
    pub settings: &'static [&'static str],
    /// Judged by their bytes.
    pub files: &'static [&'static str],
    pub weakening: Weakening,
    /// Whether the client is wired, given the approved bytes of the first of `settings`.
    pub is_installed: fn(&[u8]) -> bool,
}

impl Wiring {
    pub fn includes(&self, path: &RelPath) -> bool {
        self.settings.contains(&path.as_str()) || self.files.contains(&path.as_str())
    }

    pub fn paths(&self) -> impl Iterator<Item = RelPath> + use<> {
        self.settings.iter().chain(self.files).map(|path| RelPath::new(path))
    }
}

/// Who reads the verdict, which decides the way forward that it gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Agent,
    /// The reviewer of a branch. Scope is a notice to them, unless it is enforced.
    Reviewer {
        enforces_scope: bool,
    },
}

pub struct Judge<'a> {
    pub policy: &'a Policy,
    pub phase: Phase,
    pub wiring: &'a Wiring,
    pub audience: Audience,
    pub contents: Contents<'a>,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub violations: Vec<Violation>,
    /// For the human. One line each.
    pub notices: Vec<String>,
    /// The versions that would undo the violations of locks and scope.
    pub undo: Vec<(RelPath, Version)>,
}

/// Why a change is allowed, but worth telling.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Notice {
    EditedTest,
    MovedTest,
    NewTest,
    Watched,
    Brought,
    Output,
    OutOfScope,
}

enum Ruling {
    Fine,
    Tell(Notice),
    Breach(Rule, String, Version),
}

impl Judge<'_> {
    pub fn judge(&self, changes: &Changes) -> Findings {
        let mut findings = Findings::default();
        let mut told = Vec::new();
        let moves = moved::Moves::new(self.policy, changes, self.contents);
        for (path, change) in changes.iter().filter(|(_, change)| !change.is_undone()) {
            match self.rule_on(path, change, &moves) {
                Ruling::Fine => {}
                Ruling::Tell(notice) => told.push((notice, path)),
                Ruling::Breach(rule, what, earlier) => {
                    let way_forward =
                        if change.is_doubtful { IN_DOUBT } else { self.way_forward(rule) };
                    let message = format!("{path} {what}; {way_forward}");
                    findings.violations.push(Violation { rule, path: Some(path.clone()), message });
                    findings.undo.push((path.clone(), earlier));
                }
            }
        }
        for ratchet in &self.policy.ratchets {
            findings.violations.extend(ratchet::judge(ratchet, self, changes));
        }
        findings.violations.sort_by_key(|violation| violation.rule);
        // New tests are news only as the place that others may have gone to. New support code is.
        if told.iter().all(|(notice, _)| *notice != Notice::MovedTest) {
            told.retain(|(notice, path)| {
                *notice != Notice::NewTest || self.is_test_support(path, changes[*path].current)
            });
        }
        for (notice, label) in [
            (Notice::EditedTest, "existing tests edited"),
            (Notice::MovedTest, "tests moved away from"),
            (Notice::NewTest, "new test files"),
            (Notice::Watched, "watched files changed"),
            (Notice::Brought, "guarded files changed by others' commits"),
            (Notice::Output, "the checks wrote out of scope, and git does not ignore"),
            (Notice::OutOfScope, "changed out of scope"),
        ] {
            let paths = told.iter().filter(|(kind, _)| *kind == notice).map(|(_, path)| *path);
            findings.notices.extend(name_some(paths).map(|paths| format!("{label}: {paths}")));
        }
        findings
    }

    fn rule_on(&self, path: &RelPath, change: &Change, moves: &moved::Moves) -> Ruling {
        let (baseline, current) = (change.baseline(), change.current);
        let guard = self.guard(path);
        if let Some(locked) = change.locked.filter(|_| guard == Some(Guard::Test))
            && locked != current
        {
            return Ruling::Breach(
                Rule::Protect,
                format!("{} while locked", verb(locked, current)),
                locked,
            );
        }
        if self.wiring.settings.contains(&path.as_str()) {
            return match self.weakening(path, change) {
                Some(_) if change.is_brought() => Ruling::Tell(Notice::Brought),
                Some(what) => {
                    Ruling::Breach(Rule::Protect, format!("weakens the gate: {what}"), baseline)
                }
                None => Ruling::Fine,
            };
        }
        if change.is_brought() {
            return if guard.is_some() { Ruling::Tell(Notice::Brought) } else { Ruling::Fine };
        }
        let verb = verb(baseline, current);
        match guard {
            Some(Guard::Protected) => {
                Ruling::Breach(Rule::Protect, format!("is protected and {verb}"), baseline)
            }
            Some(Guard::Test) => match (baseline, current) {
                (None, _) => Ruling::Tell(Notice::NewTest),
                (Some(_), Some(_)) => Ruling::Tell(Notice::EditedTest),
                (Some(old), None) if moves.lives_on(path, old) => Ruling::Tell(Notice::MovedTest),
                (Some(_), None) => {
                    Ruling::Breach(Rule::Protect, format!("is a test and {verb}"), baseline)
                }
            },
            _ if !self.policy.scope.permits(path) => match self.audience {
                _ if change.is_output => Ruling::Tell(Notice::Output),
                Audience::Reviewer { enforces_scope: false } => Ruling::Tell(Notice::OutOfScope),
                _ => Ruling::Breach(Rule::Scope, format!("is out of scope and {verb}"), baseline),
            },
            Some(Guard::Baseline | Guard::Setting | Guard::Watched) => {
                Ruling::Tell(Notice::Watched)
            }
            None => Ruling::Fine,
        }
    }

    fn guard(&self, path: &RelPath) -> Option<Guard> {
        guard(self.policy, self.wiring, path)
    }

    /// What `path` holds in `version`: nothing if it is absent, `None` if that is lost.
    fn bytes(&self, path: &RelPath, version: Version) -> Option<Vec<u8>> {
        version.map_or(Some(Vec::new()), |entry| (self.contents)(path, entry))
    }

    /// What the change to a settings file weakens.
    pub fn weakening(&self, path: &RelPath, change: &Change) -> Option<String> {
        let read = |version: Version| version.and_then(|entry| (self.contents)(path, entry));
        let (before, after) = (read(change.approved), read(change.current));
        if after.is_none() && change.current.is_some() {
            return Some("it cannot be read".to_owned());
        }
        (self.wiring.weakening)(path, before.as_deref(), after.as_deref(), self.policy, self.phase)
    }

    fn way_forward(&self, rule: Rule) -> &'static str {
        match (self.audience, rule) {
            (Audience::Agent, Rule::Protect) => "run `verify restore` and fix the code",
            (Audience::Agent, Rule::Ratchet) => "undo that and fix the code",
            (Audience::Agent, _) => "run `verify restore`",
            (Audience::Reviewer { .. }, _) => "undo that, or have a reviewer pass it with --accept",
        }
    }
}

fn guard(policy: &Policy, wiring: &Wiring, path: &RelPath) -> Option<Guard> {
    if wiring.files.contains(&path.as_str()) { Some(Guard::Protected) } else { policy.guard(path) }
}

/// Why an agent may not edit `path` at all, if so.
pub fn refusal(policy: &Policy, wiring: &Wiring, phase: Phase, path: &RelPath) -> Option<String> {
    match guard(policy, wiring, path) {
        _ if wiring.settings.contains(&path.as_str()) => None,
        Some(Guard::Protected) => {
            Some(format!("{path} is protected. Leave it as it is and fix the code"))
        }
        Some(Guard::Test) if phase.locks_tests() => {
            Some(format!("{path} is locked: tests cannot change now. Make the code pass them"))
        }
        Some(Guard::Test) => None,
        _ if policy.scope.permits(path) => None,
        _ => Some(match name_some(policy.scope.allow.patterns()) {
            Some(allowed) if !policy.scope.deny.covers(path) => {
                format!("{path} is out of scope. Keep your changes to {allowed}")
            }
            _ => format!("{path} is out of scope. Leave it as it is"),
        }),
    }
}

fn verb(before: Version, after: Version) -> &'static str {
    match (before, after) {
        (None, _) => "was created",
        (_, None) => "was deleted",
        _ => "changed",
    }
}

/// `a, b, c and 4 more`, or `None` if there is nothing to name.
pub fn name_some<T: ToString>(items: impl IntoIterator<Item = T>) -> Option<String> {
    let mut items = items.into_iter();
    let named: Vec<_> = items.by_ref().take(NAMED_PATHS).map(|item| item.to_string()).collect();
    let named = (!named.is_empty()).then(|| named.join(", "))?;
    Some(match items.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    })
}
