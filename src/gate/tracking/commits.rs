//! Tells an agent's own commits from those of others.

use std::collections::BTreeSet;

use crate::gate::records::archive::{Head, OwnCommit};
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

/// A commit's file may also date from much later, when it was pushed or fetched here.
fn is_just_after(time: Time, end: Time) -> bool {
    time > end && time.seconds() == end.seconds()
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

    fn has_made(&self, id: &String) -> bool {
        self.own_commits.iter().any(|own| own.id == *id)
    }

    /// Whether the commit that `step` replays holds unapproved work of an agent's.
    fn replays_own_work(&self, step: &Move) -> bool {
        match self.own_commits.iter().rfind(|own| own.origin == step.origin) {
            Some(original) => !self.cleared_commits.contains(&original.id),
            None => self.was_busy(step.authored_at, || None),
        }
    }

    /// Whether an agent's command ran at `second`. In its first and last, the `exact` time tells.
    fn was_busy(&self, second: i64, exact: impl Fn() -> Option<Time>) -> bool {
        self.busy.iter().any(|(start, end)| {
            (start.seconds()..=end.seconds()).contains(&second)
                && (second > start.seconds() || exact().is_some_and(|time| time >= *start))
                && (second < end.seconds() || exact().is_none_or(|time| !is_just_after(time, *end)))
        })
    }

    /// `email` gives the address that commits are made under here.
    pub fn is_own<'a>(
        &self,
        commit: &Commit,
        repository: &Repository,
        email: impl FnOnce() -> Option<&'a str>,
    ) -> bool {
        // An agent can also commit in another checkout. Only the time and the name give that away.
        let was_busy = || self.was_busy(commit.committed_at, || repository.made_at(&commit.id));
        !self.cleared_commits.contains(&commit.id)
            && (self.has_made(&commit.id)
                || (was_busy() && email() == Some(&commit.committer_email)))
    }
}

impl Worktree<'_> {
    /// Notes a move of an agent's. A commit that a rebase only replays stays its author's.
    pub fn note_move(&mut self, step: &Move) {
        if !step.makes_commit() {
            return;
        }
        let holds_only_approved_work = || {
            let [parent] = &step.parents[..] else { return false };
            git::changed_between(&self.root, parent, &step.commit).is_ok_and(|files| {
                files.iter().all(|(path, _, after)| self.archive.approved_version(path) == *after)
            })
        };
        let is_clear = (step.replays_commit() && !self.archive.head.replays_own_work(step))
            || holds_only_approved_work();
        let head = &mut self.archive.head;
        let own = OwnCommit { id: step.commit.clone(), origin: step.origin.clone() };
        remember(&mut head.own_commits, [own]);
        remember(&mut head.cleared_commits, is_clear.then(|| step.commit.clone()));
        head.has_new_commits |= !is_clear;
    }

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
        approved.retain(|id| head.has_made(id) && !head.cleared_commits.contains(id));
        remember(&mut head.cleared_commits, approved.into_iter().cloned());
    }
}
