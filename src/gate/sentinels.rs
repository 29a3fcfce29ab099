//! A few paths that each call looks at, since a file's time shows only who wrote it last.
//!
//! They are the guarded folders and the files that changed last: where a human and an agent are
//! likeliest to meet. Their number is fixed, so a call costs the same in any tree.

use std::cmp::Reverse;
use std::path::Path;

use super::archive::Archive;
use crate::platform::{Node, Stat, Time};
use crate::policy::RelPath;
use crate::tree::{Difference, When};

const COUNT: usize = u128::BITS as usize;
const FOLDERS: usize = 48;

pub fn choose(archive: &Archive, differences: &[Difference], former: &[RelPath]) -> Vec<RelPath> {
    let mut written: Vec<_> = (differences.iter())
        .filter_map(|difference| match difference.when {
            When::At(time) | When::Earlier(time) => Some((Reverse(time), &difference.path)),
            _ => None,
        })
        .collect();
    if written.len() > COUNT {
        written.select_nth_unstable(COUNT);
        written.truncate(COUNT);
    }
    written.sort_unstable();
    let mut chosen = archive.snapshot.hot_folders(FOLDERS);
    for file in written.into_iter().map(|(_, path)| path).chain(former) {
        if chosen.len() < COUNT && archive.version(file).is_some() && !chosen.contains(file) {
            chosen.push(file.clone());
        }
    }
    chosen
}

/// One bit for each sentinel that changed at or after `since`, and one for each that cannot
/// tell: it is gone, or a link, whose target changes unseen.
pub fn inspect(root: &Path, sentinels: &[RelPath], since: Time) -> (u128, u128) {
    let (mut changed, mut mute) = (0, 0);
    for (at, path) in sentinels.iter().enumerate().take(COUNT) {
        match Stat::of(&path.under(root), false) {
            Ok(Some(stat)) if stat.node == Node::Link => mute |= 1 << at,
            Ok(Some(stat)) => changed |= u128::from(stat.changed.at_latest() >= since) << at,
            _ => mute |= 1 << at,
        }
    }
    (changed, mute)
}
