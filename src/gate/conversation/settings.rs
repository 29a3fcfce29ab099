//! A change to the client's settings, which it reloads as it runs.

use std::path::Path;
use std::time::Duration;

use crate::gate::tracking::links::resolved;
use crate::gate::tracking::sync::Depth;
use crate::gate::{Result, Visit};
use crate::platform::{Stat, Time};
use crate::policy::{Change, RelPath};

/// A change may reach the client this long after the call that made it.
const RELOAD_DELAY: Duration = Duration::from_secs(5);

impl Visit<'_> {
    /// Why the client must not take up the changed settings `file`, if so.
    ///
    /// `ends_gate` says that the file, as it stands, would turn the hooks off.
    pub fn settings_changed(&mut self, file: &Path, ends_gate: bool) -> Result<Option<String>> {
        let file = resolved(file);
        // Of a file that is gone, its folder tells.
        let stat = file.ancestors().find_map(|path| Stat::of(path, true).ok()?);
        let changed_at = stat.map(|stat| stat.changed);
        let mut objection = None;
        for root in self.roots() {
            let mut worktree = self.open(&root)?;
            let was_changed_in_turn = worktree.ledger.last_activity.is_some_and(|last| {
                Time::now().since(last) < RELOAD_DELAY && changed_at.is_none_or(|time| time <= last)
            });
            let is_mid_turn = worktree.ledger.turns.contains_key(&self.id);
            if worktree.ledger.may_hold_agents_work() {
                let policy = worktree.sync(Depth::Sufficient)?.policy.unwrap_or_default();
                let weakening = |(path, change): (&RelPath, &Change)| {
                    let is_it = resolved(&path.under(&root)) == file && !change.is_brought();
                    is_it.then(|| {
                        worktree.with_judge(&policy, |judge| judge.weakening(path, change))
                    })?
                };
                let settings = self.gate.wiring.settings.iter();
                let mut changed =
                    settings.filter_map(|path| worktree.archive.changes.get_key_value(*path));
                objection = objection.or(changed.find_map(weakening));
            }
            if ends_gate && objection.is_none() && (is_mid_turn || was_changed_in_turn) {
                objection = Some("turns the hooks off".to_owned());
                if let Some(turn) = worktree.ledger.turns.get_mut(&self.id) {
                    turn.notices
                        .insert(format!("{} turned the hooks off in mid-turn", file.display()));
                    turn.needs_verdict = true;
                }
            }
            self.close(&mut worktree)?;
        }
        Ok(objection)
    }
}
