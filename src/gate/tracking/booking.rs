//! Books each difference that a scan found to the human or to an agent.

use std::collections::BTreeSet;

use super::blame::blame;
use crate::gate::records::call::{Actor, Call};
use crate::gate::records::runs::{Write, Writes};
use crate::gate::records::worktree::Worktree;
use crate::policy::{Change, Guard, Policy};
use crate::tree::{Difference, When, shift};

/// How many of the human's files a turn remembers, to name them at its end.
const MAX_SAVED_BY_HUMAN: usize = 100;

#[derive(Debug, Default)]
pub struct Tally {
    pub by_checks: Writes,
    /// What the human changed. At the first scan, that is every file.
    pub by_human: Vec<Difference>,
    pub human_shift: u128,
}

impl Worktree<'_> {
    /// Books a difference in steps, through what the file was seen to hold on the way.
    pub fn book(
        &mut self,
        mut difference: Difference,
        calls: &[Call],
        policy: Option<&Policy>,
        tally: &mut Tally,
    ) {
        self.archive_is_dirty = true;
        let glimpses =
            self.ledger.glimpses.iter().filter(|glimpse| glimpse.path == difference.path);
        for glimpse in glimpses.cloned().collect::<Vec<_>>() {
            let when =
                if glimpse.version.is_some() { When::At(glimpse.changed) } else { When::Unknown };
            let before = std::mem::replace(&mut difference.before, glimpse.version);
            let step = Difference {
                path: glimpse.path,
                before,
                after: glimpse.version,
                when,
                arrival: difference.arrival.clone(),
            };
            self.book_step(step, calls.get(..glimpse.calls).unwrap_or(calls), policy, tally);
        }
        if !matches!(difference.when, When::Earlier(_)) {
            self.book_step(difference, calls, policy, tally);
        }
    }

    fn book_step(
        &mut self,
        step: Difference,
        calls: &[Call],
        policy: Option<&Policy>,
        tally: &mut Tally,
    ) {
        let Difference { path, before, after, .. } = &step;
        let blame = blame(&step, calls, &self.ledger.sentinels);
        let by = |actor| blame.culprits.iter().any(|call| call.actor == actor);
        if by(Actor::Checks) {
            let write = match before {
                _ if before == after => Write::SameBytes,
                None => Write::Created,
                Some(_) => Write::Changed,
            };
            tally.by_checks.insert(path.clone(), write);
        }
        if before == after {
            return;
        }
        if blame.culprits.is_empty() && self.gate.wiring.settings.contains(&path.as_str()) {
            return self.approve_settings(&step);
        }
        let shift = shift(path, *before, *after);
        self.ledger.digest = self.ledger.digest.wrapping_add(shift);
        if (by(Actor::Verifier) || self.ledger.changed_in_review.is_some())
            && !self.archive.outputs.contains(path)
        {
            self.ledger.changed_in_review.get_or_insert_default().insert(path.clone());
        }
        if blame.culprits.is_empty() {
            for call in blame.suspects {
                self.ledger.turn(&call.session).needs_verdict = true;
            }
            self.approve_for_human(&step);
            tally.human_shift = tally.human_shift.wrapping_add(shift);
            tally.by_human.push(step);
            return;
        }

        for session in blame.culprits.iter().map(|call| &call.session).collect::<BTreeSet<_>>() {
            let turn = self.ledger.turn(session);
            turn.shift = turn.shift.wrapping_add(shift);
        }
        let untouched = || Change { approved: *before, ..Change::default() };
        let change = self.archive.changes.entry(path.clone()).or_insert_with(untouched);
        change.current = *after;
        change.is_output |= self.archive.outputs.contains(path);
        let ended_before =
            |call: &Call| matches!(step.when, When::InFolder(_, time) if call.is_over(time));
        change.is_doubtful =
            blame.culprits.iter().all(|call| call.is_open_ended() || ended_before(call));
        if blame.culprits.iter().any(|call| call.locks_tests)
            && policy.is_none_or(|policy| policy.guard(path) == Some(Guard::Test))
        {
            change.locked.get_or_insert(*before);
        }
        if change.is_undone() {
            self.archive.changes.remove(path);
        }
    }

    /// The client saves permissions by itself. That changes no verdict, and approves nothing else.
    fn approve_settings(&mut self, step: &Difference) {
        let Some(change) = self.archive.changes.remove(&step.path) else { return };
        let policy = Policy::default();
        if self.with_judge(&policy, |judge| judge.weakening(&step.path, &change)).is_some() {
            let change = Change { current: step.after, ..change };
            self.archive.changes.insert(step.path.clone(), change);
        }
    }

    fn approve_for_human(&mut self, step: &Difference) {
        self.archive.changes.remove(&step.path);
        // If a check now passes with fewer tests, this may be why.
        let changes = &self.archive.changes;
        self.ledger.failures.checks.retain(|check| check.reservation(changes).is_some());
        let (When::At(time) | When::InFolder(_, time)) = step.when else { return };
        for turn in self.ledger.turns.values_mut() {
            if time >= turn.opened_at && turn.saved_by_human.len() < MAX_SAVED_BY_HUMAN {
                turn.saved_by_human.insert(step.path.clone());
            }
        }
    }
}
