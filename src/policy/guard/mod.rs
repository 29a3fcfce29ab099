//! Applies the team's rules to unapproved changes: locks, baselines, scope and ratchets.
//!
//! What a change to a check file means in the open phase is for the reruns to say.

mod ratchet;
mod wiring;

use std::collections::HashSet;

pub use wiring::{Weakening, Wiring, Wirings};

use super::{
    Change, Changes, ContentId, Contents, Fact, FileNote, Finding, Guard, Level, Note, Phase,
    Policy, RelPath, Verb, Version, baseline, name_some, rerun, settings,
};

/// The rules in force, and the means to read what they judge.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub policy: &'a Policy,
    pub phase: Phase,
    /// Those that the project has installed.
    pub wirings: &'a Wirings,
    /// If not, a change out of scope is only a note.
    pub enforces_scope: bool,
    pub contents: Contents<'a>,
}

#[derive(Debug, Clone, Default)]
pub struct Findings {
    pub violations: Vec<Finding>,
    pub questions: Vec<Finding>,
    pub notes: Vec<Note>,
}

/// Whether `path` names a file of an installed package, and not a launcher or a cache.
pub fn is_in_a_package(path: &str) -> bool {
    let folders = || path.rsplit('/').skip(1);
    folders().any(|name| ["node_modules", "site-packages", "vendor"].contains(&name))
        && !folders().any(|name| ["bin", ".bin", ".cache"].contains(&name))
}

impl Findings {
    /// A doubtful finding is never more than a question.
    fn add(&mut self, level: Level, finding: Finding) {
        match level {
            Level::Block if !finding.is_doubtful => self.violations.push(finding),
            Level::Block | Level::Ask => self.questions.push(finding),
            Level::Note => self.notes.push(Note::Finding(finding)),
        }
    }
}

impl Rules<'_> {
    pub fn findings(&self, changes: &Changes) -> Findings {
        let mut findings = Findings::default();
        let mut noted = Vec::new();
        let written_tests = self.written_tests(changes);
        for (path, change) in changes.iter().filter(|(path, change)| self.judges(path, change)) {
            let finding =
                |fact| Finding { is_doubtful: change.is_doubtful, ..Finding::at(path, fact) };
            if let Some(fact) = self.violation(path, change) {
                findings.add(Level::Block, finding(fact));
            } else if let Some(fact) = self.question(path, change, &written_tests) {
                findings.add(Level::Ask, finding(fact));
            } else {
                noted.extend(self.note(path, change).map(|note| (note, path)));
            }
        }
        noted.sort();
        for same in noted.chunk_by(|one, other| one.0 == other.0) {
            findings.notes.extend(same[0].0.on(same.iter().map(|(_, path)| *path)));
        }
        for ratchet in &self.policy.ratchets {
            if let Some(finding) = ratchet::finding(ratchet, self, changes) {
                findings.add(ratchet.level, finding);
            }
        }
        findings.violations.sort_by_key(Finding::rule);
        findings
    }

    /// An ignored file is judged only if a `protect` glob covers it, or it is a package's.
    fn judges(&self, path: &RelPath, change: &Change) -> bool {
        let is_covered = || self.policy.guard(path).is_some() || self.wirings.includes(path);
        !change.is_undone() && (!change.is_ignored || is_covered() || self.is_patch(path, change))
    }

    fn violation(&self, path: &RelPath, change: &Change) -> Option<Fact> {
        let verb = Verb::of(change.approved, change.current);
        if self.wirings.is_settings(path) {
            return self.weakening(path, change).map(Fact::WeakensGate);
        }
        let locked = change.locked.filter(|locked| *locked != change.current);
        match self.guard(path) {
            Some(Guard::Protected) => Some(Fact::Protected(verb)),
            Some(Guard::Baseline) => {
                (!self.shrinks(path, change)).then_some(Fact::BaselineGrew(verb))
            }
            _ => locked.and_then(|locked| self.broken_lock(path, locked, change.current)).or_else(
                || {
                    let is_held = self.enforces_scope && !change.is_output;
                    (is_held && self.is_out_of_scope(path, change))
                        .then_some(Fact::OutOfScope(verb))
                },
            ),
        }
    }

    /// What the green phase forbids: any change to a check file.
    fn broken_lock(&self, path: &RelPath, locked: Version, current: Version) -> Option<Fact> {
        if self.policy.is_locked(path, Phase::Green) {
            return Some(Fact::Locked(Verb::of(locked, current)));
        }
        if let Some(keys) = self.changed_keys(path, locked, current) {
            return (!keys.is_empty()).then_some(Fact::LockedKeys(keys));
        }
        let may_hold_tests = path.name().rsplit('.').next() == Some("rs")
            && !self.policy.protect.except.covers(path);
        let changes_tests = may_hold_tests
            && self
                .bytes(path, locked)
                .zip(self.bytes(path, current))
                .is_some_and(|(old, new)| rerun::changes_inline_tests(path, &old, &new));
        changes_tests.then_some(Fact::LockedInlineTests)
    }

    fn question(
        &self,
        path: &RelPath,
        change: &Change,
        written_tests: &HashSet<ContentId>,
    ) -> Option<Fact> {
        let verb = Verb::of(change.approved, change.current);
        if self.is_patch(path, change) {
            return Some(Fact::Patched(verb));
        } else if change.approved == change.current || !self.changes_check_file(path, change) {
            return None;
        } else if change.is_doubtful && !change.is_output {
            return Some(Fact::CheckFile(verb));
        }
        let was_moved = change.approved.is_some_and(|old| written_tests.contains(&old.id));
        let is_loss =
            self.guard(path) == Some(Guard::Setting) || (verb == Verb::Deleted && !was_moved);
        (self.phase == Phase::Red && is_loss).then_some(Fact::InRedPhase(verb))
    }

    /// The gate follows a package's file only once a call has named it, so an install is no patch.
    fn is_patch(&self, path: &RelPath, change: &Change) -> bool {
        change.is_ignored
            && !change.is_output
            && change.current.is_some()
            && is_in_a_package(path.as_str())
            && !self.policy.protect.except.covers(path)
    }

    fn note(&self, path: &RelPath, change: &Change) -> Option<FileNote> {
        if self.wirings.is_settings(path) {
            None
        } else if self.is_out_of_scope(path, change) {
            Some(if change.is_output { FileNote::OutputOutOfScope } else { FileNote::OutOfScope })
        } else {
            (self.guard(path) == Some(Guard::Watched)).then_some(FileNote::Watched)
        }
    }

    /// Whether `change` is to a test, or to a guarded part of a setting.
    pub fn changes_check_file(&self, path: &RelPath, change: &Change) -> bool {
        matches!(self.guard(path), Some(Guard::Test | Guard::Setting))
            && self
                .changed_keys(path, change.approved, change.current)
                .is_none_or(|keys| !keys.is_empty())
    }

    /// `None` unless only some keys of `path` are guarded.
    fn changed_keys(&self, path: &RelPath, old: Version, new: Version) -> Option<Vec<String>> {
        let keys = self.policy.setting_keys(path)?;
        let [old, new] = [old, new].map(|version| (self.contents)(path, version?));
        Some(settings::changed_keys(path, &keys, old.as_deref(), new.as_deref()))
    }

    fn shrinks(&self, path: &RelPath, change: &Change) -> bool {
        let (old, new) = (self.bytes(path, change.approved), self.bytes(path, change.current));
        let keeps_kind = change.approved.zip(change.current).is_none_or(|(a, b)| a.kind == b.kind);
        keeps_kind && old.zip(new).is_some_and(|(old, new)| baseline::only_shrinks(&old, &new))
    }

    /// Tests and baselines are in every scope.
    fn is_out_of_scope(&self, path: &RelPath, change: &Change) -> bool {
        !change.is_ignored
            && change.approved != change.current
            && !matches!(self.guard(path), Some(Guard::Test | Guard::Baseline))
            && !self.policy.scope.permits(path)
    }

    /// The contents of the changed tests, by which a moved one is known in the red phase.
    fn written_tests(&self, changes: &Changes) -> HashSet<ContentId> {
        if self.phase != Phase::Red {
            return HashSet::new();
        }
        let tests = changes.iter().filter(|(path, _)| self.guard(path) == Some(Guard::Test));
        tests.filter_map(|(_, change)| Some(change.current?.id)).collect()
    }

    fn guard(&self, path: &RelPath) -> Option<Guard> {
        if self.wirings.is_file(path) { Some(Guard::Protected) } else { self.policy.guard(path) }
    }

    /// What `path` holds in `version`: nothing if it is absent, `None` if that is lost.
    fn bytes(&self, path: &RelPath, version: Version) -> Option<Vec<u8>> {
        version.map_or(Some(Vec::new()), |entry| (self.contents)(path, entry))
    }

    /// What the change to an agent's settings file weakens.
    pub fn weakening(&self, path: &RelPath, change: &Change) -> Option<String> {
        let [before, after] =
            [change.approved, change.current].map(|version| (self.contents)(path, version?));
        self.wirings.judges_of(path).find_map(|weakening| {
            if after.is_none() && change.current.is_some() {
                return Some("it cannot be read".to_owned());
            }
            weakening(path, before.as_deref(), after.as_deref(), self.policy, self.phase)
        })
    }

    /// Why an agent may not edit `path` at all, if so.
    pub fn refusal(&self, path: &RelPath) -> Option<String> {
        let scope = &self.policy.scope;
        match self.guard(path) {
            _ if self.wirings.is_settings(path) => None,
            Some(Guard::Protected) => {
                Some(format!("{path} is protected. Leave it as it is and fix the code"))
            }
            _ if self.policy.is_locked(path, self.phase) => {
                Some(format!("{path} is locked: tests cannot change now. Make the code pass them"))
            }
            Some(Guard::Test | Guard::Baseline) => None,
            _ if scope.permits(path) => None,
            _ => Some(match name_some(scope.allow.patterns()) {
                Some(allowed) if !scope.deny.covers(path) => {
                    format!("{path} is out of scope. Keep your changes to {allowed}")
                }
                _ => format!("{path} is out of scope. Leave it as it is"),
            }),
        }
    }
}
