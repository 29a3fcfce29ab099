//! Tells what the checks write, such as a report, from what someone saved while they ran.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::policy::{RelPath, Version};
use crate::tree::shift;

/// The paths that changed while the checks ran.
pub type Written = BTreeMap<RelPath, Before>;

/// How a file stood before a run changed it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Before {
    Absent,
    /// As the run before had left it. A formatter would not change it again.
    AsLeft,
    Otherwise,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Outputs {
    /// The untracked files that changed during the last run, as it left them.
    suspected: BTreeMap<RelPath, Version>,
    /// Those that each run has changed, since two did so with no other change between them.
    known: BTreeSet<RelPath>,
}

impl Outputs {
    pub fn known(known: BTreeSet<RelPath>) -> Self {
        Self { suspected: BTreeMap::new(), known }
    }

    pub fn contains(&self, path: &RelPath) -> bool {
        self.known.contains(path)
    }

    pub fn iter(&self) -> impl Iterator<Item = &RelPath> {
        self.known.iter()
    }

    /// The files that the last run changed, and that are still as it left them.
    pub fn as_left(&self, version: impl Fn(&RelPath) -> Version) -> BTreeSet<RelPath> {
        let as_left = self.suspected.iter().filter(|(path, left)| version(path) == **left);
        as_left.map(|(path, _)| path.clone()).collect()
    }

    /// `written` are the untracked files that changed during a run.
    pub fn learn(&mut self, written: &Written, version: impl Fn(&RelPath) -> Version) {
        let is_known = |path: &&RelPath| {
            self.known.contains(*path)
                || (written[*path] == Before::AsLeft && self.suspected.contains_key(*path))
        };
        self.known = written.keys().filter(is_known).cloned().collect();
        self.suspected = written.keys().map(|path| (path.clone(), version(path))).collect();
    }

    /// What the outputs add to a tree's digest.
    pub fn weight(&self, version: impl Fn(&RelPath) -> Version) -> u128 {
        self.known.iter().map(|path| shift(path, None, version(path))).fold(0, u128::wrapping_add)
    }
}
