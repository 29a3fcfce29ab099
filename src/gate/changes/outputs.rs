//! Tells what the checks write, such as a report, from what someone saved while they ran.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::policy::{RelPath, Version};
use crate::tree::shift;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Outputs {
    /// The untracked files that changed during the last run.
    suspected: BTreeSet<RelPath>,
    /// Those that changed during the run before it too.
    known: BTreeSet<RelPath>,
}

impl Outputs {
    pub fn known(known: BTreeSet<RelPath>) -> Self {
        Self { suspected: known.clone(), known }
    }

    pub fn contains(&self, path: &RelPath) -> bool {
        self.known.contains(path)
    }

    pub fn iter(&self) -> impl Iterator<Item = &RelPath> {
        self.known.iter()
    }

    /// `written` are the untracked files that changed during a run.
    pub fn learn(&mut self, written: BTreeSet<RelPath>) {
        self.known = &self.suspected & &written;
        self.suspected = written;
    }

    /// What the outputs add to a tree's digest.
    pub fn weight(&self, version: impl Fn(&RelPath) -> Version) -> u128 {
        self.known.iter().map(|path| shift(path, None, version(path))).fold(0, u128::wrapping_add)
    }
}
