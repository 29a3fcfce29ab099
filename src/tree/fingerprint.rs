//! One number for a set of files.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use super::{Reach, Snapshot, Survey, decode, encode, look_at};
use crate::policy::{EntryKind, PatternSet, RelPath, Version};

const CACHE_VERSION: u32 = 1;

/// What a path adds to the fingerprint of a tree. Weights add up, with wrapping, in any order.
pub fn weigh(path: &RelPath, version: Version) -> u128 {
    version.map_or(0, |entry| {
        let mut hasher = Xxh3::new();
        hasher.update(&entry.id.0);
        hasher.update(&[entry.kind as u8]);
        hasher.update(path.as_str().as_bytes());
        hasher.digest128()
    })
}

/// The fingerprint of the files that `inputs` covers, whether git ignores them or not.
///
/// `cache` is a folder in which to remember what was read. It may be absent or read-only.
pub fn fingerprint(root: &Path, cache: &Path, inputs: &PatternSet) -> io::Result<u128> {
    let reach = Reach { guarded: inputs.clone(), only_guarded: true, ..Reach::default() };
    let file = cache.join(format!("inputs-{:016x}", reach.key()));
    let cached = std::fs::read(&file).and_then(|bytes| decode(&bytes, CACHE_VERSION));
    let mut snapshot: Snapshot = cached.unwrap_or_default();
    let survey =
        Survey { reach: &reach, wanted: &BTreeSet::new(), thorough: true, freeze_rules: true };
    if snapshot.scan(root, survey)?.learned {
        // The checksum turns a half-written cache into none.
        let _ = std::fs::write(file, encode(&snapshot, CACHE_VERSION)?);
    }

    let (mut sum, mut links) = (0_u128, Vec::new());
    snapshot.each_file(&mut |path, entry| {
        sum = sum.wrapping_add(weigh(&path, Some(entry)));
        links.extend((entry.kind == EntryKind::Link).then_some(path));
    });
    for link in links {
        let on_disk = link.under(root);
        if on_disk.is_dir() {
            return Err(io::Error::other(format!(
                "{link} links to a folder, which is not followed"
            )));
        }
        sum = sum.wrapping_add(weigh(&link, look_at(&on_disk, true)?.map(|(seen, _)| seen.entry)));
    }
    Ok(sum)
}
