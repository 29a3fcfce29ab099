use super::{LazyRegex, PatternSet, RelPath};

/// A count of matches that may move one way only.
#[derive(Debug, Clone)]
pub struct Ratchet {
    pub name: String,
    pub paths: PatternSet,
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
    pub fn matches(&self, _path: &RelPath, bytes: &[u8]) -> Result<Vec<Vec<u8>>, String> {
        let regex = self.regex.get().map_err(ToString::to_string)?;
        Ok(regex.find_iter(bytes).map(|found| found.as_bytes().trim_ascii().to_vec()).collect())
    }
}
