use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// A user's regex. It is compiled on first use, because most hook calls need none.
///
/// `^` and `$` match at each line, whether it ends in LF or CRLF.
#[derive(Debug, Clone)]
pub struct LazyRegex {
    source: String,
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl LazyRegex {
    /// The most memory that one compiled regex may take.
    pub const SIZE_LIMIT: usize = 10 << 20;

    pub fn new(source: impl Into<String>) -> Self {
        Self { source: source.into(), compiled: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// The loader has checked the syntax, so this fails only past [`Self::SIZE_LIMIT`].
    pub fn get(&self) -> Result<&Regex, &regex::Error> {
        let compile = || {
            RegexBuilder::new(&self.source)
                .multi_line(true)
                .crlf(true)
                .size_limit(Self::SIZE_LIMIT)
                .build()
        };
        self.compiled.get_or_init(compile).as_ref()
    }
}
