//! What git brought into the tree from commits that no agent made, judged by ancestry and content.
//!
//! The reflog gives only the commits that `HEAD` passed through. Its wording is never read.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::commits::Commits;
use super::position::{Position, reflog_mark};
use crate::policy::attribution::{Attribution, Circumstances};
use crate::policy::{Entry, RelPath, Version};
use crate::tree::git::{self, Commit, Delta};
use crate::tree::{BlobStore, id_of, is_never_scanned};

/// How many commits are read in one question to git.
pub(super) const MOST_COMMITS: &str = "-1000";
const MOST_MOVES: usize = 500;

/// What a path would hold if the agent had done nothing but have git move.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Arrival {
    pub version: Version,
    /// The approved content, if it conflicts with what came.
    pub other_side: Option<Entry>,
    /// It came by leaving the branch that the call began on, not by adding to it.
    pub came_by_switch: bool,
    /// Others built on an agent's unapproved change, so the file holds the work of both.
    pub is_mixed: bool,
}

/// Follows `HEAD` from one position to the next.
pub(super) struct Arrivals<'a> {
    pub root: &'a Path,
    pub old: &'a Position,
    pub new: &'a Position,
    pub commits: &'a Commits<'a>,
    pub blobs: &'a BlobStore,
    /// As it stood before this look.
    pub attribution: &'a mut Attribution,
    pub known_commits: &'a mut BTreeSet<String>,
    pub is_unapproved_elsewhere: &'a dyn Fn(&RelPath, Version) -> bool,
    /// What a path held before this look.
    pub before: &'a dyn Fn(&RelPath) -> Version,
    pub when: Circumstances<'a>,
    pub made: &'a mut Vec<(String, RelPath)>,
    pub found: BTreeMap<RelPath, Arrival>,
    pub originals: OnceCell<Vec<Commit>>,
}

impl Arrivals<'_> {
    /// Returns the arrivals, and the last commit on the way that no agent made.
    pub fn follow(mut self) -> (BTreeMap<RelPath, Arrival>, String) {
        let (old, new) = (self.old, self.new);
        let moves = self.moves();
        self.call_off_unfinished(&moves);
        let (mut from, mut foreign) = (old.head.clone(), old.head.clone());
        let mut parents = git::commits(self.root, &["-1", &old.head]).pop().map(|it| it.parents);
        for commit in moves {
            let is_on_top =
                commit.parents.contains(&from) || Some(&commit.parents) == parents.as_ref();
            if commit.id == from {
                continue;
            }
            if is_on_top && self.is_news_of_agents(&commit) {
                self.made(&from, &commit);
            } else {
                self.switched(&from, &commit.id);
                foreign.clone_from(&commit.id);
            }
            (from, parents) = (commit.id, Some(commit.parents));
        }
        for merged in new.merging.iter().filter(|commit| !old.merging.contains(commit)) {
            self.merged(&new.head, merged);
        }
        if let Some(picked) = new.picking.as_ref().filter(|_| new.picking != old.picking) {
            self.bring(&format!("{picked}^"), picked, |_| true);
        }
        (self.found, foreign)
    }

    /// The commits that `HEAD` stood on since the last look, oldest first.
    fn moves(&self) -> Vec<Commit> {
        let mut log = git::reflog(self.root, "HEAD", MOST_MOVES);
        let is_start = |at: &usize| {
            log[*at].id == self.old.head && reflog_mark(&log[*at..]) == self.old.reflog_entry
        };
        if let Some(start) = (0..log.len()).rfind(is_start).filter(|_| log[0].id == self.new.head) {
            log.truncate(start);
        } else {
            // With no reflog, the agent's own commits are the only stops that are known.
            log = git::commits(self.root, &["--first-parent", MOST_COMMITS, &self.new.head]);
            let own = log.iter().take_while(|commit| self.is_news_of_agents(commit)).count();
            log.truncate(own + 1);
        }
        log.reverse();
        log
    }

    fn is_news_of_agents(&self, commit: &Commit) -> bool {
        !self.known_commits.contains(&commit.id) && self.commits.is_agents(commit)
    }

    /// A merge or a pick that ended with no commit takes back what it had brought.
    fn call_off_unfinished(&mut self, moves: &[Commit]) {
        let (old, new) = (self.old, self.new);
        let has_committed =
            moves.iter().any(|it| it.parents.contains(&old.head) && self.commits.is_agents(it));
        let merges = old.merging.iter().filter(|commit| !new.merging.contains(commit));
        let merges = merges.filter_map(|it| Some((git::merge_base(self.root, &old.head, it)?, it)));
        let pick = old.picking.iter().filter(|_| new.picking != old.picking);
        for (base, commit) in
            merges.chain(pick.map(|it| (format!("{it}^"), it))).filter(|_| !has_committed)
        {
            let brought: BTreeSet<_> =
                self.deltas(&base, commit).into_iter().map(|it| it.path).collect();
            for Delta { path, after, .. } in self.deltas(commit, &old.head) {
                if brought.contains(&path) && !self.attribution.is_agents(&path, after, &self.when)
                {
                    self.found.insert(path, Arrival { version: after, ..Arrival::default() });
                }
            }
        }
    }

    /// The agent made `commit` on top of `from`. It may merge or copy the commits of others.
    fn made(&mut self, from: &str, commit: &Commit) {
        let parent = commit.parents.first().map_or(from, String::as_str);
        let files = self.deltas(parent, &commit.id);
        for merged in commit.parents.iter().skip(1).filter(|it| !self.old.merging.contains(it)) {
            self.merged(from, merged);
        }
        if let Some(original) = self.original_of(commit, from) {
            let by_path: BTreeMap<_, _> = files.iter().map(|file| (&file.path, file)).collect();
            // From the same start, a copy comes to the same end. Otherwise only the subjects are alike.
            let is_copied = |delta: &Delta| {
                let own = by_path.get(&delta.path);
                own.is_some_and(|own| own.before != delta.before || own.after == delta.after)
            };
            self.bring(&format!("{original}^"), &original, is_copied);
        }
        let commit = Commit { files, ..commit.clone() };
        self.remember(&commit);
        let unapproved = commit
            .files
            .into_iter()
            .find(|it| self.attribution.is_agents(&it.path, it.after, &self.when));
        self.made.extend(unapproved.map(|delta| (commit.id, delta.path)));
    }

    /// The commit that a rebase or a cherry-pick copied, unless it was brought in before.
    fn original_of(&self, copy: &Commit, onto: &str) -> Option<String> {
        let all = self
            .originals
            .get_or_init(|| git::commits(self.root, &["--all", "--reflog", MOST_COMMITS]));
        let mut twins = all.iter().filter(|it| it.origin == copy.origin && it.id != copy.id);
        if twins.clone().any(|twin| self.old.picking.as_ref() == Some(&twin.id)) {
            return None;
        }
        let original = twins
            .find(|it| !self.is_news_of_agents(it) && !git::is_ancestor(self.root, &it.id, onto));
        original.map(|commit| commit.id.clone())
    }

    fn merged(&mut self, head: &str, other: &str) {
        let base = git::merge_base(self.root, head, other).unwrap_or_else(|| head.to_owned());
        self.bring(&base, other, |_| true);
    }

    fn switched(&mut self, from: &str, to: &str) {
        let (old, new) = (self.old, self.new);
        let has_left = !git::is_ancestor(self.root, &old.head, &new.head);
        let moves_branch_back = has_left
            && new.branch.is_some()
            && new.branch == old.branch
            && ![&old.head, &old.settled].iter().any(|commit| *commit == to)
            && git::is_ancestor(self.root, to, &old.head);
        if !moves_branch_back {
            for path in self.bring(from, to, |_| true) {
                self.found.entry(path).and_modify(|arrival| {
                    arrival.came_by_switch = has_left || new.branch != old.branch;
                });
            }
        }
    }

    /// Applies the difference between two commits, but for what an agent wrote. Returns the paths.
    fn bring(&mut self, from: &str, to: &str, is_chosen: impl Fn(&Delta) -> bool) -> Vec<RelPath> {
        let range = git::commits_with_files(self.root, &[MOST_COMMITS, to, "--not", from]);
        for commit in range.iter().rev() {
            if self.is_news_of_agents(commit) {
                self.remember(commit);
            } else if !self.known_commits.contains(&commit.id) {
                let mut files = commit.files.clone();
                files.retain(|it| (self.is_unapproved_elsewhere)(&it.path, it.after));
                if !files.is_empty() {
                    self.remember(&Commit { files, ..commit.clone() });
                }
            }
        }
        let is_agents =
            |delta: &Delta| self.attribution.is_agents(&delta.path, delta.after, &self.when);
        let on_the_way = range.iter().flat_map(|commit| &commit.files).filter(|it| is_agents(it));
        let tainted: BTreeSet<_> = on_the_way.map(|delta| &delta.path).collect();
        let mut deltas = self.deltas(from, to);
        deltas.retain(|it| is_chosen(it) && !is_agents(it));
        for delta in &deltas {
            let arrival = if tainted.contains(&delta.path) {
                Some(Arrival {
                    version: self.approved(&delta.path),
                    is_mixed: true,
                    ..Arrival::default()
                })
            } else {
                self.applied(delta)
            };
            self.found.extend(arrival.map(|arrival| (delta.path.clone(), arrival)));
        }
        deltas.into_iter().map(|delta| delta.path).collect()
    }

    /// What git makes of `delta`, where the file may hold approved work that the commits lack.
    fn applied(&self, delta: &Delta) -> Option<Arrival> {
        let Delta { path, before, after } = delta;
        let ours = self.approved(path);
        let plain = Arrival { version: *after, ..Arrival::default() };
        if ours == *before
            || ours == *after
            || self.blobs.are_alike(path, *before, ours)
            || self.attribution.is_agents(path, *before, &self.when)
        {
            return Some(plain);
        }
        if let Some(merged) = merge(self.blobs, delta, ours) {
            return Some(Arrival { version: Some(merged), ..plain });
        }
        // The agent has put the human's work aside, as by a stash. That is still to be undone.
        let is_put_aside =
            self.attribution.changes().contains_key(path) && (self.before)(path) == *before;
        (!is_put_aside).then_some(Arrival { other_side: ours, ..plain })
    }

    /// Notes the unapproved contents of an agent's commit. From then on, content alone tells.
    fn remember(&mut self, commit: &Commit) {
        let head = commit.parents.first().map_or("", String::as_str);
        for Delta { path, after, .. } in &commit.files {
            let approved = self.approved(path);
            if !self.blobs.are_alike(path, *after, approved) {
                self.attribution.remember(
                    path,
                    approved,
                    *after,
                    &Circumstances { head, ..self.when },
                );
            }
        }
        self.known_commits.insert(commit.id.clone());
    }

    fn approved(&self, path: &RelPath) -> Version {
        let earlier = || {
            self.attribution
                .changes()
                .get(path)
                .map_or_else(|| (self.before)(path), |it| it.approved)
        };
        self.found.get(path).map_or_else(earlier, |arrival| arrival.version)
    }

    fn deltas(&self, from: &str, to: &str) -> Vec<Delta> {
        let mut deltas = git::changed_between(self.root, from, to).unwrap_or_default();
        deltas.retain(|delta| !is_never_scanned(&delta.path));
        deltas
    }
}

/// `delta` merged into `ours`, if that has no conflict.
pub fn merge(blobs: &BlobStore, delta: &Delta, ours: Version) -> Option<Entry> {
    let read = |version: Version| blobs.read(&delta.path, version?);
    let bytes = diffy::merge_bytes(&read(delta.before)?, &read(ours)?, &read(delta.after)?).ok()?;
    let id = id_of(&bytes);
    // Where the state is read-only there is no copy, but the file itself may hold these bytes.
    let _ = blobs.keep_bytes(id, &bytes);
    Some(Entry { id, ..delta.after? })
}
