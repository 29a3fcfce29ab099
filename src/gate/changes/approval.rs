//! Approving changes, and keeping what they discarded of the human's.

use std::collections::{BTreeMap, BTreeSet};

use super::Tracker;
use super::archive::Archive;
use crate::platform::Time;
use crate::policy::{Change, Entry, RelPath};

impl Tracker {
    /// Lets `update` amend each change.
    pub fn amend(&mut self, update: impl Fn(&RelPath, &mut Change)) {
        for path in self.changes().keys().cloned().collect::<Vec<_>>() {
            self.archive.attribution.amend(&path, |change| update(&path, change));
            self.is_dirty = true;
        }
    }

    /// The human locks the agents' verified work, which they can then no longer take back.
    pub fn hand_over_own_work(&mut self) {
        self.archive.attribution.hand_over(|_| true);
        self.is_dirty = true;
    }

    /// Approves the changes if they only take back the agents' own work. Returns their paths.
    pub fn take_back(&mut self) -> Vec<RelPath> {
        let paths = self.archive.attribution.take_back();
        self.is_dirty |= !paths.is_empty();
        paths
    }

    /// Approves these changes on the human's word.
    pub fn accept(&mut self, paths: &[RelPath]) {
        self.keep_discarded(true);
        for path in paths {
            self.archive.attribution.approve(path);
        }
        self.policy = None;
        self.tidy();
    }

    /// Approves these changes after a green run. `has_run_commands` says that git may hold some.
    pub fn verify(&mut self, paths: &[RelPath], has_run_commands: bool) {
        self.keep_discarded(has_run_commands);
        let head = self.archive.position.head.clone();
        let may_be_committed = head != self.archive.position.settled;
        for path in paths {
            let is_committed =
                may_be_committed && self.blobs.is_in_commit(&head, path, self.version(path));
            self.archive.attribution.verify(path, is_committed);
        }
        self.archive.position.settled = head;
        self.tidy();
    }

    /// The human's uncommitted contents that unapproved changes have put back as committed.
    pub fn newly_discarded(&self, has_run_commands: bool) -> Vec<(RelPath, Entry)> {
        let settled = &self.archive.position.settled;
        if !has_run_commands || settled.is_empty() {
            return Vec::new();
        }
        let moved: BTreeSet<_> =
            self.changes().values().filter_map(|change| Some(change.current?.id)).collect();
        let discarded = |(path, change): (&RelPath, &Change)| {
            let entry = self.archive.attribution.before_agents(path, change.current)?;
            let is_lost = !(change.is_doubtful || change.is_ignored || moved.contains(&entry.id))
                && self.blobs.is_in_commit(settled, path, change.current)
                && ![settled, &self.archive.position.head]
                    .iter()
                    .any(|it| self.blobs.is_in_commit(it, path, Some(entry)));
            is_lost.then(|| (path.clone(), entry))
        };
        self.source_changes().filter_map(discarded).collect()
    }

    /// Whether a commit of the tree as it is would change `path`.
    pub fn can_commit(&self, path: &RelPath) -> bool {
        let head = &self.archive.position.head;
        self.archive.snapshot.repository().is_some()
            && !self.is_ignored(path)
            && !self.blobs.is_in_commit(head, path, self.version(path))
    }

    /// What agents discarded of the human's, in this turn or an earlier one, and is not back.
    pub fn discarded_work(&self) -> BTreeMap<RelPath, Entry> {
        let earlier = self.archive.attribution.discarded().map(|(path, it)| (path.clone(), it));
        let all = earlier.chain(self.newly_discarded(true));
        all.filter(|(path, entry)| self.version(path) != Some(*entry)).collect()
    }

    pub fn is_discarded(&self, path: &RelPath) -> bool {
        self.archive
            .attribution
            .discarded()
            .any(|(own, it)| own == path && self.version(path) != Some(it))
    }

    fn keep_discarded(&mut self, has_run_commands: bool) {
        for (path, entry) in self.newly_discarded(has_run_commands) {
            self.archive.attribution.keep_discarded(&path, entry, Time::now().seconds());
        }
    }

    fn tidy(&mut self) {
        let Archive { attribution, snapshot, folders, .. } = &mut self.archive;
        attribution.forget_old(Time::now().seconds(), |path| snapshot.get(path));
        if attribution.changes().is_empty() {
            folders.clear();
        }
        self.is_dirty = true;
    }
}
