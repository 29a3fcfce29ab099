//! One look at the tree: finds what differs, and gives each difference to its author.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use super::Turns;
use super::activity::{Activity, Authorship, Edited};
use super::archive::Archive;
use super::history::{Position, merge};
use crate::platform::Time;
use crate::policy::attribution::{Author, Circumstances, Decision, Step};
use crate::policy::guard::Rules;
use crate::policy::{Change, RelPath};
use crate::tree::git::{self, Delta};
use crate::tree::{BlobStore, Difference, shift};

/// One decision of a look.
#[derive(Debug, Clone)]
pub struct Attributed {
    pub path: RelPath,
    pub decision: Decision,
    pub authorship: Rc<Authorship>,
    /// How far it moved the tree's digest. 0 for the checks' own output.
    pub shift: u128,
    pub changed_at: Time,
    pub is_ignored: bool,
}

#[derive(Debug, Default)]
pub struct Observation {
    pub seen: Vec<Attributed>,
    pub human_committed: bool,
    /// The agent's new commits that hold unapproved changes, each with the first such file.
    pub commits: Vec<(String, RelPath)>,
    /// At the first look, which cannot see a removal: the latest time for one.
    pub last_removal: Option<Time>,
}

pub(super) struct Look<'a> {
    pub root: &'a Path,
    pub archive: &'a mut Archive,
    pub blobs: &'a BlobStore,
    pub activity: &'a mut Activity,
    pub rules: Rules<'a>,
    pub turns: Turns<'a>,
    /// The files of teammates' commits that the human has brought in.
    pub pulled: BTreeSet<RelPath>,
    pub observation: Observation,
}

impl Look<'_> {
    /// `edits` came before `differences`, which the scan has just put into the snapshot.
    pub fn attribute(mut self, edits: Vec<Edited>, differences: Vec<Difference>) -> Observation {
        let (root, blobs) = (self.root, self.blobs);
        let whole = Rc::new(self.activity.authorship(None));
        let repository = self.archive.snapshot.repository().cloned();
        let old = self.archive.position.clone();
        let mut new = repository.as_ref().map_or_else(Position::default, |it| old.next(root, it));
        let when = Circumstances {
            author: whole.author,
            locks_tests: whole.locks_tests,
            git_moved: new.has_moved_from(&old),
            head: &old.head,
            now: Time::now().seconds(),
            is_in_commit: &|commit, path, version| blobs.is_in_commit(commit, path, version),
        };
        if let Some(repository) =
            repository.as_ref().filter(|_| old.head != new.head && !old.head.is_empty())
        {
            self.take_up_humans_commits(repository, &old, &new, whole.author);
        }
        let differences = self.replay(edits, differences, &when);
        if whole.author == Author::Agent && !new.head.is_empty() {
            self.keep_discarded(&differences, &new, &whole);
        }
        match repository.filter(|_| whole.author != Author::Human && !old.head.is_empty()) {
            Some(repository) => self.follow_git(&repository, &old, &new, differences, &when),
            None => self.observe_all(differences, &when),
        }
        for path in self.activity.take_confirmed() {
            self.archive.attribution.amend(&path, |change| change.is_doubtful = false);
        }
        if old.settled.is_empty() || (whole.author == Author::Human && old.head != new.head) {
            new.settled.clone_from(&new.head);
        }
        self.archive.position = new;
        self.observation
    }

    /// Keeps the human's work that a call has replaced by what is committed, where git has no copy.
    fn keep_discarded(&mut self, differences: &[Difference], new: &Position, by: &Rc<Authorship>) {
        let moved: BTreeSet<_> = differences.iter().filter_map(|it| Some(it.after?.id)).collect();
        let lost = |it: &Difference| {
            let entry = self.archive.attribution.before_agents(&it.path, it.before)?;
            let is_gone =
                [Some(entry), it.before].iter().flatten().all(|it| !moved.contains(&it.id));
            // Git writes its index when it resets a file, so most calls need not ask it.
            let may_be_reset =
                it.after.is_none() || self.archive.position.index_stamp != new.index_stamp;
            (is_gone
                && may_be_reset
                && !it.is_ignored
                && self.blobs.has_copy(entry.id)
                && self.blobs.is_in_commit(&new.head, &it.path, it.after)
                && !self.blobs.are_alike(&it.path, Some(entry), it.after))
            .then(|| (it.path.clone(), entry))
        };
        let lost: Vec<_> = differences.iter().filter_map(lost).collect();
        if lost.is_empty() {
            return;
        }
        let in_git = git::stored_blobs(self.root, lost.iter().map(|(_, entry)| entry.id));
        for (path, entry) in lost {
            let is_committed =
                self.blobs.is_in_commit(&self.archive.position.head, &path, Some(entry));
            if !(in_git.contains(&entry.id) || is_committed) {
                self.archive.attribution.keep_discarded(&path, entry, Time::now().seconds());
                self.record(&path, Decision::Discarded, by);
            }
        }
    }

    /// Records what the edit calls saw. Returns what differs since, which is the rest of the look.
    fn replay(
        &mut self,
        edits: Vec<Edited>,
        differences: Vec<Difference>,
        when: &Circumstances,
    ) -> Vec<Difference> {
        if edits.is_empty() {
            return differences;
        }
        let mut rest: BTreeMap<_, _> =
            differences.into_iter().map(|it| (it.path.clone(), it)).collect();
        for Edited { path, version, changed_at, authorship, missing_folders } in edits {
            let unchanged = || Difference {
                path: path.clone(),
                before: self.archive.version(&path),
                after: self.archive.version(&path),
                changed_at: Time::now(),
                is_ignored: self.archive.snapshot.is_ignored(&path),
                is_newly_reached: false,
            };
            let later = rest.entry(path.clone()).or_insert_with(unchanged);
            let step = Difference { after: version, changed_at, ..later.clone() };
            later.before = version;
            later.is_newly_reached = false;
            let git_moved = when.git_moved && authorship.author != Author::Agent;
            self.observe(step, &Rc::new(authorship), &Circumstances { git_moved, ..*when });
            for folder in missing_folders {
                self.archive.folders.entry(folder).or_insert(None);
            }
        }
        rest.into_values().collect()
    }

    pub(super) fn observe_all(&mut self, differences: Vec<Difference>, when: &Circumstances) {
        let whole = Rc::new(self.activity.authorship(None));
        let named: BTreeSet<_> =
            self.activity.writers().filter_map(|it| it.paths.clone()).flatten().collect();
        let converted = self.converted(&differences);
        for difference in differences {
            let Difference { path, after, .. } = &difference;
            if converted.contains(path) {
                self.archive.digest =
                    self.archive.digest.wrapping_add(shift(path, difference.before, *after));
                self.archive.attribution.amend(path, |change| change.current = *after);
            } else if named.contains(path) {
                let authorship = Rc::new(self.activity.authorship(Some(path)));
                self.observe(difference, &authorship, when);
            } else {
                self.observe(difference, &whole, when);
            }
        }
        // A file may also be back as it was approved, but for its line ends.
        let changes = self.archive.attribution.changes();
        let is_alike = |(path, it): &(&RelPath, &Change)| {
            it.locked.is_none_or(|locked| locked == it.approved)
                && self.blobs.are_alike(path, it.approved, it.current)
        };
        let seen =
            self.observation.seen.iter().filter_map(|seen| changes.get_key_value(&seen.path));
        let alike: Vec<_> = seen.filter(is_alike).map(|(path, _)| path).collect();
        for path in git::converts_line_ends(self.root, &alike) {
            self.archive.attribution.approve(&path);
        }
    }

    /// The paths that differ only by line ends that git converts.
    fn converted(&self, differences: &[Difference]) -> BTreeSet<RelPath> {
        let is_alike = |it: &&Difference| {
            it.before != it.after
                && !it.is_ignored
                && self.blobs.are_alike(&it.path, it.before, it.after)
        };
        let alike: Vec<_> = differences.iter().filter(is_alike).map(|it| &it.path).collect();
        git::converts_line_ends(self.root, &alike)
    }

    fn observe(
        &mut self,
        difference: Difference,
        authorship: &Rc<Authorship>,
        when: &Circumstances,
    ) {
        let Difference { path, before, after, changed_at, is_ignored, is_newly_reached } =
            difference;
        let attribution = &mut self.archive.attribution;
        if before == after || (is_newly_reached && !attribution.changes().contains_key(&path)) {
            return attribution.amend(&path, |change| change.is_ignored &= is_ignored);
        }
        let is_settings = self.rules.wirings.is_settings(&path);
        if is_settings && authorship.author == Author::Human {
            // The client saves permissions by itself, which approves nothing else in the file.
            let weakens = |change: &Change| self.rules.weakening(&path, change).is_some();
            let change = attribution.changes().get(&path);
            if change
                .is_some_and(|it| weakens(it) && weakens(&Change { current: after, ..it.clone() }))
            {
                return attribution.amend(&path, |change| change.current = after);
            }
        }
        if when.git_moved {
            attribution.respell(&path, after, |known| self.blobs.are_alike(&path, known, after));
        }
        // Git has merged a pulled commit into the agent's change, which the human did not touch.
        let change = attribution.changes().get(&path).filter(|_| self.pulled.contains(&path));
        let delta = Delta { path: path.clone(), before, after };
        let merged =
            change.and_then(|it| Some((merge(self.blobs, &delta, it.approved)?, it.clone())));
        let when = Circumstances {
            author: authorship.author,
            locks_tests: authorship.locks_tests,
            ..*when
        };
        let mut decision =
            attribution.observe(Step { path: path.clone(), before, after, is_ignored }, &when);
        if let Some((approved, change)) =
            merged.filter(|(it, _)| decision == Decision::OverAgent && Some(*it) != after)
        {
            let (approved, locked) = (Some(approved), change.locked.map(|_| Some(approved)));
            attribution.adopt(
                path.clone(),
                Change { approved, locked, current: after, ..change },
                when.now,
            );
            decision = Decision::Returned;
        }
        let is_output = self.archive.outputs.contains(&path);
        attribution.amend(&path, |change| change.is_output |= is_output);
        let shift = shift(&path, before, after);
        if !is_settings {
            self.archive.digest = self.archive.digest.wrapping_add(shift);
        }
        self.activity.note_change(&path, authorship.author, is_settings);
        let shift = if is_output { 0 } else { shift };
        self.observation.seen.push(Attributed {
            path,
            decision,
            authorship: authorship.clone(),
            shift,
            changed_at,
            is_ignored,
        });
    }

    pub(super) fn record(
        &mut self,
        path: &RelPath,
        decision: Decision,
        authorship: &Rc<Authorship>,
    ) {
        self.observation.seen.push(Attributed::of(path, decision, authorship));
    }
}

impl Observation {
    /// Leaves out that a call wrote a file, where it turned out that git brought it in.
    pub fn last_decisions(&self) -> impl Iterator<Item = &Attributed> {
        let brought = self.seen.iter().filter(|it| it.decision == Decision::BroughtIn);
        let brought: BTreeSet<_> = brought.map(|it| &it.path).collect();
        (self.seen.iter())
            .filter(move |it| it.decision != Decision::ByAgent || !brought.contains(&it.path))
    }
}

impl Attributed {
    /// A decision that changes no file.
    pub fn of(path: &RelPath, decision: Decision, authorship: &Rc<Authorship>) -> Self {
        let (path, authorship) = (path.clone(), authorship.clone());
        Self {
            path,
            decision,
            authorship,
            shift: 0,
            changed_at: Time::default(),
            is_ignored: false,
        }
    }
}
