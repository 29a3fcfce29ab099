//! Tells what the checks write, such as a report, from what someone saved while they ran.

use std::collections::BTreeSet;

use crate::gate::records::runs::{Write, Writes};
use crate::gate::records::worktree::Worktree;
use crate::policy::RelPath;
use crate::tree::git::Tracked;

impl Worktree<'_> {
    /// Returns what changed during a run and was not known as output. Such a file is known as
    /// output from now on, unless it may be source: git tracks it, or there is no git to ask.
    pub fn learn_outputs(&mut self, writes: &Writes) -> Vec<RelPath> {
        let known = std::mem::take(&mut self.archive.outputs);
        let changed = writes.iter().filter(|(_, write)| **write != Write::SameBytes);
        let (old, new): (BTreeSet<_>, BTreeSet<_>) =
            changed.map(|(path, _)| path.clone()).partition(|path| known.contains(path));
        let tracked = (!new.is_empty()).then(|| Tracked::list(&self.root).ok()).flatten();
        let may_be_output = |path: &&RelPath| match &tracked {
            Some(tracked) => !tracked.sorted().contains(*path),
            None => writes[*path] == Write::Created,
        };
        self.archive.outputs =
            old.iter().chain(new.iter().filter(may_be_output)).cloned().collect();
        self.archive_is_dirty |= known != self.archive.outputs;
        for (path, write) in writes {
            if let Some(change) = self.archive.changes.get_mut(path) {
                change.is_output |= *write == Write::Created || old.contains(path);
            }
        }
        new.into_iter().collect()
    }

    /// Takes up the files that the checks created in the agent's own runs.
    pub fn mark_outputs(&mut self, created: &[RelPath]) {
        for path in created {
            if let Some(change) =
                self.archive.changes.get_mut(path).filter(|change| change.approved.is_none())
            {
                change.is_output = true;
                self.archive_is_dirty = true;
            }
        }
    }
}
