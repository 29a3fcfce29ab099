//! One worktree's state, held under its lock.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::archive::Archive;
use super::ledger::Ledger;
use super::marker::Marker;
use crate::gate::{Gate, Result};
use crate::platform::Time;
use crate::policy::Phase;
use crate::state::Store;
use crate::tree::Vault;

const LOCK: &str = "lock";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Write,
    /// Changes stay in memory. What an agent runs must work where only the project is writable.
    ReadOnly,
}

#[derive(Debug)]
pub struct Worktree<'a> {
    pub gate: &'a Gate,
    pub root: PathBuf,
    pub store: Store,
    pub vault: Vault,
    pub access: Access,
    pub ledger: Ledger,
    /// Empty until [`Self::load_archive`].
    pub archive: Archive,
    pub archive_is_dirty: bool,
    loaded_generation: Option<u64>,
    stored: Ledger,
    lock: Option<File>,
}

impl<'a> Worktree<'a> {
    pub fn open(gate: &'a Gate, root: &Path, access: Access) -> Result<Self> {
        let store = gate.store.worktree(root);
        let mut worktree = Self {
            gate,
            root: root.to_owned(),
            vault: Vault::new(root, store.path("copies")),
            store,
            access,
            ledger: Ledger::default(),
            archive: Archive::default(),
            archive_is_dirty: false,
            loaded_generation: None,
            stored: Ledger::default(),
            lock: None,
        };
        worktree.acquire()?;
        Ok(worktree)
    }

    fn acquire(&mut self) -> Result<()> {
        self.lock = match self.access {
            Access::Write => Some(self.store.lock(LOCK)?),
            Access::ReadOnly => {
                File::open(self.store.path(LOCK)).ok().filter(|f| f.lock_shared().is_ok())
            }
        };
        let read = Ledger::read(&self.store);
        // A state folder that is out of reach holds nothing that could have been lost.
        let damage =
            read.as_ref().err().filter(|error| error.path.exists()).map(ToString::to_string);
        let is_missing = !matches!(read, Ok(Some(_)));
        let fresh = || Ledger { root: self.root.clone(), ..Ledger::default() };
        self.stored = read.ok().flatten().unwrap_or_else(fresh);
        self.ledger = self.stored.clone();
        if self.loaded_generation.is_some_and(|loaded| loaded > self.ledger.generation) {
            self.lose("it was removed while the checks ran".to_owned());
        }
        if let Some(cause) = damage {
            self.lose(cause);
        }
        if is_missing && self.access == Access::Write {
            if Marker::AgentsWork.is_set(&self.root, &self.store) {
                self.lose("it was removed while an agent's work was unverified".to_owned());
            }
            self.ledger.phase =
                Marker::GreenPhase.is_set(&self.root, &self.store).then_some(Phase::Green);
        }
        Ok(())
    }

    /// Saves, and lets other hooks in until [`Self::resume`].
    pub fn release(&mut self) -> Result<()> {
        self.save()?;
        // What changes from here on must not seem to lie within a call that has just ended.
        self.floor();
        self.lock = None;
        Ok(())
    }

    /// Takes up what other hooks stored in the meantime. A read-only view keeps its own.
    pub fn resume(&mut self) -> Result<()> {
        if self.lock.is_none() && self.access == Access::Write { self.acquire() } else { Ok(()) }
    }

    /// No file that changes from now on will bear an earlier time.
    pub fn floor(&self) -> Time {
        let own = self.lock.as_ref().filter(|_| self.access == Access::Write);
        own.map_or_else(Time::floor, Time::exact_floor)
    }

    pub fn lose(&mut self, cause: String) {
        self.ledger.lost.get_or_insert(cause);
    }

    pub fn load_archive(&mut self) {
        let generation = self.ledger.generation;
        if self.loaded_generation.replace(generation) == Some(generation) {
            return;
        }
        match (generation > 0).then(|| Archive::read(&self.store, generation)) {
            Some(Ok(archive)) => self.archive = archive,
            Some(Err(error)) => self.start_afresh(Some(&error.to_string())),
            None => self.start_afresh(None),
        }
    }

    /// Drops the archive. With nothing left to judge, it was only a cache.
    pub fn start_afresh(&mut self, damage: Option<&str>) {
        if let Some(damage) = damage.filter(|_| self.ledger.may_hold_agents_work()) {
            self.lose(format!("the snapshot is unreadable: {damage}"));
        }
        self.archive = Archive::default();
        // Digests are relative: those of an earlier snapshot must not match by chance.
        let seed = Time::now().since(Time::default()).as_nanos();
        self.ledger.digest = self.ledger.digest.wrapping_add(seed);
    }

    pub fn save(&mut self) -> Result<()> {
        if self.access == Access::ReadOnly {
            return Ok(());
        }
        let mut outdated = Vec::new();
        if std::mem::take(&mut self.archive_is_dirty) {
            self.ledger.generation += 1;
            self.ledger.unapproved = self.archive.changes.len();
            self.loaded_generation = Some(self.ledger.generation);
            outdated = self.archive.write(&self.store, self.ledger.generation)?;
        }
        if self.ledger != self.stored {
            self.ledger.write(&self.store)?;
            Marker::update(&self.root, &self.store, &self.stored, &self.ledger);
            self.stored = self.ledger.clone();
        }
        for file in &outdated {
            let _ = std::fs::remove_file(file);
        }
        if !outdated.is_empty() {
            self.prune_now_and_then();
        }
        Ok(())
    }

    /// The phase in force: a lock that any open turn started under holds for all.
    pub fn phase(&self) -> Phase {
        let locked = self.ledger.turns.values().any(|turn| turn.locks_tests && !turn.is_orphan);
        self.ledger.phase.unwrap_or_default().with_lock(locked || self.gate.lock_tests)
    }
}
