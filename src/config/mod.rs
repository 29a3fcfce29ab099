//! Finds `verify.toml`, merges its presets and validates the result.
//!
//! `layers` follows `extends`, `document` reads each file, `merge` folds them into one, `validate`
//! finds what only the whole shows, and `build` makes the [`Policy`].

mod build;
mod builtin;
mod document;
mod explain;
mod layers;
mod limits;
mod lint;
mod merge;
mod names;
mod needs;
mod problem;
mod schema;
pub mod script;
mod source;
mod suggest;
mod validate;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use explain::{Setting, explain, quoted, to_toml, toml_key};
pub use lint::{Lint, lint};
pub use names::prefixed;
pub use problem::{Invalid, Problem};
pub use schema::schema;
pub use suggest::closest;

use crate::policy::{POLICY_FILE, Policy, RelPath};
use document::Document;
use layers::Layers;
use source::Source;

/// Gives the bytes of a policy file: from disk, from the approved snapshot or from a commit.
pub type Reader<'a> = &'a dyn Fn(&RelPath) -> io::Result<Vec<u8>>;

/// The nearest folder, from `start` upward, that holds a policy.
pub fn find_root(start: &Path) -> Option<PathBuf> {
    start.ancestors().find(|folder| folder.join(POLICY_FILE).is_file()).map(Path::to_owned)
}

/// Loads the policy that is on disk.
pub fn load(root: &Path) -> Result<Policy, Invalid> {
    Merged::on_disk(root).valid().map(Merged::into_policy)
}

/// Loads a policy with no I/O but `read`.
pub fn load_from(read: Reader) -> Result<Policy, Invalid> {
    Merged::load(read).valid().map(Merged::into_policy)
}

/// Reads no further than it takes to see that a file is too large, and never waits on a pipe.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::with_capacity(4096);
    File::open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A policy whose values still know where they were written.
#[derive(Clone)]
struct Merged {
    document: Document,
    /// The checks and ratchets that `enabled = false` took out.
    disabled: Document,
    sources: Vec<Source>,
    files: Vec<RelPath>,
    mistakes: Vec<problem::Finding>,
}

impl Merged {
    fn on_disk(root: &Path) -> Self {
        Self::load(&|path| read_file(&path.under(root)))
    }

    fn load(read: Reader) -> Self {
        let Layers { ordered, sources, files, mut mistakes, incomplete } = Layers::load(read);
        let mut document = merge::merge(ordered, &sources, &mut mistakes);
        let disabled = validate::settle(&mut document, &sources, incomplete, &mut mistakes);
        Self { document, disabled, sources, files, mistakes }
    }

    fn valid(self) -> Result<Self, Invalid> {
        if self.mistakes.is_empty() {
            Ok(self)
        } else {
            Err(Invalid::new(self.mistakes, &self.sources, self.files))
        }
    }

    fn into_policy(self) -> Policy {
        build::policy(self.document, &self.sources, self.files)
    }
}
