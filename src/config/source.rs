//! The files that a policy is made of, and places in them.

use std::borrow::Cow;
use std::ops::Range;

use crate::policy::RelPath;

/// One use of a policy file. A preset that serves two folders is two sources.
#[derive(Debug, Clone)]
pub struct Source {
    pub file: File,
    /// Where its checks run and its paths start.
    pub folder: RelPath,
    pub text: Cow<'static, str>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum File {
    BuiltIn(&'static str),
    Path(RelPath),
}

impl File {
    pub fn name(&self) -> String {
        match self {
            Self::BuiltIn(name) => format!("<{name}>"),
            Self::Path(path) => path.to_string(),
        }
    }
}

impl Source {
    pub fn is_built_in(&self) -> bool {
        matches!(self.file, File::BuiltIn(_))
    }

    /// The line that holds this byte, counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        memchr::memchr_iter(b'\n', before).count() + 1
    }
}

/// Bytes of one source. The default is the very start of `verify.toml`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    /// An index into the policy's sources.
    pub source: usize,
    pub start: usize,
    pub end: usize,
}

impl Origin {
    pub fn new(source: usize, span: Range<usize>) -> Self {
        Self { source, start: span.start, end: span.end }
    }

    /// Whether it lies in `verify.toml` itself, and not in a preset.
    pub fn is_in_policy_file(self) -> bool {
        self.source == 0
    }

    /// As `file:line`.
    pub fn place(self, sources: &[Source]) -> String {
        let source = &sources[self.source];
        format!("{}:{}", source.file.name(), source.line(self.start))
    }
}

/// A value, and where it was written.
#[derive(Debug, Clone)]
pub struct Sourced<T> {
    pub value: T,
    pub origin: Origin,
}
