//! A worktree's state. It can be changed only under its lock, and one call saves it.

pub mod decisions;
pub mod inbox;
mod marks;
mod notes;
pub mod prune;
mod questions;
mod runs;
mod turn_log;
mod version1;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

pub use notes::Notes;
pub use questions::Questions;
pub use runs::{Flaky, Origin, Run, Runs, Standing, Tree};
pub use turn_log::{Committed, Ending, Turn, TurnLog, VerifierVerdict, policy_key};

use super::changes::Tracker;
use crate::platform::Time;
use crate::policy::guard::Wirings;
use crate::policy::{Phase, RelPath, Version};
use crate::state::Store;
use crate::tree::git;
pub use marks::Mark;

const LOCK: &str = "lock";

#[derive(Debug)]
pub struct State {
    root: PathBuf,
    store: Store,
    wirings: Wirings,
    /// `None` for a view, whose changes stay in memory.
    lock: Option<File>,
    log: TurnLog,
    saved: TurnLog,
    tracker: Tracker,
    /// The generation that `tracker` holds. The archive is read only when it is needed.
    loaded: Option<u64>,
}

impl State {
    /// Waits for the worktree's lock, and holds it until this is dropped.
    pub fn lock(store: Store, root: &Path, wirings: &Wirings) -> io::Result<Self> {
        let lock = store.lock(LOCK)?;
        Ok(Self::read(store, root, wirings, Some(lock)))
    }

    /// A copy that holds no lock and saves nothing. It works where only the project is writable.
    pub fn view(store: Store, root: &Path, wirings: &Wirings) -> Self {
        let _shared = File::open(store.path(LOCK)).ok().filter(|file| file.lock_shared().is_ok());
        let mut view = Self::read(store, root, wirings, None);
        if view.log.may_hold_agents_work() {
            view.load();
        }
        view
    }

    /// The project's other worktrees that hold unapproved contents, those that were removed included.
    ///
    /// It takes no lock, so that two hooks never wait for each other.
    pub fn of_other_worktrees(store: &Store, root: &Path, wirings: &Wirings) -> Vec<Self> {
        let Some(project) = project_key(root) else { return Vec::new() };
        let read = |store: Store| {
            let log = TurnLog::read(&store).ok()??;
            (log.project == Some(project) && log.remembers_any).then(|| {
                let mut state = Self::read(store, root, wirings, None);
                state.load();
                state
            })
        };
        store.siblings().filter_map(read).collect()
    }

    pub fn remembers(&self, path: &RelPath, version: Version) -> bool {
        self.tracker.remembers(path, version)
    }

    pub fn wirings(&self) -> &Wirings {
        &self.wirings
    }

    fn read(store: Store, root: &Path, wirings: &Wirings, lock: Option<File>) -> Self {
        let tracker = Tracker::new(root, &store, wirings, lock.is_none());
        let (root, wirings) = (root.to_owned(), wirings.clone());
        let (log, saved) = Default::default();
        let mut state = Self { root, store, wirings, lock, log, saved, tracker, loaded: None };
        state.read_log();
        state
    }

    fn read_log(&mut self) {
        let read = TurnLog::read(&self.store);
        // A state folder that is out of reach holds nothing that could have been lost.
        let damage = read.as_ref().err().filter(|it| it.path.exists()).map(ToString::to_string);
        let found = read.ok().flatten();
        let is_missing = found.is_none() && self.lock.is_some();
        self.saved = found.unwrap_or_else(|| TurnLog::new(&self.root));
        self.log = self.saved.clone();
        if let Some(cause) = damage {
            self.log.lose(cause);
        }
        if is_missing && Mark::AgentsWork.is_set(&self.root, &self.store) {
            self.log.lose("it was removed while an agent's work was unverified".to_owned());
        }
        if is_missing && Mark::GreenPhase.is_set(&self.root, &self.store) {
            self.log.phase = Some(Phase::Green);
        }
    }

    fn load(&mut self) {
        let generation = self.log.generation;
        if self.loaded.replace(generation) == Some(generation) {
            return;
        }
        self.tracker = Tracker::new(&self.root, &self.store, &self.wirings, self.lock.is_none());
        if generation > 0
            && let Err(error) = self.tracker.load(generation, self.log.tree)
        {
            self.drop_archive(&error.to_string());
        }
    }

    /// Starts again from an empty snapshot. With nothing left to judge, it was only a cache.
    pub fn drop_archive(&mut self, cause: &str) {
        if self.saved.may_hold_agents_work() {
            self.log.lose(format!("the snapshot is unreadable: {cause}"));
        }
        self.tracker = Tracker::new(&self.root, &self.store, &self.wirings, self.lock.is_none());
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn log(&self) -> &TurnLog {
        &self.log
    }

    pub fn log_mut(&mut self) -> &mut TurnLog {
        &mut self.log
    }

    pub fn tracker(&mut self) -> &mut Tracker {
        self.parts().1
    }

    pub fn parts(&mut self) -> (&mut TurnLog, &mut Tracker) {
        self.load();
        (&mut self.log, &mut self.tracker)
    }

    pub fn is_view(&self) -> bool {
        self.lock.is_none()
    }

    /// No file that changes from now on will bear an earlier time.
    pub fn now(&self) -> Time {
        self.lock.as_ref().map_or_else(Time::floor, Time::exact_floor)
    }

    /// Replacing the turn log commits all else, so a crash leaves the old state or the new.
    pub fn save(&mut self) -> io::Result<()> {
        if self.is_view() {
            return Ok(());
        }
        let mut outdated = Vec::new();
        if self.loaded.is_some() {
            if let Some(files) = self.tracker.save(self.log.generation + 1)? {
                outdated = files;
                self.log.generation += 1;
                self.loaded = Some(self.log.generation);
            }
            self.log.summarise(&self.tracker);
            self.log.project = self.log.project.or_else(|| project_key(&self.root));
        }
        if self.log != self.saved {
            self.log.write(&self.store)?;
            Mark::update(&self.root, &self.store, &self.saved, &self.log);
            self.saved = self.log.clone();
        }
        for file in outdated {
            let _ = std::fs::remove_file(file);
        }
        Ok(())
    }

    /// Saves, and deletes the stored contents that nothing needs any more.
    pub fn save_and_prune(&mut self) -> io::Result<()> {
        self.save()?;
        if !self.is_view() && self.loaded.is_some() {
            self.tracker.prune(&self.log.activity)?;
        }
        Ok(())
    }

    /// Saves, lets other hooks in while `work` runs, and takes up what they stored.
    pub fn unlocked<T>(&mut self, work: impl FnOnce(&Tracker) -> T) -> io::Result<T> {
        self.load();
        self.save()?;
        let Some(lock) = self.lock.take() else { return Ok(work(&self.tracker)) };
        drop(lock);
        let done = work(&self.tracker);
        self.lock = Some(self.store.lock(LOCK)?);
        self.read_log();
        if self.loaded.is_some_and(|loaded| loaded > self.log.generation) {
            self.log.lose("it was removed while the checks ran".to_owned());
        }
        Ok(done)
    }
}

/// Equal for the same folder of any worktree of a repository.
fn project_key(root: &Path) -> Option<u64> {
    let folder = root.strip_prefix(git::checkout_around(root)?).ok()?;
    Some(xxh3_64(git::common_folder(root)?.join(folder).as_os_str().as_encoded_bytes()))
}
