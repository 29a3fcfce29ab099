//! Brings a snapshot up to date, and says what differs.

mod admit;
mod file;
mod relist;
mod visit;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::git::{Repository, Tracked};
use super::ignores::{OuterRules, Rules};
use super::reach::{Reach, Standing, is_never_scanned};
use super::snapshot::Snapshot;
use crate::platform::{OpenFolder, Stat, Time};
use crate::policy::{Permissions, RelPath, Version};
use visit::{Place, Walk};

/// More threads only queue up in the kernel.
const MAX_THREADS: usize = 8;

static THREADS: LazyLock<io::Result<ThreadPool>> = LazyLock::new(|| {
    let count =
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    // The calling thread stays out of the pool: once it had ended, a pool of one would have no worker.
    ThreadPoolBuilder::new().num_threads(count).build().map_err(io::Error::other)
});

/// How to scan.
#[derive(Debug, Clone, Copy)]
pub struct Survey<'a> {
    pub reach: &'a Reach,
    /// Files that count whatever git ignores. The rules in a `.gitignore` among them stay as they were.
    pub wanted: &'a BTreeSet<RelPath>,
    /// Leave all ignore rules as they were.
    pub freeze_rules: bool,
}

/// A path that was written since the last scan. It may hold the same as before.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    pub path: RelPath,
    pub before: Version,
    pub after: Version,
    /// When it was written, or at the latest removed, by the file system's clock.
    pub changed_at: Time,
    /// Git ignores the file.
    pub is_ignored: bool,
    /// The file was there all along, and the scan has only now been told to look at it.
    pub is_newly_reached: bool,
}

impl Difference {
    /// Of a file that git does not ignore, and that the snapshot reached before.
    pub fn new(path: RelPath, before: Version, after: Version, changed_at: Time) -> Self {
        Self { path, before, after, changed_at, is_ignored: false, is_newly_reached: false }
    }
}

#[derive(Debug, Default)]
pub struct Scan {
    pub differences: Vec<Difference>,
    /// The folders that went, with their permissions, and those that came, with none.
    pub folders: Vec<(RelPath, Option<Permissions>)>,
    /// The last change to the list of any folder that was listed.
    pub last_listing_change: Time,
    /// Whether the snapshot is worth saving again.
    pub learned: bool,
}

impl Scan {
    fn merge(mut self, mut other: Self) -> Self {
        if other.differences.len() > self.differences.len() {
            std::mem::swap(&mut self.differences, &mut other.differences);
        }
        self.differences.append(&mut other.differences);
        self.folders.append(&mut other.folders);
        self.last_listing_change = self.last_listing_change.max(other.last_listing_change);
        self.learned |= other.learned;
        self
    }
}

impl Snapshot {
    pub fn scan(&mut self, root: &Path, survey: Survey) -> io::Result<Scan> {
        let started = Time::floor();
        let is_first = self.scanned_at.is_none();
        let survey = Survey { freeze_rules: survey.freeze_rules && !is_first, ..survey };
        let mut review =
            std::mem::replace(&mut self.reach_key, survey.reach.key()) != self.reach_key;
        if !survey.reach.only_guarded && !self.repository.as_ref().is_some_and(Repository::exists) {
            self.repository = Repository::discover(root);
        }
        if !survey.freeze_rules {
            let rules = OuterRules::read(self.repository.as_ref(), root);
            review |= std::mem::replace(&mut self.outer_rules, rules) != self.outer_rules;
        }

        let tracked = OnceLock::new();
        let mut scan = self.walk(root, survey, started, review, &tracked)?;
        let missed = self.missed_tracked_files(root, &tracked)?;
        if !missed.is_empty() {
            for path in &missed {
                self.relist_around(path);
            }
            let wanted = missed.into_iter().chain(survey.wanted.iter().cloned()).collect();
            let survey = Survey { wanted: &wanted, ..survey };
            scan = scan.merge(self.walk(root, survey, started, false, &tracked)?);
        }
        self.scanned_at = Some(started);
        scan.learned |= tracked.get().is_some();
        Ok(scan)
    }

    fn walk(
        &mut self,
        root: &Path,
        survey: Survey,
        started: Time,
        review: bool,
        tracked: &OnceLock<Tracked>,
    ) -> io::Result<Scan> {
        let list = || self.repository.as_ref().and_then(|_| Tracked::list(root).ok());
        let tracked = || tracked.get_or_init(|| list().unwrap_or_default());
        let walk = Walk {
            survey,
            started,
            last_scan: self.scanned_at,
            pack: &self.pack,
            tracked: &tracked,
        };
        let outer = self.outer_rules.files();
        let place = Place {
            path: RelPath::root(),
            rules: Rules { files: &outer, above: None },
            review,
            standing: Standing::Plain,
            installed_at: None,
            depth: 0,
        };
        self.root.name = c".".into();
        self.root.standing =
            if survey.reach.only_guarded { Standing::Ignored } else { Standing::Plain };
        let folder = OpenFolder::open(root)?;
        let threads = THREADS.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        threads.install(|| walk.visit(&mut self.root, &folder, &place))
    }

    /// Files that git tracks although they look ignored. Git is asked only if its list may differ.
    fn missed_tracked_files(
        &mut self,
        root: &Path,
        tracked: &OnceLock<Tracked>,
    ) -> io::Result<BTreeSet<RelPath>> {
        let mut missed = BTreeSet::new();
        let Some(repository) = &self.repository else { return Ok(missed) };
        if std::mem::replace(&mut self.tracked_key, repository.tracked_key()) == self.tracked_key {
            return Ok(missed);
        }
        let tracked = tracked.get_or_init(|| Tracked::list(root).unwrap_or_default());
        for path in
            tracked.paths().filter(|path| self.file(path).is_none_or(|file| file.is_ignored))
        {
            let path = RelPath::from_bytes(path);
            let stat = Stat::of(&path.under(root), false)?;
            if !is_never_scanned(&path) && stat.as_ref().and_then(super::content::kind_of).is_some()
            {
                missed.insert(path);
            }
        }
        Ok(missed)
    }
}

#[cfg(test)]
mod tests;
