//! Where git stood at the last look.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::tree::git::{self, Commit, Repository};

/// Git writes one of these whenever it moves `HEAD`, merges, picks, resets or stashes.
const MOVES: [&str; 11] = [
    "HEAD",
    "logs/HEAD",
    "reftable/tables.list",
    "COMMIT_EDITMSG",
    "ORIG_HEAD",
    "MERGE_MSG",
    "MERGE_HEAD",
    "rebase-merge/stopped-sha",
    "logs/refs/stash",
    "info/sparse-checkout",
    "config.worktree",
];
/// A merge or a pick that makes no commit writes one of these.
const MERGES: [&str; 2] = ["ORIG_HEAD", "MERGE_MSG"];
/// Each names the commit on which a rebase or a cherry-pick has stopped.
const PICKS: [&str; 3] =
    ["CHERRY_PICK_HEAD", "rebase-merge/stopped-sha", "rebase-apply/original-commit"];
const STASHES: usize = 10;
/// A reflog's times are whole seconds, so one entry alone may have a twin.
const MARK_ENTRIES: usize = 4;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    stamp: u64,
    pub merge_stamp: u64,
    pub sparse_stamp: u64,
    pub index_stamp: u64,
    /// Empty before the first commit.
    pub head: String,
    pub branch: Option<String>,
    pub reflog_entry: String,
    /// What an unfinished merge brings in.
    pub merging: Vec<String>,
    /// The commit that an unfinished rebase or cherry-pick is applying.
    pub picking: Option<String>,
    pub stashes: Vec<String>,
    /// Where the human left `HEAD`, or where the last turn ended.
    pub settled: String,
}

impl Position {
    pub fn at(commit: &str) -> Self {
        Self { head: commit.to_owned(), settled: commit.to_owned(), ..Self::default() }
    }
    pub fn is_current(&self, repository: &Repository) -> bool {
        self.stamp == repository.stamp(&MOVES)
    }

    /// The position that follows this one. It starts git only if git has moved.
    pub fn next(&self, root: &Path, repository: &Repository) -> Self {
        let index_stamp = repository.stamp(&["index"]);
        if self.is_current(repository) {
            return Self { index_stamp, ..self.clone() };
        }
        let stamp = repository.stamp(&MOVES);
        let picking = PICKS.iter().find_map(|file| repository.lines(file).pop());
        Self {
            stamp,
            merge_stamp: repository.stamp(&MERGES),
            sparse_stamp: repository.stamp(&["info/sparse-checkout", "config.worktree"]),
            index_stamp,
            head: git::resolve(root, "HEAD").unwrap_or_default(),
            branch: git::branch(root),
            reflog_entry: reflog_mark(&git::reflog(root, "HEAD", MARK_ENTRIES)),
            merging: repository.lines("MERGE_HEAD"),
            picking: picking.and_then(|commit| git::resolve(root, &commit).ok()),
            stashes: git::reflog(root, "refs/stash", STASHES).into_iter().map(|it| it.id).collect(),
            settled: self.settled.clone(),
        }
    }

    pub fn has_moved_from(&self, earlier: &Self) -> bool {
        self.stamp != earlier.stamp
    }
}

/// Stands for the place in a reflog at which `entries` begin, newest first.
pub(super) fn reflog_mark(entries: &[Commit]) -> String {
    let newest = entries.iter().take(MARK_ENTRIES);
    newest.flat_map(|it| [it.id.as_str(), it.reflog_entry.as_str()]).collect()
}
