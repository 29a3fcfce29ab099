use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::OnceLock;

use super::{git, output};
use crate::policy::RelPath;

/// The paths that git tracks.
#[derive(Debug, Default)]
pub struct Tracked {
    /// Each path ends in NUL.
    listing: Vec<u8>,
    sorted: OnceLock<BTreeSet<RelPath>>,
}

impl Tracked {
    pub fn list(root: &Path) -> io::Result<Self> {
        let listing = output(&git(root, &["ls-files", "-z", "--recurse-submodules"]))?;
        Ok(Self { listing, sorted: OnceLock::new() })
    }

    pub fn paths(&self) -> impl Iterator<Item = &[u8]> {
        self.listing.split(|&byte| byte == 0).filter(|path| !path.is_empty())
    }

    pub fn sorted(&self) -> &BTreeSet<RelPath> {
        self.sorted.get_or_init(|| self.paths().map(RelPath::from_bytes).collect())
    }
}

/// The files whose changes git was told to pass over, by `assume-unchanged` or `skip-worktree`.
pub fn flagged_paths(root: &Path) -> io::Result<Vec<RelPath>> {
    let listing = output(&git(root, &["ls-files", "-z", "-v"]))?;
    let flagged = |entry: &[u8]| match entry {
        [b'S' | b'a'..=b'z', b' ', path @ ..] => Some(RelPath::from_bytes(path)),
        _ => None,
    };
    Ok(listing.split(|&byte| byte == 0).filter_map(flagged).collect())
}
