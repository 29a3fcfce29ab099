//! One look at the tree: finds what differs, and gives each difference to its author.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::rc::Rc;

use super::activity::{Activity, Edited, Witness, WriterKind};
use super::archive::Archive;
use super::arrivals::{Arrival, Arrivals, MOST_COMMITS};
use super::commits::Commits;
use super::position::Position;
use super::traceless::Traceless;
use crate::platform::Time;
use crate::policy::attribution::{Author, Circumstances, Decision, Step};
use crate::policy::guard::Rules;
use crate::policy::{Change, Entry, RelPath, Version};
use crate::tree::git::{self, Repository};
use crate::tree::{BlobStore, Difference, shift};

/// One decision of a look.
#[derive(Debug, Clone)]
pub struct Seen {
    pub path: RelPath,
    pub decision: Decision,
    pub witness: Rc<Witness>,
    /// How far it moved the tree's digest. 0 for the checks' own output.
    pub shift: u128,
    pub changed_at: Time,
    pub is_ignored: bool,
}

#[derive(Debug, Default)]
pub struct Observation {
    pub seen: Vec<Seen>,
    pub human_committed: bool,
    /// At the first look, which cannot see a removal: the latest time for one.
    pub last_removal: Option<Time>,
}

pub(super) struct Look<'a> {
    pub root: &'a Path,
    pub archive: &'a mut Archive,
    pub blobs: &'a BlobStore,
    pub activity: &'a mut Activity,
    pub rules: Rules<'a>,
    /// A stop was blocked in an open turn.
    pub is_blocked: bool,
    pub observation: Observation,
}

impl Look<'_> {
    /// `edits` came before `differences`, which the scan has just put into the snapshot.
    pub fn attribute(
        mut self,
        edits: Vec<Edited>,
        differences: Vec<Difference>,
    ) -> io::Result<Observation> {
        let (root, blobs) = (self.root, self.blobs);
        let whole = Rc::new(self.activity.witness(None));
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
            self.take_up_humans_commits(repository, &old, &new, &whole);
        }
        let differences = self.replay(edits, differences, &when);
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
        Ok(self.observation)
    }

    /// A commit makes verified work the human's. Their own commit approves what they were told of.
    fn take_up_humans_commits(
        &mut self,
        repository: &Repository,
        old: &Position,
        new: &Position,
        whole: &Rc<Witness>,
    ) {
        let attribution = &mut self.archive.attribution;
        if attribution.has_own_work() {
            let committed =
                git::changed_between(self.root, &old.head, &new.head).unwrap_or_default();
            let committed: BTreeSet<_> = committed.into_iter().map(|delta| delta.path).collect();
            attribution.hand_over(|path| committed.contains(path));
        }
        if whole.author == Author::Agent
            || self.activity.writers().any(|it| it.kind == WriterKind::Unseen)
        {
            return;
        }
        let commits = Commits::new(self.root, repository, self.activity.command_times());
        let since = self.activity.looked_at().seconds();
        for commit in
            git::commits_with_files(self.root, &[MOST_COMMITS, &new.head, "--not", &old.head])
        {
            if commits.is_agents(&commit) || self.archive.known_commits.contains(&commit.id) {
                continue;
            }
            self.observation.human_committed |=
                commit.committed_at >= since && commits.has_our_address(&commit);
            for delta in &commit.files {
                let is_approved =
                    self.archive.attribution.changes().get(&delta.path).is_some_and(|change| {
                        change.told_at.is_some_and(|told_at| told_at <= commit.committed_at)
                            && self.blobs.are_alike(&delta.path, delta.after, change.current)
                    });
                if is_approved {
                    self.archive.attribution.approve(&delta.path);
                    self.record(&delta.path, Decision::Committed, &Rc::new(Witness::human()));
                }
            }
        }
    }

    /// Books what the edit calls saw. Returns what differs since, which is the rest of the look.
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
        for Edited { path, version, changed_at, witness, missing_folders } in edits {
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
            let git_moved = when.git_moved && witness.author != Author::Agent;
            self.observe(step, &Rc::new(witness), &Circumstances { git_moved, ..*when });
            for folder in missing_folders {
                self.archive.folders.entry(folder).or_insert(None);
            }
        }
        rest.into_values().collect()
    }

    /// Books the differences of a time in which an agent could have had git move.
    fn follow_git(
        &mut self,
        repository: &Repository,
        old: &Position,
        new: &Position,
        differences: Vec<Difference>,
        when: &Circumstances,
    ) {
        let (root, blobs) = (self.root, self.blobs);
        let mut times = self.activity.command_times();
        times.extend(
            (when.author == Author::Doubtful).then(|| (self.activity.looked_at(), Time::now())),
        );
        let commits = Commits::new(root, repository, times);
        let mut steps: BTreeMap<_, _> =
            differences.iter().map(|it| (it.path.clone(), (it.before, it.after))).collect();
        steps.retain(|_, (before, after)| before != after);

        let is_agents =
            |path: &RelPath, version| self.archive.attribution.is_agents(path, version, when);
        let returned: BTreeSet<_> = steps
            .iter()
            .filter(|(path, step)| is_agents(path, step.1))
            .map(|(path, _)| path.clone())
            .collect();
        let (mut arrivals, mut head) = (BTreeMap::new(), old.head.clone());
        if when.git_moved && !new.head.is_empty() {
            let Archive { snapshot, own_files, attribution, known_commits, .. } =
                &mut *self.archive;
            let now =
                |path: &RelPath| own_files.get(path).copied().unwrap_or_else(|| snapshot.get(path));
            let before = &|path: &RelPath| steps.get(path).map_or_else(|| now(path), |step| step.0);
            let (commits, found, originals) = (&commits, BTreeMap::new(), OnceCell::new());
            (arrivals, head) = Arrivals {
                root,
                old,
                new,
                commits,
                blobs,
                attribution,
                known_commits,
                before,
                when: *when,
                found,
                originals,
            }
            .follow();
        }
        let mut undisturbed = BTreeSet::new();
        if !arrivals.is_empty() && (&old.merging, &old.picking) == (&new.merging, &new.picking) {
            // A visit to another commit, and back, must leave no trace.
            let net = git::changed_between(root, &old.head, &new.head).unwrap_or_default();
            undisturbed =
                arrivals.keys().filter(|path| !steps.contains_key(*path)).cloned().collect();
            net.iter().for_each(|delta| _ = undisturbed.remove(&delta.path));
        }
        self.observe_all(differences, &Circumstances { head: &head, ..*when });
        if steps.is_empty() && arrivals.is_empty() {
            return;
        }

        let submodules = git::submodules(root);
        arrivals.retain(|path, _| {
            !undisturbed.contains(path) && !submodules.iter().any(|it| path.starts_with(it))
        });
        if !when.locks_tests {
            self.bring(arrivals);
        }
        let attribution = &self.archive.attribution;
        let was_agents = &|path: &RelPath, version: Version| match steps.get(path) {
            Some(step) if step.1 == version => returned.contains(path),
            _ => attribution.is_agents(path, version, when),
        };
        let (changes, differing) = (attribution.changes(), &steps.keys().cloned().collect());
        let traceless =
            Traceless { root, old, new, commits: &commits, blobs, changes, differing, was_agents };
        let mut explained = traceless.popped();
        if !when.locks_tests {
            explained.extend(traceless.squashed());
            explained.extend(traceless.updated_submodules(&submodules, &head));
            explained
                .extend(traceless.sparse(repository.written_at("info/sparse-checkout").is_some()));
            // Git lists no change above the project's folder, where a preset may lie.
            let came = |(path, step): &(&RelPath, &(Version, Version))| {
                path.is_outside()
                    && head != old.head
                    && !returned.contains(*path)
                    && blobs.is_in_commit(&head, path, step.1)
            };
            explained.extend(steps.iter().filter(came).map(|(path, _)| path.clone()));
        }
        let as_it_is = |path: RelPath| {
            (path.clone(), Arrival { version: self.archive.version(&path), ..Arrival::default() })
        };
        let explained = explained.into_iter().map(as_it_is).collect();
        self.bring(explained);
    }

    /// Makes what git brought in the approved content.
    fn bring(&mut self, mut arrivals: BTreeMap<RelPath, Arrival>) {
        // Line ends and filters make a checked-out file differ from its blob.
        let is_unlike = |(path, it): &(&RelPath, &Arrival)| {
            self.archive.version(path).is_some_and(|now| it.version != Some(now))
        };
        let unlike: Vec<_> =
            arrivals.iter().filter(is_unlike).map(|(path, _)| path.clone()).collect();
        if !unlike.is_empty() {
            for (path, id) in
                unlike.iter().zip(git::filtered_ids(self.root, &unlike.iter().collect::<Vec<_>>()))
            {
                let current = self.archive.version(path);
                if let Some(arrival) = arrivals
                    .get_mut(path)
                    .filter(|it| it.version == current.map(|now| Entry { id, ..now }))
                {
                    arrival.version = current;
                }
            }
        }
        let witness = Rc::new(self.activity.witness(None));
        for (path, arrival) in arrivals {
            if arrival.by_leaving && self.is_blocked && self.rules.policy.files.contains(&path) {
                // A policy that the agent switches to after a block must not judge that turn.
                self.archive.attribution.amend(&path, |change| change.is_doubtful = true);
                continue;
            }
            let current = self.archive.version(&path);
            self.archive.attribution.bring(&path, arrival.version, arrival.other_side, current);
            self.record(&path, Decision::BroughtIn, &witness);
        }
    }

    fn observe_all(&mut self, differences: Vec<Difference>, when: &Circumstances) {
        let whole = Rc::new(self.activity.witness(None));
        let named: BTreeSet<_> =
            self.activity.writers().flat_map(|it| it.paths.clone()).flatten().collect();
        let converted = self.converted(&differences);
        for difference in differences {
            let Difference { path, after, .. } = &difference;
            if converted.contains(path) {
                self.archive.digest =
                    self.archive.digest.wrapping_add(shift(path, difference.before, *after));
                self.archive.attribution.amend(path, |change| change.current = *after);
            } else if named.contains(path) {
                let witness = Rc::new(self.activity.witness(Some(path)));
                self.observe(difference, &witness, when);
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
        let changed =
            self.observation.seen.iter().filter_map(|seen| changes.get_key_value(&seen.path));
        let alike: Vec<_> = changed.filter(is_alike).map(|(path, _)| path).collect();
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

    fn observe(&mut self, difference: Difference, witness: &Rc<Witness>, when: &Circumstances) {
        let Difference { path, before, after, changed_at, is_ignored, is_newly_reached } =
            difference;
        let attribution = &mut self.archive.attribution;
        if before == after || (is_newly_reached && !attribution.changes().contains_key(&path)) {
            return attribution.amend(&path, |change| change.is_ignored &= is_ignored);
        }
        let is_settings = self.rules.wirings.is_settings(&path);
        if is_settings && witness.author == Author::Human {
            // The client saves permissions by itself, which approves nothing else in the file.
            let weakens = |change: &Change| self.rules.weakening(&path, change).is_some();
            let change = attribution.changes().get(&path);
            if change
                .is_some_and(|it| weakens(it) && weakens(&Change { current: after, ..it.clone() }))
            {
                return attribution.amend(&path, |change| change.current = after);
            }
        }
        let when =
            Circumstances { author: witness.author, locks_tests: witness.locks_tests, ..*when };
        let decision =
            attribution.observe(Step { path: path.clone(), before, after, is_ignored }, &when);
        let is_output = self.archive.outputs.contains(&path);
        attribution.amend(&path, |change| change.is_output |= is_output);
        let shift = shift(&path, before, after);
        if !is_settings {
            self.archive.digest = self.archive.digest.wrapping_add(shift);
        }
        self.activity.note_change(&path, witness.author, is_settings);
        let shift = if is_output { 0 } else { shift };
        self.observation.seen.push(Seen {
            path,
            decision,
            witness: witness.clone(),
            shift,
            changed_at,
            is_ignored,
        });
    }

    fn record(&mut self, path: &RelPath, decision: Decision, witness: &Rc<Witness>) {
        self.observation.seen.push(Seen::of(path, decision, witness));
    }
}

impl Seen {
    /// A decision that changes no file.
    pub fn of(path: &RelPath, decision: Decision, witness: &Rc<Witness>) -> Self {
        let (path, witness) = (path.clone(), witness.clone());
        Self { path, decision, witness, shift: 0, changed_at: Time::default(), is_ignored: false }
    }
}
