//! The archive of format 1. Postcard names no fields, so their order here is the format.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::outputs::Outputs;
use crate::platform::Time;
use crate::policy::attribution::Attribution;
use crate::policy::{self, Entry, RelPath, Version};
use crate::state::Store;
use crate::tree::{self, Snapshot};

#[derive(Deserialize)]
pub(super) struct Archive {
    /// Two flags have another meaning now, which a review of the snapshot sets right.
    pub snapshot: Snapshot,
    own_files: BTreeMap<RelPath, Version>,
    changes: BTreeMap<RelPath, Change>,
    outputs: BTreeSet<RelPath>,
    head: Head,
    pub pack: Option<u64>,
}

#[derive(Deserialize)]
struct Change {
    approved: Version,
    current: Version,
    locked: Option<Version>,
    brought: Option<Brought>,
    is_output: bool,
    is_doubtful: bool,
}

#[derive(Deserialize)]
struct Brought {
    version: Version,
    merged: Option<Entry>,
    rival: Option<Entry>,
    _way: u32,
}

#[derive(Deserialize)]
struct Head {
    _stamp: u64,
    _last_move: String,
    _merging: Vec<String>,
    _own_commits: Vec<(String, String)>,
    cleared_commits: Vec<String>,
    _has_new_commits: bool,
    busy: Vec<(Time, Time)>,
}

impl Archive {
    pub fn migrate(mut self, tree: u128) -> super::archive::Archive {
        self.snapshot.review_all();
        let changes = self.changes.into_iter().map(|(path, change)| (path, change.migrate()));
        let changes = changes.filter(|(_, change)| !change.is_undone()).collect();
        let outputs = Outputs::known(self.outputs);
        super::archive::Archive {
            digest: tree.wrapping_add(outputs.weight(|path| self.snapshot.get(path))),
            snapshot: self.snapshot,
            gate_files: self.own_files,
            attribution: Attribution::of(changes, Time::now().seconds()),
            outputs,
            known_commits: self.head.cleared_commits.into_iter().collect(),
            pack: self.pack,
            ..Default::default()
        }
    }
}

impl Change {
    fn migrate(self) -> policy::Change {
        let Self { current, locked, is_output, is_doubtful, .. } = self;
        let approved = match &self.brought {
            Some(brought) if brought.version == current => current,
            Some(brought) => brought.merged.or(brought.version),
            None => self.approved,
        };
        let other_side = self.brought.and_then(|brought| brought.rival);
        policy::Change {
            approved,
            current,
            locked,
            other_side,
            is_doubtful,
            is_output,
            ..Default::default()
        }
    }
}

/// When agents' commands ran, as an archive of format 1 tells.
pub fn command_times(store: &Store, generation: u64) -> Vec<(Time, Time)> {
    let bytes = std::fs::read(store.path(&format!("archive-{generation}"))).unwrap_or_default();
    tree::decode::<Archive>(&bytes, 1).map(|archive| archive.head.busy).unwrap_or_default()
}
