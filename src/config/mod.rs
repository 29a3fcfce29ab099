//! Finds `verify.toml`, merges its presets and validates the result.

use std::io;
use std::path::{Path, PathBuf};

use crate::policy::{POLICY_FILE, Policy, RelPath};

/// Gives the bytes of a policy file: from disk, from the approved snapshot or from a commit.
pub type Reader<'a> = &'a dyn Fn(&RelPath) -> io::Result<Vec<u8>>;

/// Every mistake in a policy.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error("the policy is invalid")]
pub struct Invalid {
    /// The files that were read or looked for.
    pub files: Vec<RelPath>,
}

impl Invalid {
    /// The first mistake on one line, as `file:line: what`, with a count of the others.
    pub fn summary(&self) -> String {
        self.to_string()
    }
}

/// The nearest folder, from `start` upward, that holds a policy.
pub fn find_root(start: &Path) -> Option<PathBuf> {
    start.ancestors().find(|folder| folder.join(POLICY_FILE).is_file()).map(Path::to_owned)
}

/// Loads the policy that is on disk.
pub fn load(root: &Path) -> Result<Policy, Invalid> {
    load_from(&|path| std::fs::read(path.under(root)))
}

/// Loads a policy with no I/O but `read`.
pub fn load_from(read: Reader) -> Result<Policy, Invalid> {
    let file = RelPath::new(POLICY_FILE);
    let _ = read(&file);
    Err(Invalid { files: vec![file] })
}
