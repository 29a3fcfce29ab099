//! What earlier runs showed of each check. Keeping it is best effort.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use super::plan::Step;
use crate::policy::{CheckResult, Status};
use crate::state::{Record, Store};

const FILE: &str = "checks.json";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History(BTreeMap<String, Past>);

impl Record for History {
    const VERSION: u32 = 1;
}

/// The past of one check under one definition.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Past {
    definition: u64,
    pub duration_ms: u64,
    /// The last count of tests above zero.
    pub tests_run: Option<u64>,
    /// What its inputs and environment hashed to, if its last run was a clean pass.
    pub passed_on: Option<u128>,
}

impl History {
    pub fn read(store: &Store) -> Self {
        Self::load(&store.path(FILE)).ok().flatten().unwrap_or_default()
    }

    pub fn of(&self, step: &Step) -> Past {
        let definition = step.definition();
        let past = self.0.get(&key(step)).filter(|past| past.definition == definition);
        past.copied().unwrap_or(Past { definition, ..Past::default() })
    }

    pub fn note(&mut self, step: &Step, result: &CheckResult, passed_on: Option<u128>) {
        if result.cached || result.status == Status::Skipped {
            return;
        }
        let mut past = self.of(step);
        // Durations only order the checks, so a small change is not worth a write.
        let has_changed =
            past.duration_ms.abs_diff(result.duration_ms) > (past.duration_ms / 4).max(50);
        if has_changed && result.status != Status::Error {
            past.duration_ms = result.duration_ms;
        }
        past.tests_run = result.tests_run.filter(|&count| count > 0).or(past.tests_run);
        past.passed_on = passed_on;
        // An older definition's entry is always replaced, so that its pass is never reused.
        if past != self.of(step) || self.0.contains_key(&key(step)) {
            self.0.insert(key(step), past);
        }
    }

    /// Saves what differs from `before`, over what other runs saved in the meantime.
    pub fn save_changes(&self, before: &Self, store: &Store) -> io::Result<()> {
        if self == before {
            return Ok(());
        }
        let _lock = store.lock("checks.lock")?;
        let mut latest = Self::read(store);
        latest.0.extend(
            self.0.clone().into_iter().filter(|(key, past)| before.0.get(key) != Some(past)),
        );
        latest.save(&store.path(FILE))
    }
}

fn key(step: &Step) -> String {
    format!("{} {}", if step.is_shortened() { "fast" } else { "full" }, step.check.name)
}

/// Gives a worktree with no history what another knows of its checks, but for their passes.
pub fn inherit_test_counts(from: &Store, to: &Store) {
    let mut history = History::read(from);
    history.0.values_mut().for_each(|past| past.passed_on = None);
    if !history.0.is_empty() && !to.path(FILE).exists() {
        let _ = history.save(&to.path(FILE));
    }
}

/// Forgets earlier runs, so that a test check may stop reporting a count.
pub fn forget_history(store: &Store) -> io::Result<()> {
    match fs_err::remove_file(store.path(FILE)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
