//! Tells an agent's own commits from those of others.

use std::collections::BTreeSet;

use crate::gate::records::archive::Head;
use crate::gate::records::call::{Actor, Call};
use crate::gate::records::worktree::Worktree;
use crate::platform::Time;
use crate::tree::git::{self, Commit, Move, Repository};

/// How far back git is asked who changed a file last.
pub const RECENT_COMMITS: &str = "--max-count=200";
/// How many commits and calls are remembered.
const MAX_REMEMBERED: usize = 2000;

fn remember<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    list.extend(items);
    list.drain(..list.len().saturating_sub(MAX_REMEMBERED));
}

impl Head {
    /// Notes when agents' commands ran, and says whether any did.
    pub fn note_calls(&mut self, calls: &[Call]) -> bool {
        let commands = calls.iter().filter(|it| it.reaches_anywhere() && it.actor != Actor::Checks);
        let spans: Vec<_> =
            commands.map(|call| (call.start, call.end.unwrap_or_else(Time::now))).collect();
        let any_ran = !spans.is_empty();
        remember(&mut self.busy, spans);
        any_ran
    }

    /// Notes a move of an agent's. A commit that a rebase only replays stays its author's.
    pub fn note_move(&mut self, step: &Move) {
        let is_own_original = || {
            let is_during = |(start, end): &(Time, Time)| {
                (start.seconds() + 1..=end.seconds()).contains(&step.authored_at)
            };
            self.own_commits.contains(&step.origin) || self.busy.iter().any(is_during)
        };
        if step.replays_commit() && !is_own_original() {
            remember(&mut self.cleared_commits, [step.commit.clone()]);
        } else if step.makes_commit() {
            remember(&mut self.own_commits, [step.commit.clone(), step.origin.clone()]);
            self.has_new_commits = true;
        }
    }

    /// `email` gives the address that commits are made under here.
    pub fn is_own<'a>(
        &self,
        commit: &Commit,
        repository: &Repository,
        email: impl FnOnce() -> Option<&'a str>,
    ) -> bool {
        // An agent can also commit in another checkout. Only the time and the name give that away.
        let second = commit.committed_at;
        let is_during = |(start, end): &(Time, Time)| {
            let is_after_start = start.seconds() < second
                || (start.seconds() == second
                    && repository.made_at(&commit.id).is_some_and(|made| made >= *start));
            is_after_start && second <= end.seconds()
        };
        !self.cleared_commits.contains(&commit.id)
            && (self.own_commits.contains(&commit.id)
                || (self.busy.iter().any(is_during) && email() == Some(&commit.committer_email)))
    }
}

impl Worktree<'_> {
    /// An agent's commit whose files stand approved in the tree is from now on as good as any.
    pub fn clear_approved_commits(&mut self) {
        let head = &mut self.archive.head;
        if !self.archive.changes.is_empty() || !std::mem::take(&mut head.has_new_commits) {
            return;
        }
        self.archive_is_dirty = true;
        let (Ok(last_commits), Ok(uncommitted)) = (
            git::last_commits(&self.root, &[RECENT_COMMITS, "HEAD"]),
            git::changed_since(&self.root, "HEAD"),
        ) else {
            return;
        };
        let mut approved: BTreeSet<_> = last_commits.values().map(|commit| &commit.id).collect();
        for outdated in uncommitted.keys().filter_map(|path| last_commits.get(path)) {
            approved.remove(&outdated.id);
        }
        approved.retain(|id| head.own_commits.contains(id) && !head.cleared_commits.contains(id));
        remember(&mut head.cleared_commits, approved.into_iter().cloned());
    }
}
