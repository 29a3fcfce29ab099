use std::fmt;
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};

use super::RelPath;
use super::path::{composed, is_at_or_below};

const WILDCARDS: [char; 4] = ['*', '?', '[', '\\'];

/// A glob anchored at the project's root. What it matches, it covers with all that lies below.
///
/// The matcher and the agent's deny rules both read [`Pattern::globs`], so they cannot disagree.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    text: String,
    globs: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    #[error("the glob is empty")]
    Empty,
    #[error("a glob cannot be negated with `!`")]
    Negated,
    #[error("a glob cannot leave the project with `..`")]
    Outside,
    #[error("a glob cannot hold a line break or another control character")]
    Control,
    #[error("the braces do not pair up")]
    Braces,
    #[error("the braces expand to more than {} globs", Pattern::MAX_GLOBS)]
    TooMany,
    #[error("the glob is longer than {} bytes", Pattern::MAX_LENGTH)]
    TooLong,
    #[error("{0}")]
    Syntax(String),
}

impl Pattern {
    pub const MAX_GLOBS: usize = 256;
    pub const MAX_LENGTH: usize = 1024;

    pub fn new(text: &str) -> Result<Self, PatternError> {
        if text.trim().is_empty() {
            return Err(PatternError::Empty);
        } else if text.starts_with('!') {
            return Err(PatternError::Negated);
        } else if text.contains(char::is_control) {
            return Err(PatternError::Control);
        } else if text.len() > Self::MAX_LENGTH {
            return Err(PatternError::TooLong);
        }
        let mut globs = Vec::new();
        expand_braces(text, &mut globs)?;
        let globs = globs.iter().map(|glob| anchor(glob)).collect::<Result<_, _>>()?;
        let text = text.trim_start_matches("./").trim_start_matches('/');
        Ok(Self { text: if text.is_empty() { "**" } else { text }.to_owned(), globs })
    }

    /// Matches this one path, whatever characters it holds.
    pub fn literal(path: &RelPath) -> Self {
        let text = escape(path.as_str());
        Self { globs: vec![text.clone()], text }
    }

    /// The same pattern, moved into `folder`.
    #[must_use]
    pub fn under(&self, folder: &RelPath) -> Self {
        if folder.is_root() {
            return self.clone();
        }
        let folder = escape(folder.as_str());
        let globs = self.globs.iter().map(|glob| format!("{folder}/{glob}")).collect();
        Self { text: format!("{folder}/{}", self.text), globs }
    }

    /// The pattern as people read it.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Brace-free globs in the syntax of gitignore, with no slash at either end.
    pub fn globs(&self) -> &[String] {
        &self.globs
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if "*?[]{}\\".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

fn expand_braces(text: &str, globs: &mut Vec<String>) -> Result<(), PatternError> {
    let (mut depth, mut in_class) = (0_usize, false);
    let mut cuts = Vec::new();
    let mut letters = text.char_indices();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '[' | ']' => in_class = letter == '[',
            _ if in_class => {}
            '{' => {
                cuts.extend((depth == 0).then_some(at));
                depth += 1;
            }
            ',' if depth == 1 => cuts.push(at),
            '}' if depth == 1 => {
                cuts.push(at);
                let (head, tail) = (&text[..cuts[0]], &text[at + 1..]);
                return cuts.windows(2).try_for_each(|cut| {
                    expand_braces(&[head, &text[cut[0] + 1..cut[1]], tail].concat(), globs)
                });
            }
            '}' => depth = depth.checked_sub(1).ok_or(PatternError::Braces)?,
            _ => {}
        }
    }
    if depth > 0 {
        return Err(PatternError::Braces);
    } else if globs.len() == Pattern::MAX_GLOBS {
        return Err(PatternError::TooMany);
    }
    globs.push(text.to_owned());
    Ok(())
}

fn anchor(glob: &str) -> Result<String, PatternError> {
    let mut parts: Vec<_> = glob.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.contains(&"..") {
        return Err(PatternError::Outside);
    }
    parts.dedup_by(|next, last| *next == "**" && *last == "**");
    let glob = if parts.is_empty() { "**".to_owned() } else { parts.join("/") };
    if glob.contains(['[', '\\']) {
        parts.iter().try_for_each(|part| compile(part).map(drop))?;
    }
    Ok(glob)
}

fn compile(glob: &str) -> Result<Glob, PatternError> {
    let built = GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).build();
    built.map_err(|error| PatternError::Syntax(error.kind().to_string()))
}

/// Several patterns, matched as one.
#[derive(Debug, Clone, Default)]
pub struct PatternSet {
    patterns: Vec<Pattern>,
    matchers: Vec<Matcher>,
}

impl PatternSet {
    pub fn new(patterns: Vec<Pattern>) -> Self {
        let matchers = patterns.iter().flat_map(Pattern::globs).map(|g| Matcher::new(g)).collect();
        Self { patterns, matchers }
    }

    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Whether a pattern matches `path` or a folder above it.
    pub fn covers(&self, path: &RelPath) -> bool {
        let path = composed(path.as_str());
        self.matchers.iter().any(|matcher| matcher.covers(&path))
    }

    /// Whether every path inside `folder` is covered.
    pub fn covers_all_in(&self, folder: &RelPath) -> bool {
        // No pattern can hold these names, so only one that takes any name matches both.
        ["\u{1}", "\u{1}\u{1}"].iter().all(|name| self.covers(&folder.join(name)))
    }

    /// Whether some path inside `folder` could be covered by a pattern that spells out the way to
    /// `named`, with no wildcard. Every pattern spells out the root.
    pub fn may_reach_into(&self, folder: &RelPath, named: &RelPath) -> bool {
        let (folder, named) = (composed(folder.as_str()), composed(named.as_str()));
        self.matchers
            .iter()
            .any(|matcher| is_at_or_below(&matcher.base, &named) && matcher.may_reach_into(&folder))
    }
}

impl FromIterator<Pattern> for PatternSet {
    fn from_iter<I: IntoIterator<Item = Pattern>>(patterns: I) -> Self {
        Self::new(patterns.into_iter().collect())
    }
}

/// One glob. Compiling costs more than a hook's whole work, so plain text rules out what it can.
#[derive(Debug, Clone)]
struct Matcher {
    glob: String,
    /// The leading folders that hold no wildcard.
    base: String,
    /// The longest run of plain text after them, which any match must hold.
    needle: String,
    compiled: OnceLock<GlobSet>,
}

impl Matcher {
    fn new(glob: &str) -> Self {
        let glob = &*composed(glob);
        let plain = glob.find(WILDCARDS).map(|at| glob[..at].rfind('/').unwrap_or(0));
        let (base, rest) = glob.split_at(plain.unwrap_or(glob.len()));
        let simple = rest.split(['[', '\\']).next().unwrap_or_default();
        let needle = simple.split(['*', '?', '/']).max_by_key(|run| run.len()).unwrap_or_default();
        Self {
            glob: glob.to_owned(),
            base: base.to_owned(),
            needle: needle.to_owned(),
            compiled: OnceLock::new(),
        }
    }

    fn covers(&self, path: &str) -> bool {
        if !is_at_or_below(path, &self.base) {
            return false;
        }
        match &self.glob[self.base.len()..] {
            "" => true,
            "**" | "/**" => path.len() > self.base.len(),
            _ if !path[self.base.len()..].contains(&self.needle) => false,
            _ => {
                let set = self.compiled.get_or_init(|| {
                    let glob = compile(&self.glob).expect("`Pattern::new` checked the syntax");
                    GlobSet::new([glob]).expect("a glob within the length limit compiles")
                });
                let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
                ends.filter(|&end| end > self.base.len()).any(|end| set.is_match(&path[..end]))
            }
        }
    }

    fn may_reach_into(&self, folder: &str) -> bool {
        if is_at_or_below(&self.base, folder) {
            return true;
        }
        let depth = |path: &str| path.split('/').count();
        let goes_deeper = self.glob.contains("**") || depth(&self.glob) > depth(folder);
        is_at_or_below(folder, &self.base) && (goes_deeper || self.covers(folder))
    }
}

#[cfg(test)]
mod tests;
