//! Keeps the state folder from growing without end.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::ledger::Ledger;
use super::worktree::Worktree;
use crate::gate::Gate;
use crate::state::Store;

pub const CONVERSATIONS: &str = "conversations";
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_DAYS: u32 = 30;
/// Copies that no snapshot needs go once in this many saves.
const SAVES_BETWEEN_PRUNINGS: u64 = 256;

impl Gate {
    /// Once a day, forgets old conversations and worktrees that are long gone.
    pub(in crate::gate) fn prune(&self) {
        let marker = self.store.path("pruned");
        if age(&marker).is_some_and(|age| age < DAY) || std::fs::write(marker, "").is_err() {
            return;
        }
        for folder in old_in(&self.store, CONVERSATIONS) {
            let _ = std::fs::remove_dir_all(folder);
        }
        for folder in old_in(&self.store, "worktrees") {
            let is_gone =
                |root: &Path| !root.exists() || self.store.worktree(root).folder() != folder;
            let ledger = Ledger::read(&Store::new(folder.clone()));
            if ledger.is_ok_and(|ledger| ledger.is_none_or(|ledger| is_gone(&ledger.root))) {
                let _ = std::fs::remove_dir_all(folder);
            }
        }
    }
}

fn old_in(store: &Store, folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = std::fs::read_dir(store.path(folder)).into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path())
        .filter(|path| age(path).is_some_and(|age| age > DAY * KEPT_DAYS))
}

fn age(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}

impl Worktree<'_> {
    pub(in crate::gate) fn prune_now_and_then(&self) {
        if !self.ledger.generation.is_multiple_of(SAVES_BETWEEN_PRUNINGS) {
            return;
        }
        let mut versions: Vec<_> = self.archive.own_files.values().copied().collect();
        for change in self.archive.changes.values() {
            versions.extend([change.approved, change.locked.flatten()]);
            versions.extend(change.brought.iter().flat_map(|it| [it.version, it.merged, it.rival]));
        }
        versions.extend(
            self.ledger.failures.tests.iter().filter_map(|test| Some(test.file.as_ref()?.1)),
        );
        versions.extend(self.ledger.glimpses.iter().map(|glimpse| glimpse.version));
        let mut needed: HashSet<_> = versions.into_iter().flatten().map(|entry| entry.id).collect();
        self.archive.snapshot.each_file(&mut |_, entry| _ = needed.insert(entry.id));
        if !self.archive.snapshot.is_damaged() {
            self.vault.prune(&needed);
        }
        for folder in old_in(&self.store, "restored") {
            let _ = std::fs::remove_dir_all(folder);
        }
        // What a killed process left behind.
        for file in std::fs::read_dir(self.store.folder()).into_iter().flatten().flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            let is_abandoned =
                name.starts_with(".tmp") && age(&file.path()).is_some_and(|age| age > DAY);
            if is_abandoned || self.archive.is_stray(&name, self.ledger.generation) {
                let _ = std::fs::remove_file(file.path());
            }
        }
    }
}
