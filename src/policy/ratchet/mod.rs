mod regions;

use std::cell::LazyCell;

use regex::bytes::Match;

use super::rerun::without_inline_tests;
use super::{LazyRegex, PatternSet, RelPath};
use regions::Regions;

/// A count of matches that may move one way only.
#[derive(Debug, Clone)]
pub struct Ratchet {
    pub name: String,
    pub paths: PatternSet,
    /// If only code counts: the check files. Rust's inline tests are then left out too.
    pub exempt: Option<PatternSet>,
    pub regex: LazyRegex,
    /// Where a match must begin to count. `None` counts all.
    pub within: Option<Vec<Region>>,
    pub forbid: Forbid,
    pub level: Level,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Forbid {
    More,
    Fewer,
}

/// What a count that moves the wrong way is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// A violation.
    Block,
    /// A question.
    Ask,
    Note,
}

/// A kind of text in a source file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Code,
    Comments,
    Strings,
}

impl Ratchet {
    /// The trimmed texts that count in one file. The error says why the regex is unusable.
    ///
    /// In a language that is not known, every match counts.
    pub fn matches(&self, path: &RelPath, bytes: &[u8]) -> Result<Vec<Vec<u8>>, String> {
        if self.exempt.as_ref().is_some_and(|files| files.covers(path)) {
            return Ok(Vec::new());
        }
        let regex = self.regex.get().map_err(ToString::to_string)?;
        let code = self.exempt.as_ref().and_then(|_| without_inline_tests(path, bytes));
        let bytes = code.as_deref().unwrap_or(bytes);
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let regions = LazyCell::new(|| Regions::of(path, bytes));
        let counts = |found: &Match| {
            let start = found.end() - found.as_bytes().trim_ascii_start().len();
            let Some(within) = &self.within else { return true };
            regions.as_ref().is_none_or(|regions| within.contains(&regions.at(start)))
        };
        let found = regex.find_iter(bytes).filter(counts);
        Ok(found.map(|found| found.as_bytes().trim_ascii().to_vec()).collect())
    }
}

#[cfg(test)]
mod tests;
