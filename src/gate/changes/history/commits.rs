//! Tells the commits that an agent made from those of others.

use std::cell::OnceCell;
use std::path::Path;

use crate::platform::Time;
use crate::tree::git::{self, Commit, Repository};

pub(super) struct Commits<'a> {
    root: &'a Path,
    repository: &'a Repository,
    /// When agents' commands ran.
    times: Vec<(Time, Time)>,
    fetches: OnceCell<Vec<String>>,
    email: OnceCell<Option<String>>,
}

impl<'a> Commits<'a> {
    pub fn new(root: &'a Path, repository: &'a Repository, times: Vec<(Time, Time)>) -> Self {
        Self { root, repository, times, fetches: OnceCell::new(), email: OnceCell::new() }
    }

    /// Whether `commit` was made while a command of an agent's ran, here or in another checkout.
    ///
    /// A commit records only whole seconds. The time of its file is exact, unless it was fetched.
    pub fn is_agents(&self, commit: &Commit) -> bool {
        let stored_at = self.repository.stored_at(&commit.id);
        let fetched_at =
            self.fetches().iter().filter_map(|it| self.repository.written_at(it)).max();
        self.times.iter().any(|&(start, end)| {
            let is_dated_then = (start.seconds()..=end.seconds()).contains(&commit.committed_at);
            let was_stored_then = stored_at.is_some_and(|time| (start..=end).contains(&time));
            let may_be_fetched = stored_at.is_none() || fetched_at >= stored_at;
            if !may_be_fetched && was_stored_then {
                // A fetch writes `FETCH_HEAD` after its objects, unless an editor runs it.
                is_dated_then || self.has_our_address(commit)
            } else if !is_dated_then {
                false
            } else if may_be_fetched && (stored_at.is_none() || self.was_fetched(commit)) {
                commit.committed_at > start.seconds() && self.has_our_address(commit)
            } else {
                was_stored_then
            }
        })
    }

    pub fn has_our_address(&self, commit: &Commit) -> bool {
        self.email.get_or_init(|| git::own_email(self.root)).as_ref()
            == Some(&commit.committer_email)
    }

    fn fetches(&self) -> &[String] {
        self.fetches.get_or_init(|| self.repository.fetch_records())
    }

    fn was_fetched(&self, commit: &Commit) -> bool {
        let lines =
            self.fetches().iter().flat_map(|it| self.repository.lines(it).into_iter().take(20));
        let lines: Vec<_> = lines.collect();
        let mut heads = lines.iter().filter_map(|line| line.split('\t').next());
        heads.any(|head| git::is_ancestor(self.root, &commit.id, head))
    }
}
