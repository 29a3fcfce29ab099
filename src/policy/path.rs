use std::borrow::{Borrow, Cow};
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// Bytes that are not UTF-8 are kept in this private-use block, so that any file name survives.
const RAW_BYTES: u32 = 0x0010_FF00;

/// A `/`-separated path from the project's root, which itself is the empty path.
///
/// It holds no `.`, and `..` only at its start, as for a preset outside the project.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RelPath(String);

impl RelPath {
    pub fn root() -> Self {
        Self::default()
    }

    /// Resolves `.`, `..` and extra slashes by text alone.
    pub fn new(text: &str) -> Self {
        Self::root().join(text)
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::root().join_bytes(bytes)
    }

    /// `path` as seen from `root`, if it lies inside.
    pub fn within(root: &Path, path: &Path) -> Option<Self> {
        let inner = path.strip_prefix(root).ok()?;
        Some(Self::from_bytes(inner.as_os_str().as_encoded_bytes())).filter(|p| !p.is_outside())
    }

    #[must_use]
    pub fn join(&self, text: &str) -> Self {
        // To macOS, both spellings of an accent name one file. Git, too, takes the composed one there.
        let text = if cfg!(target_vendor = "apple") { composed(text) } else { text.into() };
        let mut joined = String::with_capacity(self.0.len() + text.len() + 1);
        joined.push_str(&self.0);
        for part in text.split('/') {
            match part {
                "" | "." => {}
                ".." if !matches!(joined.rsplit('/').next(), Some("" | "..")) => {
                    joined.truncate(joined.rfind('/').unwrap_or(0));
                }
                _ => {
                    if !joined.is_empty() {
                        joined.push('/');
                    }
                    joined.push_str(part);
                }
            }
        }
        Self(joined)
    }

    #[must_use]
    pub fn join_bytes(&self, bytes: &[u8]) -> Self {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            let raw = chunk.invalid().iter();
            text.extend(raw.filter_map(|&byte| char::from_u32(RAW_BYTES + u32::from(byte))));
        }
        self.join(&text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The path as the file system spells it.
    pub fn to_bytes(&self) -> Cow<'_, [u8]> {
        if self.0.is_ascii() {
            return Cow::Borrowed(self.0.as_bytes());
        }
        let mut bytes = Vec::with_capacity(self.0.len());
        for letter in self.0.chars() {
            match u8::try_from(u32::from(letter).wrapping_sub(RAW_BYTES)) {
                Ok(raw) => bytes.push(raw),
                Err(_) => bytes.extend(letter.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        Cow::Owned(bytes)
    }

    /// Where this path lies on disk.
    pub fn under(&self, root: &Path) -> PathBuf {
        use std::os::unix::ffi::OsStrExt;
        if self.is_root() {
            return root.to_owned();
        }
        root.join(std::ffi::OsStr::from_bytes(&self.to_bytes()))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_outside(&self) -> bool {
        self.0 == ".." || self.0.starts_with("../")
    }

    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// The folder that holds this path; the root has none.
    pub fn parent(&self) -> Option<Self> {
        let end = self.0.rfind('/').unwrap_or(0);
        (!self.is_root()).then(|| Self(self.0[..end].to_owned()))
    }

    /// This path, then each folder above it up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    /// Whether this is `folder` or lies below it.
    pub fn starts_with(&self, folder: &Self) -> bool {
        is_at_or_below(&self.0, &folder.0)
    }
}

/// `text` with each accent joined to its letter (NFC). Names that macOS made may have them apart.
pub(super) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { Cow::Owned(text.nfc().collect()) }
}

pub(super) fn is_at_or_below(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// Escapes control characters, so that a file's name cannot forge a line of output.
impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_root() {
            return f.write_char('.');
        }
        self.0.chars().try_for_each(|letter| match letter {
            _ if letter.is_control() => write!(f, "{}", letter.escape_default()),
            _ if u32::from(letter) >= RAW_BYTES => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(letter),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_and_slashes_are_resolved() {
        assert_eq!(RelPath::new("./a//b/../c/").as_str(), "a/c");
        assert_eq!(RelPath::new("a/../../../b").as_str(), "../../b");
        assert!(RelPath::new("a/..").is_root());
    }

    #[test]
    fn a_name_that_is_not_utf8_keeps_its_bytes() {
        let bytes = b"caf\xe9/\xc3\xa9t\xff";
        assert_eq!(&*RelPath::from_bytes(bytes).to_bytes(), bytes);
    }

    #[test]
    fn a_name_cannot_break_a_line() {
        assert_eq!(RelPath::new("a\nOK verify").to_string(), "a\\nOK verify");
    }
}
