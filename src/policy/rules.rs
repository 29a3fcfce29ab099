use super::{LazyRegex, PatternSet, Phase, Policy, RelPath};

#[derive(Debug, Clone, Default)]
pub struct Protect {
    /// Never the agent's to create, change or delete.
    pub paths: PatternSet,
    /// Guarded by phase.
    pub tests: PatternSet,
    /// May change; the human is told.
    pub watch: PatternSet,
    /// Takes paths back out of the other three.
    pub except: PatternSet,
}

#[derive(Debug, Clone, Default)]
pub struct Scope {
    /// When empty, the agent may change files anywhere.
    pub allow: PatternSet,
    pub deny: PatternSet,
}

impl Scope {
    pub fn permits(&self, path: &RelPath) -> bool {
        (self.allow.is_empty() || self.allow.covers(path)) && !self.deny.covers(path)
    }
}

/// A count of matches that may move one way only.
#[derive(Debug, Clone)]
pub struct Ratchet {
    pub name: String,
    pub paths: PatternSet,
    pub regex: LazyRegex,
    pub forbid: Forbid,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Forbid {
    More,
    Fewer,
}

/// How `[protect]` treats a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    Protected,
    Test,
    Watched,
}

impl Guard {
    pub fn is_locked(self, phase: Phase) -> bool {
        self == Self::Protected || (self == Self::Test && phase.locks_tests())
    }
}

impl Policy {
    /// The strongest guard on `path`. No `except` frees the policy's own files.
    pub fn guard(&self, path: &RelPath) -> Option<Guard> {
        if self.files.contains(path) {
            return Some(Guard::Protected);
        }
        let Protect { paths, tests, watch, except } = &self.protect;
        [(paths, Guard::Protected), (tests, Guard::Test), (watch, Guard::Watched)]
            .into_iter()
            .find_map(|(set, guard)| set.covers(path).then_some(guard))
            .or((self.claude.verifier.spec.as_ref() == Some(path)).then_some(Guard::Watched))
            .filter(|_| !except.covers(path))
    }
}
