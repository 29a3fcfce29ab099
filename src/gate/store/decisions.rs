//! The log of decisions, for `verify log --why`. Keeping it is best effort.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use serde::{Deserialize, Serialize};

use crate::platform::Time;
use crate::policy::RelPath;
use crate::policy::attribution::Decision;
use crate::state::Store;

/// The older file, then the one that grows.
const FILES: [&str; 2] = ["decisions.old.jsonl", "decisions.jsonl"];
const MOST_BYTES: u64 = 2 << 20;
/// A switch of branch can change any number of files.
const MOST_AT_ONCE: usize = 5000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Logged {
    pub at: Time,
    pub path: RelPath,
    pub decision: Decision,
    /// The call that was open, if any.
    pub call: String,
}

pub fn append<'a>(
    store: &Store,
    decisions: impl Iterator<Item = (&'a RelPath, Decision, &'a str)>,
) {
    let (at, mut lines) = (Time::now(), Vec::new());
    for (path, decision, call) in decisions.take(MOST_AT_ONCE) {
        let logged = Logged { at, path: path.clone(), decision, call: call.to_owned() };
        lines.extend(serde_json::to_vec(&logged).unwrap_or_default());
        lines.push(b'\n');
    }
    if lines.is_empty() {
        return;
    }
    let [older, newer] = FILES.map(|name| store.path(name));
    if newer.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
        let _ = std::fs::rename(&newer, older);
    }
    let file = std::fs::OpenOptions::new().create(true).append(true).mode(0o600).open(newer);
    let _ = file.and_then(|mut file| file.write_all(&lines));
}

/// Oldest first.
pub fn read(store: &Store, is_chosen: impl Fn(&RelPath) -> bool) -> Vec<Logged> {
    let text =
        FILES.map(|name| std::fs::read_to_string(store.path(name)).unwrap_or_default()).concat();
    let logged = text.lines().filter_map(|line| serde_json::from_str::<Logged>(line).ok());
    logged.filter(|it| is_chosen(&it.path)).collect()
}
