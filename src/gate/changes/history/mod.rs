//! The part of a look that concerns git: the human's commits, and what came from others' commits.

mod arrivals;
mod commits;
mod in_place;
mod position;

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub(super) use arrivals::merge;
pub(super) use position::Position;

use super::activity::{Authorship, WriterKind};
use super::archive::Archive;
use super::look::Look;
use crate::platform::Time;
use crate::policy::attribution::{Author, Circumstances, Decision};
use crate::policy::{Entry, RelPath, Version};
use crate::tree::Difference;
use crate::tree::git::{self, Delta, Repository};
use arrivals::{Arrival, Arrivals, MOST_COMMITS};
use commits::Commits;
use in_place::InPlace;

/// What each differing path held before the look, and holds now.
type Steps = BTreeMap<RelPath, (Version, Version)>;

impl Look<'_> {
    /// A commit makes verified work the human's. Their own commit approves what they were told of.
    pub(super) fn take_up_humans_commits(
        &mut self,
        repository: &Repository,
        old: &Position,
        new: &Position,
        author: Author,
    ) {
        let attribution = &mut self.archive.attribution;
        if attribution.has_own_work() {
            let committed =
                git::changed_between(self.root, &old.head, &new.head).unwrap_or_default();
            let committed: BTreeSet<_> = committed.into_iter().map(|delta| delta.path).collect();
            attribution.hand_over(|path| committed.contains(path));
        }
        if author == Author::Agent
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
            let is_new_and_ours = commit.committed_at >= since && commits.has_our_address(&commit);
            self.observation.human_committed |= is_new_and_ours;
            if !is_new_and_ours {
                self.pulled.extend(commit.files.iter().map(|delta| delta.path.clone()));
            }
            let changes = self.archive.attribution.changes();
            let was_told = |delta: &&Delta| {
                let told_at = changes.get(&delta.path).and_then(|change| change.told_at);
                told_at.is_some_and(|told_at| told_at <= commit.committed_at)
            };
            for delta in commit.files.iter().filter(was_told).collect::<Vec<_>>() {
                let current = self.archive.attribution.changes()[&delta.path].current;
                let is_as_told = self.blobs.are_alike(&delta.path, delta.after, current)
                    || (self.archive.version(&delta.path) == current
                        && !self.checked_out(vec![(&delta.path, delta.after)]).is_empty());
                if is_as_told {
                    self.archive.attribution.approve(&delta.path);
                    self.record(&delta.path, Decision::Committed, &Rc::new(Authorship::human()));
                }
            }
        }
    }

    /// Records the differences of a time in which an agent could have had git move.
    pub(super) fn follow_git(
        &mut self,
        repository: &Repository,
        old: &Position,
        new: &Position,
        differences: Vec<Difference>,
        when: &Circumstances,
    ) {
        let (root, blobs) = (self.root, self.blobs);
        let mut times = self.activity.command_times();
        if when.author == Author::Doubtful {
            times.push((self.activity.looked_at(), Time::now()));
        }
        let commits = Commits::new(root, repository, times);
        let differing = differences.iter().filter(|it| it.before != it.after);
        let steps: Steps = differing.map(|it| (it.path.clone(), (it.before, it.after))).collect();

        // Both as they stood before this look, after which all of the call's work is known.
        let known_commits = self.archive.known_commits.clone();
        let mut returned: BTreeSet<_> = steps.keys().cloned().collect();
        returned.retain(|path| self.archive.attribution.is_agents(path, steps[path].1, when));
        let (mut arrivals, head) = self.arrivals(old, new, &commits, &steps, when);
        self.observe_all(differences, &Circumstances { head: &head, ..*when });
        if steps.is_empty() && arrivals.is_empty() {
            return;
        }

        let submodules = git::submodules(root);
        if !when.locks_tests {
            arrivals.retain(|path, _| !submodules.iter().any(|it| path.starts_with(it)));
            self.bring(arrivals);
        }
        let attribution = &self.archive.attribution;
        let was_agents = &|path: &RelPath, version: Version| match steps.get(path) {
            _ if (self.turns.is_unapproved_elsewhere)(path, version) => true,
            Some(step) if step.1 == version => returned.contains(path),
            _ => attribution.is_agents(path, version, when),
        };
        let changes = attribution.changes();
        let in_place = InPlace {
            root,
            known_commits: &known_commits,
            old,
            new,
            commits: &commits,
            blobs,
            changes,
            steps: &steps,
            version: &|path| self.archive.version(path),
            was_agents,
        };
        let mut explained = in_place.popped();
        if !when.locks_tests {
            explained.extend(in_place.squashed());
            explained.extend(in_place.updated_submodules(&submodules, &head));
            explained.extend(in_place.sparse(repository));
            explained.extend(in_place.above_project(&head));
        }
        let as_it_is = |path: RelPath| {
            (path.clone(), Arrival { version: self.archive.version(&path), ..Arrival::default() })
        };
        let explained = explained.into_iter().map(as_it_is).collect();
        self.bring(explained);
    }

    /// What the moves of `HEAD` brought, and the last commit on their way that no agent made.
    fn arrivals(
        &mut self,
        old: &Position,
        new: &Position,
        commits: &Commits,
        steps: &Steps,
        when: &Circumstances,
    ) -> (BTreeMap<RelPath, Arrival>, String) {
        if !when.git_moved || new.head.is_empty() {
            return (BTreeMap::new(), old.head.clone());
        }
        let Archive { snapshot, gate_files, attribution, known_commits, .. } = &mut *self.archive;
        let now =
            |path: &RelPath| gate_files.get(path).copied().unwrap_or_else(|| snapshot.get(path));
        let (mut arrivals, head) = Arrivals {
            root: self.root,
            old,
            new,
            commits,
            blobs: self.blobs,
            attribution,
            known_commits,
            is_unapproved_elsewhere: self.turns.is_unapproved_elsewhere,
            before: &|path| steps.get(path).map_or_else(|| now(path), |step| step.0),
            when: *when,
            made: &mut self.observation.commits,
            found: BTreeMap::new(),
            originals: OnceCell::new(),
        }
        .follow();
        if !arrivals.is_empty() && (&old.merging, &old.picking) == (&new.merging, &new.picking) {
            // A visit to another commit, and back, must leave no trace.
            let net = git::changed_between(self.root, &old.head, &new.head).unwrap_or_default();
            let net: BTreeSet<_> = net.into_iter().map(|delta| delta.path).collect();
            arrivals.retain(|path, _| steps.contains_key(path) || net.contains(path));
        }
        (arrivals, head)
    }

    /// Those of the files that hold the given version of git's.
    ///
    /// Line ends, filters and a disk with no modes make a checked-out file differ from its blob.
    fn checked_out(&self, versions: Vec<(&RelPath, Version)>) -> BTreeSet<RelPath> {
        let (same, mut unlike): (Vec<_>, Vec<_>) =
            versions.into_iter().partition(|(path, it)| self.archive.version(path) == *it);
        unlike.retain(|(path, it)| it.and(self.archive.version(path)).is_some());
        let mut held: BTreeSet<_> = same.into_iter().map(|(path, _)| path.clone()).collect();
        if !unlike.is_empty() {
            let ids = git::filtered_ids(
                self.root,
                &unlike.iter().map(|(path, _)| *path).collect::<Vec<_>>(),
            );
            let ignores_modes = LazyCell::new(|| git::ignores_modes(self.root));
            for ((path, version), id) in unlike.into_iter().zip(ids) {
                let is_it = |(blob, file): (Entry, Entry)| {
                    blob.id == id && (blob.kind == file.kind || *ignores_modes)
                };
                held.extend(
                    version
                        .zip(self.archive.version(path))
                        .is_some_and(is_it)
                        .then(|| path.clone()),
                );
            }
        }
        held
    }

    /// Makes what git brought in the approved content.
    fn bring(&mut self, arrivals: BTreeMap<RelPath, Arrival>) {
        let versions = arrivals.iter().map(|(path, arrival)| (path, arrival.version));
        let held = self.checked_out(versions.collect());
        let authorship = Rc::new(self.activity.authorship(None));
        for (path, arrival) in arrivals {
            // A policy that the agent switches to after a block must not judge that turn.
            let is_escape = arrival.came_by_switch
                && self.turns.is_blocked
                && self.rules.policy.files.contains(&path);
            if is_escape || arrival.is_mixed {
                self.archive.attribution.amend(&path, |change| change.is_doubtful = true);
                continue;
            }
            let current = self.archive.version(&path);
            let approved = if held.contains(&path) { current } else { arrival.version };
            self.archive.attribution.bring(&path, approved, arrival.other_side, current);
            self.record(&path, Decision::BroughtIn, &authorship);
        }
    }
}
