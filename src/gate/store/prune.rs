//! Keeps the state folder from growing without end.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::TurnLog;
use crate::state::Store;

pub const CONVERSATIONS: &str = "conversations";
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const MONTH: Duration = DAY.saturating_mul(30);

/// Once a day, forgets old conversations, worktrees that are gone, and what a crash left behind.
pub fn daily(state: &Store) {
    let marker = state.path("pruned");
    if age(&marker).is_some_and(|age| age < DAY) || std::fs::write(marker, "").is_err() {
        return;
    }
    remove_older(&state.path(CONVERSATIONS), MONTH);
    for folder in entries(&state.path("worktrees")) {
        let store = Store::new(folder.clone());
        let Ok(log) = TurnLog::read(&store) else { continue };
        let is_gone = |root: &Path| !root.exists() || state.worktree(root).folder() != folder;
        if log.as_ref().is_none_or(|log| is_gone(&log.root)) && is_older(&folder, DAY * 7) {
            let _ = std::fs::remove_dir_all(folder);
            continue;
        }
        remove_older(&store.path("restored"), MONTH);
        let current = format!("archive-{}", log.map_or(0, |log| log.generation));
        for file in entries(&folder).filter(|file| is_older(file, DAY)) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(".tmp") || (name.starts_with("archive-") && name != current) {
                let _ = std::fs::remove_file(&file);
            }
        }
    }
}

fn remove_older(folder: &Path, limit: Duration) {
    for old in entries(folder).filter(|entry| is_older(entry, limit)) {
        let _ = std::fs::remove_dir_all(old);
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_older(path: &Path, limit: Duration) -> bool {
    age(path).is_some_and(|age| age > limit)
}

fn age(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}
