//! A few paths that each call looks at, since a file's time shows only who wrote it last.
//!
//! They are the guarded folders and the files that changed last: where a human and an agent are
//! likeliest to meet. Their number is fixed, so a call costs the same in any tree.

use std::cmp::Reverse;
use std::ffi::CString;
use std::io;
use std::path::Path;

use super::archive::Archive;
use crate::platform::{Node, OpenFolder, Time};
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
    let files = written.into_iter().map(|(_, path)| path).chain(former);
    for file in files.filter(|file| archive.version(file).is_some()) {
        for path in file.parent().into_iter().chain([file.clone()]) {
            if chosen.len() < COUNT && !chosen.contains(&path) {
                chosen.push(path);
            }
        }
    }
    chosen
}

/// Each field has one bit for each sentinel.
#[derive(Debug, Default)]
pub struct Inspection {
    pub changed: u128,
    pub gone: u128,
    /// A link cannot tell whether its target changed.
    pub links: u128,
    pub files: u128,
}

pub fn inspect(root: &Path, sentinels: &[RelPath], since: Time) -> io::Result<Inspection> {
    let (root, mut seen) = (OpenFolder::open(root)?, Inspection::default());
    for (at, path) in sentinels.iter().enumerate().take(COUNT) {
        let name = if path.is_root() { c".".into() } else { CString::new(path.to_bytes())? };
        let Some(stat) = root.stat(&name)? else {
            seen.gone |= 1 << at;
            continue;
        };
        seen.changed |= u128::from(stat.changed.at_latest() >= since) << at;
        seen.links |= u128::from(stat.node == Node::Link) << at;
        seen.files |= u128::from(matches!(stat.node, Node::File { .. })) << at;
    }
    Ok(seen)
}
