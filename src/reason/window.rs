//! Output of any size, as a series of plain-text windows that overlap.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};
use std::sync::LazyLock;

use regex::bytes::Regex;

/// A window takes this many new bytes, then up to as many again to finish its last line.
const STEP: u64 = 256 << 10;
/// How much of a window the next one repeats.
pub const OVERLAP: usize = 64 << 10;
/// Formats see this much of a line.
pub const LINE_LIMIT: usize = 4 << 10;
/// No escape sequence that tools print is longer.
const LONGEST_ESCAPE: usize = 512;
const ESC: u8 = 0x1b;

/// NUL and escape sequences. None spans a line, so that a broken one hides nothing.
static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
    let sequence = r"\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-B]|[78=>M]";
    Regex::new(&format!(r"(?-u)\x1b(?:{sequence})?|\x00+")).expect("a valid regex")
});

pub struct Window<'a> {
    /// UTF-8 without colour. Carriage returns are kept.
    pub text: &'a [u8],
    /// Where the part that no earlier window held starts.
    pub fresh: usize,
    /// How much text came before `text`.
    pub offset: u64,
    pub is_last: bool,
}

/// What the latest window shows.
#[derive(Default)]
pub struct WindowText {
    text: Vec<u8>,
    offset: u64,
}

impl WindowText {
    /// As it was when the fresh part of `window` came.
    pub fn before(window: &Window) -> Self {
        Self { text: window.text[..window.fresh].to_vec(), offset: window.offset }
    }

    pub fn slide(&mut self, new: &[u8], is_last: bool) -> Window<'_> {
        let dropped = self.text.len().saturating_sub(OVERLAP);
        self.text.drain(..dropped);
        self.offset += dropped as u64;
        let fresh = self.text.len();
        self.text.extend_from_slice(new);
        Window { text: &self.text, fresh, offset: self.offset, is_last }
    }
}

pub struct Windows<R> {
    source: R,
    raw: Vec<u8>,
    text: WindowText,
    ended: bool,
}

impl<R: BufRead> Windows<R> {
    pub fn new(source: R) -> Self {
        Self { source, raw: Vec::new(), text: WindowText::default(), ended: false }
    }

    pub fn advance(&mut self) -> io::Result<Option<Window<'_>>> {
        if self.ended {
            return Ok(None);
        }
        self.source.by_ref().take(STEP).read_to_end(&mut self.raw)?;
        self.source.by_ref().take(STEP).read_until(b'\n', &mut self.raw)?;
        self.ended = self.source.fill_buf()?.is_empty();
        let whole = if self.ended { self.raw.len() } else { safe_cut(&self.raw) };

        let decoded = String::from_utf8_lossy(&self.raw[..whole]);
        let new = plain(decoded.trim_start_matches('\u{feff}').as_bytes());
        let window = self.text.slide(&new, self.ended);
        self.raw.drain(..whole);
        Ok(Some(window))
    }
}

/// Where to cut without splitting a character, an escape sequence or, if possible, a line.
fn safe_cut(raw: &[u8]) -> usize {
    if let Some(end) = memchr::memrchr2(b'\n', b'\r', raw).filter(|end| raw.len() - end < OVERLAP) {
        return end + 1;
    }
    let start = raw.len().saturating_sub(LONGEST_ESCAPE);
    let last_character = || raw[start..].iter().rposition(|byte| byte & 0xc0 != 0x80);
    memchr::memrchr(ESC, &raw[start..]).or_else(last_character).map_or(raw.len(), |at| start + at)
}

/// Drops colour, links and NUL. A move to the first column becomes a carriage return.
pub fn plain(text: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr2(ESC, 0, text).is_none() {
        return Cow::Borrowed(text);
    }
    let mut plain = Vec::with_capacity(text.len());
    let mut copied = 0;
    for escape in ESCAPES.find_iter(text) {
        plain.extend_from_slice(&text[copied..escape.start()]);
        if matches!(escape.as_bytes(), b"\x1b[G" | b"\x1b[0G" | b"\x1b[1G") {
            plain.push(b'\r');
        }
        copied = escape.end();
    }
    plain.extend_from_slice(&text[copied..]);
    Cow::Owned(plain)
}

pub fn lines_backward(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.rsplit(|&byte| byte == b'\n').map(last_drawn)
}

pub fn clipped(line: &[u8]) -> &[u8] {
    &line[..line.len().min(LINE_LIMIT)]
}

/// What a terminal would leave of a line that was drawn several times.
pub fn last_drawn(line: &[u8]) -> &[u8] {
    let end = line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1);
    &line[memchr::memrchr(b'\r', &line[..end]).map_or(0, |at| at + 1)..end]
}
