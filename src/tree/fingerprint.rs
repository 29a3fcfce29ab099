//! One number for a set of files.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::{Difference, Reach, Snapshot, Survey, decode, encode, look_at};
use crate::platform::Time;
use crate::policy::{EntryKind, PatternSet, RelPath, Version};

const CACHE_VERSION: u32 = 2;

/// What a path adds to the fingerprint of a tree. Weights add up, with wrapping, in any order.
fn weigh(path: &RelPath, version: Version) -> u128 {
    version.map_or(0, |entry| {
        let mut hasher = Xxh3::new();
        hasher.update(&entry.id.0);
        hasher.update(&[entry.kind as u8]);
        hasher.update(path.as_str().as_bytes());
        hasher.digest128()
    })
}

/// How far the fingerprint of a tree moves when `path` changes.
pub fn shift(path: &RelPath, before: Version, after: Version) -> u128 {
    weigh(path, after).wrapping_sub(weigh(path, before))
}

/// The files that some globs cover, whether git ignores them or not.
#[derive(Debug)]
pub struct Inputs<'a> {
    root: &'a Path,
    reach: Reach,
    cache: PathBuf,
    snapshot: Snapshot,
    read_at: Time,
    pub fingerprint: u128,
}

impl<'a> Inputs<'a> {
    /// `cache` is a folder in which to remember what was read. It may be absent or read-only.
    pub fn read(root: &'a Path, cache: &Path, globs: &PatternSet) -> io::Result<Self> {
        let reach = Reach { guarded: globs.clone(), only_guarded: true, ..Reach::default() };
        let cache = cache.join(format!("inputs-{:016x}", reach.key()));
        let cached = std::fs::read(&cache).and_then(|bytes| decode(&bytes, CACHE_VERSION));
        let snapshot = cached.unwrap_or_default();
        let mut inputs =
            Self { root, reach, cache, snapshot, read_at: Time::now(), fingerprint: 0 };
        inputs.scan()?;
        inputs.fingerprint = inputs.sum()?;
        Ok(inputs)
    }

    /// Whether none was written since they were read, not even back to what it held.
    pub fn are_untouched(mut self) -> io::Result<bool> {
        let differences = self.scan()?;
        let is_new = |it: &Difference| it.after.is_some() && it.changed_at > self.read_at;
        let is_written = differences.iter().any(is_new);
        Ok(!is_written && self.sum()? == self.fingerprint)
    }

    fn scan(&mut self) -> io::Result<Vec<Difference>> {
        let (reach, wanted) = (&self.reach, &BTreeSet::new());
        let survey = Survey { reach, wanted, freeze_rules: true };
        let scan = self.snapshot.scan(self.root, survey)?;
        if scan.learned {
            // The checksum turns a half-written cache into none.
            let _ = std::fs::write(&self.cache, encode(&self.snapshot, CACHE_VERSION)?);
        }
        Ok(scan.differences)
    }

    fn sum(&self) -> io::Result<u128> {
        let (mut sum, mut links) = (0_u128, Vec::new());
        self.snapshot.each_file(&mut |path, entry| {
            sum = sum.wrapping_add(weigh(&path, Some(entry)));
            links.extend((entry.kind == EntryKind::Link).then_some(path));
        });
        for link in links {
            let on_disk = link.under(self.root);
            if on_disk.is_dir() {
                let message = format!("{link} links to a folder, which is not followed");
                return Err(io::Error::other(message));
            }
            let shown = look_at(&on_disk, true)?.map(|(seen, _)| seen.entry);
            sum = sum.wrapping_add(weigh(&link, shown));
        }
        Ok(sum)
    }
}
