//! Scans the tree, and books each difference to the human or to an agent.

use std::collections::{BTreeMap, BTreeSet};

use super::Result;
use super::blame::blame;
use super::ledger::{Actor, Call, Target};
use super::runs::Runs;
use super::sentinels;
use super::worktree::{Access, Worktree};
use crate::config::Invalid;
use crate::platform::Time;
use crate::policy::{Change, Guard, Policy, Protect, RelPath};
use crate::tree::{Difference, Reach, Survey, When, weigh};

/// How many of the human's files a turn remembers, to name them at its end.
const MAX_SAVED_BY_HUMAN: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Finds what editing tools did, and much else. Other calls stay on the books for a later scan.
    Quick,
    /// Finds all that agents did: it is thorough if any call but an edit ran.
    Sufficient,
    Thorough,
}

#[derive(Debug)]
pub struct Synced {
    /// The approved policy.
    pub policy: std::result::Result<Policy, Invalid>,
    pub tally: Tally,
}

#[derive(Debug, Default)]
pub struct Tally {
    /// What was written while the checks ran, and whether it changed.
    pub by_checks: BTreeMap<RelPath, bool>,
    /// What the human changed. At the first scan, that is every file.
    pub by_human: Vec<Difference>,
    pub human_shift: u128,
}

impl Worktree<'_> {
    pub fn sync(&mut self, depth: Depth) -> Result<Synced> {
        self.load_archive();
        let began = Time::now();
        let (digest, is_first) = (self.ledger.digest, self.archive.snapshot.scanned_at().is_none());
        let calls = self.ledger.calls.clone();
        let had_free_calls = calls.iter().any(Call::reaches_anywhere);
        let mut runs = Runs::read(&self.store);
        let mut tally = Tally::default();

        for difference in self.look_at_own_files()? {
            self.book(difference, &calls, None, &mut tally);
        }
        let mut policy = self.approved_policy()?;
        let reach = policy.as_ref().map(|policy| self.reach(&policy.protect)).unwrap_or_default();
        let mut wanted: BTreeSet<_> = self.archive.changes.keys().cloned().collect();
        for call in &calls {
            if let Target::File(path) = &call.target {
                self.archive.snapshot.doubt(path);
                wanted.insert(path.clone());
            }
        }
        for glimpse in &self.ledger.glimpses {
            self.archive.snapshot.doubt(&glimpse.path);
        }
        let thorough = depth == Depth::Thorough
            || runs.has_unplaced()
            || (had_free_calls && (depth == Depth::Sufficient || self.head_moved()));
        let freeze_rules = self.ledger.is_armed || had_free_calls;
        let survey = Survey { reach: &reach, wanted: &wanted, thorough, freeze_rules };
        let mut scan = self.archive.snapshot.scan(&self.root, survey)?;
        if self.archive.snapshot.is_damaged() {
            self.start_afresh(Some("it is damaged"));
            return self.sync(depth);
        }
        self.archive_is_dirty |= scan.learned || is_first;
        let sentinels = sentinels::choose(&self.archive, &scan.differences, &self.ledger.sentinels);
        scan.differences
            .retain(|difference| !self.archive.own_files.contains_key(&difference.path));
        if self.access == Access::Write {
            let news = scan.differences.iter().filter(|d| d.before != d.after);
            self.vault.keep(&news.filter_map(|d| Some((&d.path, d.after?))).collect::<Vec<_>>())?;
        }
        if is_first {
            tally.by_human = scan.differences;
        } else {
            for difference in scan.differences {
                self.book(difference, &calls, policy.as_ref().ok(), &mut tally);
            }
        }
        self.ledger.glimpses.clear();
        if had_free_calls && !thorough {
            return Ok(Synced { policy, tally });
        }
        if self.follow_git(&calls) {
            policy = self.approved_policy()?;
        }

        if runs.has_unplaced() && self.access == Access::Write {
            let last_removal = is_first.then_some(scan.last_listing_change);
            let digest = digest.wrapping_add(tally.human_shift);
            runs.place(digest, &tally.by_human, last_removal, &mut self.archive.outputs);
            runs.write(&self.store)?;
            self.archive_is_dirty = true;
        }
        self.ledger.sentinels = sentinels;
        self.ledger.calls.retain(|call| !call.is_over(began));
        self.ledger.calls.iter_mut().for_each(|call| call.touched = None);
        Ok(Synced { policy, tally })
    }

    fn reach(&self, protect: &Protect) -> Reach {
        let tests = self.phase().locks_tests().then_some(&protect.tests);
        let sets = [&protect.paths, &protect.watch].into_iter().chain(tests);
        let guarded = sets.flat_map(|set| set.patterns().iter().cloned()).collect();
        Reach { guarded, except: protect.except.clone(), only_guarded: false }
    }

    /// Books a difference in steps, through what the file was seen to hold on the way.
    pub(super) fn book(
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
            *tally.by_checks.entry(path.clone()).or_default() |= before != after;
        }
        if before == after {
            return;
        }
        let shift = weigh(path, *after).wrapping_sub(weigh(path, *before));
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
        if blame.culprits.iter().any(|call| call.locks_tests)
            && policy.is_some_and(|policy| policy.guard(path) == Some(Guard::Test))
        {
            change.locked.get_or_insert(*before);
        }
        if change.is_undone() {
            self.archive.changes.remove(path);
        }
    }

    fn approve_for_human(&mut self, step: &Difference) {
        // The client writes its settings by itself, which approves nothing else in them.
        if self.gate.wiring.settings.contains(&step.path.as_str()) {
            if let Some(change) = self.archive.changes.get_mut(&step.path) {
                change.current = step.after;
            }
            return;
        }
        self.archive.changes.remove(&step.path);
        let (When::At(time) | When::InFolder(_, time)) = step.when else { return };
        for turn in self.ledger.turns.values_mut() {
            if time >= turn.opened_at && turn.saved_by_human.len() < MAX_SAVED_BY_HUMAN {
                turn.saved_by_human.insert(step.path.clone());
            }
        }
    }
}
