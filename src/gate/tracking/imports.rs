//! Finds the changes that an agent only brought in, from commits that it did not make.

use std::collections::BTreeMap;

use crate::gate::records::ledger::{Actor, Call};
use crate::gate::records::worktree::Worktree;
use crate::platform::Time;
use crate::policy::{Entry, RelPath, Version};
use crate::tree::git::{self, Commit, Move, Repository};

/// How far back in the log of `HEAD` one scan looks.
const MAX_MOVES: usize = 500;
const RECENT_COMMITS: &str = "--max-count=200";
/// How many of the agents' commits and calls are remembered.
const MAX_REMEMBERED: usize = 2000;

/// Whether git made the commit that `HEAD` moved to. Anything unknown counts as made.
fn makes_commit(action: &str) -> bool {
    let (command, detail) = action.split_once(": ").unwrap_or((action, ""));
    let only_moves = ["checkout", "reset", "clone"].contains(&command)
        || ["(start)", "(finish)", "(abort)"].iter().any(|step| command.ends_with(step))
        || (!command.starts_with("commit") && detail.to_lowercase().starts_with("fast-forward"));
    !only_moves
}

impl Worktree<'_> {
    /// Marks what git brought in since the last scan, and says whether there is any.
    pub fn follow_git(&mut self, calls: &[Call]) -> bool {
        let may_bring =
            calls.iter().any(Call::reaches_anywhere) && !calls.iter().any(|call| call.locks_tests);
        let mut brought = BTreeMap::new();
        // A submodule that is checked out as the commit that the turn began on has it.
        if may_bring && self.root.join(".gitmodules").exists() {
            let commit = self.archive.head.last_move.split(' ').next().unwrap_or_default();
            let has_news = |folder: &RelPath| {
                self.archive
                    .changes
                    .iter()
                    .any(|(path, change)| path.starts_with(folder) && !change.is_brought())
            };
            brought.extend(git::submodule_files(&self.root, commit, has_news));
            brought.retain(|path, version| self.archive.version(path) == *version);
            self.mark_brought(&brought);
        }
        self.follow_head(calls) || !brought.is_empty()
    }

    /// Called before and after the call, which may fetch a branch or delete it.
    pub fn note_squashed(&mut self, revisions: &[String]) {
        let commits = revisions.iter().filter_map(|name| git::resolve(&self.root, name).ok());
        self.ledger.squashed.extend(commits);
    }

    pub fn head_moved(&self) -> bool {
        self.archive
            .snapshot
            .repository()
            .is_some_and(|git| git.head_key() != self.archive.head.stamp)
    }

    fn follow_head(&mut self, calls: &[Call]) -> bool {
        let Some(repository) = self.archive.snapshot.repository().cloned() else { return false };
        let free_calls: Vec<_> = calls.iter().filter(|call| call.reaches_anywhere()).collect();
        let busy = &mut self.archive.head.busy;
        let by_agents = free_calls.iter().filter(|call| call.actor != Actor::Checks);
        busy.extend(by_agents.clone().map(|call| (call.start, call.end.unwrap_or_else(Time::now))));
        busy.drain(..busy.len().saturating_sub(MAX_REMEMBERED));
        self.archive_is_dirty |= by_agents.count() > 0;

        let (stamp, squashed) = (repository.head_key(), std::mem::take(&mut self.ledger.squashed));
        if std::mem::replace(&mut self.archive.head.stamp, stamp) == stamp && squashed.is_empty() {
            return false;
        }
        self.archive_is_dirty = true;
        let mut moves = git::moves(&self.root, if free_calls.is_empty() { 1 } else { MAX_MOVES });
        let newest = moves.first().map(|newest| newest.key.clone()).unwrap_or_default();
        let known = std::mem::replace(&mut self.archive.head.last_move, newest);
        if free_calls.is_empty() {
            return false;
        }

        // Two moves within a second can read the same: the older one is the one that was seen.
        let count = moves.iter().rposition(|step| step.key == known);
        let own = &mut self.archive.head.own_commits;
        let made =
            moves[..count.unwrap_or(moves.len())].iter().filter(|step| makes_commit(&step.action));
        own.extend(made.rev().map(|step| step.commit.clone()));
        own.drain(..own.len().saturating_sub(MAX_REMEMBERED));
        let (Some(count), false) = (count, free_calls.iter().any(|call| call.locks_tests)) else {
            return false;
        };
        moves.truncate(count + 1);
        // A merge that is squashed, or not committed yet, brings the same as any other.
        let head = moves[0].commit.clone();
        let parents = [vec![head.clone()], repository.merging(), Vec::from_iter(squashed)].concat();
        moves.insert(
            0,
            Move { key: String::new(), commit: head, parents, action: "merge".to_owned() },
        );
        let brought = self.brought_by(&moves, &repository);
        self.mark_brought(&brought);
        !brought.is_empty()
    }

    /// `moves` is newest first, and ends with the place that `HEAD` started from.
    fn brought_by(&self, moves: &[Move], repository: &Repository) -> BTreeMap<RelPath, Version> {
        let email = std::cell::LazyCell::new(|| git::own_email(&self.root));
        // An agent can also commit in another checkout. Only the time and the name give that away.
        let is_own = |commit: &Commit| {
            let (head, second) = (&self.archive.head, commit.committed_at);
            let spans = |(start, end): &(Time, Time)| {
                let is_after_start = start.seconds() < second
                    || (start.seconds() == second
                        && repository.made_at(&commit.id).is_some_and(|made| made >= *start));
                is_after_start && second <= end.seconds()
            };
            head.own_commits.contains(&commit.id)
                || (head.busy.iter().any(spans) && email.as_ref() == Some(&commit.committer_email))
        };
        let mut brought = BTreeMap::new();
        for pair in moves.windows(2).rev() {
            let (step, from) = (&pair[0], &pair[1].commit);
            let sources = if makes_commit(&step.action) {
                step.parents.get(1..).unwrap_or_default()
            } else {
                std::slice::from_ref(&step.commit)
            };
            for to in sources.iter().filter(|to| *to != from) {
                let is_merge = *to != step.commit;
                let fork = is_merge.then(|| git::merge_base(&self.root, from, to)).flatten();
                let from = fork.as_ref().unwrap_or(from);
                // A move back brings files from commits that both sides have.
                let authors =
                    git::last_commits(&self.root, &[RECENT_COMMITS, to]).and_then(|mut authors| {
                        authors.extend(git::last_commits(&self.root, &[&format!("{from}..{to}")])?);
                        Ok(authors)
                    });
                let Ok(authors) = authors else { continue };
                for (path, _, version) in
                    git::changed_between(&self.root, from, to).unwrap_or_default()
                {
                    let mut way_up = path.ancestors();
                    if !way_up.find_map(|at| authors.get(&at)).is_some_and(is_own) {
                        brought.insert(path, version);
                    }
                }
            }
        }
        brought
    }

    fn mark_brought(&mut self, brought: &BTreeMap<RelPath, Version>) {
        let mut unlike = Vec::new();
        for (path, version) in brought {
            if let Some(change) = self.archive.changes.get_mut(path) {
                change.brought = Some(*version);
                unlike.extend((!change.is_brought() && change.current.is_some()).then_some(path));
            }
        }
        if unlike.is_empty() {
            return;
        }
        // Line-ending and other filters make a checked-out file differ from its blob.
        for (path, id) in unlike.iter().zip(git::filtered_ids(&self.root, &unlike)) {
            if let Some(change) = self.archive.changes.get_mut(*path)
                && change.brought == Some(change.current.map(|entry| Entry { id, ..entry }))
            {
                change.brought = Some(change.current);
            }
        }
    }
}
