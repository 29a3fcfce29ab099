//! Whose change it is: which of a tree's contents are approved, and which wait for a verdict.

mod remembered;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Change, Changes, ContentId, Entry, RelPath, Version};
use remembered::Remembered;

/// How long content that is no longer in the tree is remembered, in seconds.
const MEMORY: i64 = 30 * 24 * 60 * 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Author {
    Human,
    Agent,
    /// Either of them.
    Doubtful,
}

/// One path that differs between two looks at the tree.
#[derive(Debug, Clone)]
pub struct Step {
    pub path: RelPath,
    pub before: Version,
    pub after: Version,
    pub is_ignored: bool,
}

/// What is known of the time between the two looks.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    pub author: Author,
    pub locks_tests: bool,
    /// Git switched, merged, reset or stashed.
    pub git_moved: bool,
    /// The newest commit that the agent did not make in that time.
    pub head: &'a str,
    /// In seconds since 1970.
    pub now: i64,
    pub is_in_commit: InCommit<'a>,
}

/// Whether a commit holds this version of a path.
pub type InCommit<'a> = &'a dyn Fn(&str, &RelPath, Version) -> bool;

/// Why a path is approved, or is not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decision {
    /// It changed while no call of an agent's was open.
    ByHuman,
    /// The same, and it held an agent's change.
    OverAgent,
    ByAgent,
    InDoubt,
    /// Content that an agent wrote has turned up again.
    Returned,
    Undone,
    /// An agent threw away the human's uncommitted work on it.
    Discarded,
    BroughtIn,
    TakenBack,
    Verified,
    Accepted,
    Committed,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Attribution {
    changes: Changes,
    remembered: Remembered,
    /// The agents' verified work that nobody has committed or touched: before it, and after.
    own_work: BTreeMap<RelPath, (Version, Version)>,
    /// The human's uncommitted work that an agent threw away, and when.
    discarded: BTreeMap<RelPath, (Entry, i64)>,
}

impl Attribution {
    /// From a list of changes alone, as if agents had just made them.
    pub fn of(changes: Changes, now: i64) -> Self {
        let mut attribution = Self::default();
        for (path, change) in changes {
            attribution.adopt(path, change, now);
        }
        attribution
    }

    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// Whether a change by the human or by git could bring unapproved content back.
    pub fn remembers_any(&self) -> bool {
        !self.remembered.is_empty()
    }

    /// Whether an agent wrote `version` there, and nobody has approved it.
    pub fn is_agents(&self, path: &RelPath, version: Version, git: &Circumstances) -> bool {
        self.remembers(path, version, git.is_in_commit)
    }

    pub fn remembers(&self, path: &RelPath, version: Version, is_in_commit: InCommit) -> bool {
        self.remembered.find(path, version, is_in_commit).is_some()
    }

    pub fn observe(&mut self, step: Step, when: &Circumstances) -> Decision {
        let Step { path, before, after, is_ignored } = step;
        let is_humans_again =
            self.discarded.get(&path).is_some_and(|(entry, _)| after == Some(*entry));
        if is_humans_again {
            self.discarded.remove(&path);
        }
        if is_humans_again && !when.locks_tests {
            self.bring(&path, after, None, after);
            return Decision::Undone;
        }
        let known = self.remembered.find(&path, after, when.is_in_commit).cloned();
        if when.author == Author::Human {
            let had_change = self.changes.remove(&path).is_some();
            self.own_work.remove(&path);
            self.remembered.set_aside(&path, when);
            return match known.filter(|_| after.is_some() || when.git_moved) {
                Some(mut change) => {
                    // Unless git put it there, the human may have typed the same.
                    change.is_doubtful |= !when.git_moved;
                    self.remembered.add(&path, &change, when.head, when.now);
                    self.changes.insert(path, change);
                    Decision::Returned
                }
                None if had_change => Decision::OverAgent,
                None => Decision::ByHuman,
            };
        }
        let untouched = || Change { approved: before, ..Change::default() };
        let change = self.changes.entry(path.clone()).or_insert_with(untouched);
        change.current = after;
        change.is_ignored = is_ignored;
        change.told_at = None;
        change.is_doubtful |= when.author == Author::Doubtful
            || (when.git_moved && known.is_some_and(|it| it.is_doubtful));
        if when.locks_tests {
            change.locked.get_or_insert(before);
        }
        if change.is_undone() {
            self.changes.remove(&path);
            self.remembered.set_aside(&path, when);
            return Decision::Undone;
        }
        self.remembered.add(&path, change, when.head, when.now);
        if when.author == Author::Agent { Decision::ByAgent } else { Decision::InDoubt }
    }

    /// Git may give an agent's content back with other line ends.
    pub fn respell(
        &mut self,
        path: &RelPath,
        version: Version,
        is_alike: impl Fn(Version) -> bool,
    ) {
        self.remembered.respell(path, version, is_alike);
    }

    /// Takes over a change that was seen elsewhere, such as in another worktree.
    pub fn adopt(&mut self, path: RelPath, change: Change, now: i64) {
        self.remembered.add(&path, &change, "", now);
        self.changes.insert(path, change);
    }

    /// Notes content that an agent committed, whether or not the tree still holds it.
    pub fn remember(
        &mut self,
        path: &RelPath,
        approved: Version,
        written: Version,
        when: &Circumstances,
    ) {
        let is_doubtful = when.author == Author::Doubtful;
        let change = Change { approved, current: written, is_doubtful, ..Change::default() };
        self.remembered.add_aside(path, &change, when.head, when.now);
    }

    /// Makes `approved` what the agent's work on `path` starts from, since git brought it in.
    pub fn bring(
        &mut self,
        path: &RelPath,
        approved: Version,
        other_side: Option<Entry>,
        current: Version,
    ) {
        self.own_work.remove(path);
        if approved == current {
            self.changes.remove(path);
            self.remembered.forget(path, current);
        } else {
            let change = self.changes.entry(path.clone()).or_default();
            *change = Change { approved, current, other_side, locked: None, ..change.clone() };
        }
    }

    /// Lets `update` amend the change to `path`, if there is one.
    pub fn amend(&mut self, path: &RelPath, update: impl FnOnce(&mut Change)) {
        if let Some(change) = self.changes.get_mut(path) {
            update(change);
            if change.is_undone() {
                self.approve(path);
            }
        }
    }

    /// Approves `path` as it stands, on the human's word.
    pub fn approve(&mut self, path: &RelPath) {
        self.own_work.remove(path);
        if let Some(change) = self.changes.remove(path) {
            self.remembered.approve(path, change.current);
        }
    }

    /// Approves `path` after a green turn. If it is not committed, the agent may still take it back.
    pub fn verify(&mut self, path: &RelPath, is_committed: bool) {
        let Some(change) = self.changes.get(path).cloned() else { return };
        let before = self.own_work.get(path).map_or(change.approved, |(before, _)| *before);
        self.approve(path);
        let is_own = !(is_committed || change.is_doubtful || change.is_output || change.is_ignored);
        if is_own && before != change.current {
            self.own_work.insert(path.clone(), (before, change.current));
        }
    }

    /// Approves the changes by which the agent takes back all of its own work, if that is all they do.
    pub fn take_back(&mut self) -> Vec<RelPath> {
        let is_back = |(path, (before, _)): (&RelPath, &(Version, Version))| {
            self.changes.get(path).is_some_and(|it| it.current == *before && it.locked.is_none())
        };
        let is_other_work = |(path, it): (&RelPath, &Change)| {
            !(self.own_work.contains_key(path) || it.is_output || it.is_ignored)
        };
        if !self.own_work.iter().all(is_back) || self.changes.iter().any(is_other_work) {
            return Vec::new();
        }
        let paths: Vec<_> = self.own_work.keys().cloned().collect();
        for path in &paths {
            self.approve(path);
        }
        paths
    }

    /// The verified work on these paths is the human's now, as they committed or locked it.
    pub fn hand_over(&mut self, is_handed_over: impl Fn(&RelPath) -> bool) {
        self.own_work.retain(|path, _| !is_handed_over(path));
    }

    pub fn has_own_work(&self) -> bool {
        !self.own_work.is_empty()
    }

    /// What `path`, which holds `current`, held before any agent's uncommitted work.
    pub fn before_agents(&self, path: &RelPath, current: Version) -> Version {
        let approved = self.changes.get(path).map_or(current, |change| change.approved);
        self.own_work.get(path).map_or(approved, |(before, _)| *before)
    }

    pub fn keep_discarded(&mut self, path: &RelPath, entry: Entry, now: i64) {
        self.discarded.insert(path.clone(), (entry, now));
    }

    pub fn discarded(&self) -> impl Iterator<Item = (&RelPath, Entry)> {
        self.discarded.iter().map(|(path, (entry, _))| (path, *entry))
    }

    /// Forgets what has been out of the tree for a month, and discarded work that is back.
    pub fn forget_old(&mut self, now: i64, version: impl Fn(&RelPath) -> Version) {
        self.remembered.forget_before(now - MEMORY);
        self.discarded
            .retain(|path, (entry, at)| *at > now - MEMORY && version(path) != Some(*entry));
    }

    /// The earlier contents that a restore or a rule may need.
    pub fn needed_contents(&self) -> impl Iterator<Item = ContentId> {
        let changes = self.changes.values().chain(self.remembered.changes());
        let of_changes = changes.flat_map(|it| [it.approved, it.locked.flatten(), it.other_side]);
        let of_own_work = self.own_work.values().map(|(before, _)| *before);
        let discarded = self.discarded.values().map(|(entry, _)| *entry);
        of_changes.chain(of_own_work).flatten().chain(discarded).map(|entry| entry.id)
    }
}

#[cfg(test)]
mod tests;
