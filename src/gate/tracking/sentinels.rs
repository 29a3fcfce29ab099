//! A few paths that each call looks at, since a file's time shows only who wrote it last.
//!
//! They are the guarded folders and the files that changed last, guarded ones first: where a human
//! and an agent are likeliest to meet. Their number is fixed, so a call costs the same in any tree.

use std::cmp::Reverse;
use std::ffi::CString;
use std::io;
use std::path::Path;

use crate::gate::records::archive::Archive;
use crate::platform::{Node, OpenFolder, Time};
use crate::policy::{Policy, RelPath};
use crate::tree::{Difference, When};

const COUNT: usize = u128::BITS as usize;
const FOLDERS: usize = 48;
const GUARDED_FILES: usize = 32;

pub fn choose(
    archive: &Archive,
    differences: &[Difference],
    former: &[RelPath],
    policy: Option<&Policy>,
) -> Vec<RelPath> {
    let mut written: Vec<_> = (differences.iter())
        .filter_map(|difference| match difference.when {
            When::At(time) | When::Earlier(time) => Some((Reverse(time), &difference.path)),
            _ => None,
        })
        .collect();
    written.sort_unstable_by_key(|(time, _)| *time);
    let latest = || {
        written
            .iter()
            .map(|(_, path)| *path)
            .chain(former)
            .filter(|file| archive.version(file).is_some())
    };
    let guarded = latest().filter(|file| policy.is_some_and(|policy| policy.guard(file).is_some()));

    let mut chosen = archive.snapshot.hot_folders(FOLDERS);
    let files = guarded.take(GUARDED_FILES).chain(latest().take(COUNT));
    for path in files.flat_map(|file| file.parent().into_iter().chain([file.clone()])) {
        if chosen.len() < COUNT && !chosen.contains(&path) {
            chosen.push(path);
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
