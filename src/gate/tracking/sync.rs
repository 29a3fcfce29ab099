//! Brings a worktree's state up to date with its files.

use std::collections::BTreeSet;

use super::booking::Tally;
use super::sentinels;
use crate::config::Invalid;
use crate::gate::Result;
use crate::gate::records::ledger::{Call, Target, Turn};
use crate::gate::records::runs::Runs;
use crate::gate::records::worktree::{Access, Worktree};
use crate::platform::Time;
use crate::policy::{Policy, Protect};
use crate::tree::{Reach, Survey, remove_stale_bytecode};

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
        let freeze_rules = self.ledger.is_armed
            || had_free_calls
            || self.ledger.turns.values().any(Turn::has_work);
        let survey = Survey { reach: &reach, wanted: &wanted, thorough, freeze_rules };
        let mut scan = self.archive.snapshot.scan(&self.root, survey)?;
        if self.archive.snapshot.is_damaged() {
            self.start_afresh(Some("it is damaged"));
            return self.sync(depth);
        }
        self.archive_is_dirty |= scan.learned || is_first;
        let sentinels = sentinels::choose(
            &self.archive,
            &scan.differences,
            &self.ledger.sentinels,
            policy.as_ref().ok(),
        );
        scan.differences
            .retain(|difference| !self.archive.own_files.contains_key(&difference.path));
        if self.access == Access::Write {
            let news = scan.differences.iter().filter(|d| d.before != d.after);
            self.vault.keep(&news.filter_map(|d| Some((&d.path, d.after?))).collect::<Vec<_>>())?;
        }
        if is_first {
            tally.by_human = scan.differences;
        } else {
            let written = scan.differences.iter().map(|difference| &difference.path);
            tally.cleared_stale_cache = remove_stale_bytecode(&self.root, written);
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
            let writes = runs.place(digest, &tally.by_human, last_removal, &self.archive.outputs);
            self.learn_outputs(&writes);
            runs.write(&self.store)?;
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
}
