//! Brings a worktree's state up to date with its files.

use std::io;

use super::booking::Tally;
use super::sentinels;
use crate::config::Invalid;
use crate::gate::Result;
use crate::gate::records::call::{Call, Target};
use crate::gate::records::ledger::{Ledger, Turn};
use crate::gate::records::runs::Runs;
use crate::gate::records::worktree::{Access, Worktree};
use crate::platform::Time;
use crate::policy::Policy;
use crate::tree::{Difference, Reach, Scan, Survey};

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

impl Worktree<'_> {
    pub fn sync(&mut self, depth: Depth) -> Result<Synced> {
        self.load_archive();
        let began = Time::now();
        let (digest, is_first) = (self.ledger.digest, self.archive.snapshot.scanned_at().is_none());
        let calls = self.ledger.calls.clone();
        let had_free_calls = calls.iter().any(Call::reaches_anywhere);
        let mut runs = Runs::read(&self.store);
        let thorough = depth == Depth::Thorough
            || runs.has_unplaced()
            || (had_free_calls && (depth == Depth::Sufficient || self.head_moved()));

        let mut tally = Tally::default();
        for difference in self.look_at_own_files()? {
            self.book(difference, &calls, None, &mut tally);
        }
        let mut policy = self.approved_policy()?;
        let scan = self.scan(policy.as_ref().ok(), thorough)?;
        if self.archive.snapshot.is_damaged() {
            self.start_afresh(Some("it is damaged"));
            return self.sync(depth);
        }
        self.archive_is_dirty |= scan.learned || is_first;
        let (former, valid) = (&self.ledger.sentinels, policy.as_ref().ok());
        let sentinels = sentinels::choose(&self.archive, &scan.differences, former, valid);
        let differences = self.keep_contents(scan.differences)?;
        if is_first {
            tally.by_human = differences;
        } else {
            for difference in differences {
                self.book(difference, &calls, valid, &mut tally);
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
            let writes = runs.place(digest, &tally.by_human, last_removal, &self.archive.outputs);
            self.learn_outputs(&writes);
            runs.write(&self.store)?;
        }
        self.ledger.sentinels = sentinels;
        self.ledger.calls.retain(|call| !call.is_over(began));
        self.ledger.calls.iter_mut().for_each(|call| call.touched = None);
        Ok(Synced { policy, tally })
    }

    fn scan(&mut self, policy: Option<&Policy>, thorough: bool) -> io::Result<Scan> {
        let reach =
            policy.map(|policy| Reach::of(&policy.protect, self.phase())).unwrap_or_default();
        let Ledger { calls, glimpses, turns, is_armed, .. } = &self.ledger;
        let edited = calls.iter().filter_map(|call| match &call.target {
            Target::File(path) => Some(path),
            Target::Anywhere => None,
        });
        for path in edited.clone().chain(glimpses.iter().map(|glimpse| &glimpse.path)) {
            self.archive.snapshot.doubt(path);
        }
        let wanted = self.archive.changes.keys().chain(edited).cloned().collect();
        let freeze_rules = *is_armed
            || calls.iter().any(Call::reaches_anywhere)
            || turns.values().any(Turn::has_work);
        let survey = Survey { reach: &reach, wanted: &wanted, thorough, freeze_rules };
        self.archive.snapshot.scan(&self.root, survey)
    }

    /// Sees to it that the new contents can be given back. Leaves out the files that are booked already.
    fn keep_contents(&self, mut differences: Vec<Difference>) -> io::Result<Vec<Difference>> {
        differences.retain(|difference| !self.archive.own_files.contains_key(&difference.path));
        if self.access == Access::Write {
            let news = differences.iter().filter(|it| it.before != it.after);
            let files: Vec<_> = news.filter_map(|it| Some((&it.path, it.after?))).collect();
            self.vault.keep(&files)?;
        }
        Ok(differences)
    }
}
