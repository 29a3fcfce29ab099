//! How a check runs only some of its files.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{PatternSet, RelPath};

/// Linux refuses one argument of 128 KiB, and a container's wrapper adds to the command.
const LONGEST_COMMAND: usize = 64 << 10;

#[derive(Debug, Clone)]
pub struct Select {
    /// The files that `command` can run on their own.
    pub files: PatternSet,
    /// A shell line with placeholders.
    pub command: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum SelectError {
    #[error("the command has no placeholder for the files")]
    NoPlaceholder,
    #[error("a placeholder stands inside quotes")]
    Quoted,
    #[error("one word holds two placeholders")]
    TwoInAWord,
}

impl Select {
    pub fn validate(command: &str) -> Result<(), SelectError> {
        placeholders(command).map(drop)
    }

    /// The shell line that runs just `files` from `dir`, if there is one.
    pub(super) fn command_for(&self, files: &[RelPath], dir: &RelPath) -> Option<String> {
        let as_argument = |file: &RelPath| {
            let is_text = file.to_string() == file.as_str();
            let inner = file.as_str().strip_prefix(dir.as_str()).map(RelPath::new);
            inner.filter(|_| is_text && file.starts_with(dir) && self.files.covers(file))
        };
        let files: Vec<_> = files.iter().map(as_argument).collect::<Option<_>>()?;
        let (mut line, mut done) = (String::new(), 0);
        for placeholder in placeholders(&self.command).ok()? {
            let Placeholder { word, braces, .. } = &placeholder;
            let before = &self.command[word.start..braces.start];
            let after = &self.command[braces.end..word.end];
            let fill =
                |value: &String| Some([before, &shlex::try_quote(value).ok()?, after].concat());
            let words: Vec<_> =
                placeholder.values(&files)?.iter().map(fill).collect::<Option<_>>()?;
            line += &self.command[done..word.start];
            line += &words.join(" ");
            done = word.end;
        }
        line += &self.command[done..];
        (!files.is_empty() && line.len() <= LONGEST_COMMAND).then_some(line)
    }
}

struct Placeholder<'a> {
    /// The shell word that holds it, which is repeated for each value.
    word: Range<usize>,
    braces: Range<usize>,
    part: Part,
    /// Joins the values into one.
    separator: Option<&'a str>,
}

/// What a placeholder takes from each path.
#[derive(Clone, Copy)]
enum Part {
    Files,
    Dirs,
    Names,
}

impl<'a> Placeholder<'a> {
    /// The placeholder that opens at `start`, in a word whose end is not yet known.
    fn at(command: &'a str, start: usize, word_start: usize) -> Option<Self> {
        let (inner, _) = command[start..].strip_prefix('{')?.split_once('}')?;
        let (name, separator) = inner.split_once(':').map_or((inner, None), |(a, b)| (a, Some(b)));
        let part = match name {
            _ if command[..start].ends_with('$') => return None,
            "files" => Part::Files,
            "dirs" => Part::Dirs,
            "names" => Part::Names,
            _ => return None,
        };
        let braces = start..start + inner.len() + 2;
        Some(Self { word: word_start..command.len(), braces, part, separator })
    }

    fn values(&self, files: &[RelPath]) -> Option<Vec<String>> {
        let values: BTreeSet<_> =
            files.iter().map(|file| self.part.of(file)).collect::<Option<_>>()?;
        let values = Vec::from_iter(values);
        Some(match self.separator {
            Some(separator) => vec![values.join(separator)],
            None => values,
        })
    }
}

impl Part {
    fn of(self, file: &RelPath) -> Option<String> {
        let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
        match self {
            Self::Files if file.as_str().starts_with(is_letter) => Some(file.as_str().to_owned()),
            // A runner reads a leading `-` as an option, and `@` as a file of options.
            Self::Files => Some(format!("./{}", file.as_str())),
            Self::Dirs => file.parent().map(|dir| match dir.as_str() {
                "" => ".".to_owned(),
                dir => format!("./{dir}"),
            }),
            // Names go into regexes and lists, which have no common way to escape.
            Self::Names => {
                let stem = file.name().rsplit_once('.').map_or(file.name(), |(stem, _)| stem);
                let is_plain =
                    stem.chars().all(|letter| is_letter(letter) || "-.".contains(letter));
                (is_plain && stem.starts_with(is_letter)).then(|| stem.to_owned())
            }
        }
    }
}

fn placeholders(command: &str) -> Result<Vec<Placeholder<'_>>, SelectError> {
    let mut found: Vec<Placeholder> = Vec::new();
    let (mut word_start, mut skip_to, mut quote) = (0, 0, None);
    for (at, letter) in command.char_indices() {
        if at < skip_to {
            continue;
        }
        let in_this_word = found.last_mut().filter(|last| last.word.start == word_start);
        if let Some(placeholder) = Placeholder::at(command, at, word_start) {
            if quote.is_some() {
                return Err(SelectError::Quoted);
            } else if in_this_word.is_some() {
                return Err(SelectError::TwoInAWord);
            }
            skip_to = placeholder.braces.end;
            found.push(placeholder);
            continue;
        }
        match (quote, letter) {
            (None | Some('"' | '`'), '\\') => skip_to = at + 2,
            (Some(open), _) if open == letter => quote = None,
            (None, '\'' | '"' | '`') => quote = Some(letter),
            (None, ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')') => {
                if let Some(placeholder) = in_this_word {
                    placeholder.word.end = at;
                }
                word_start = at + 1;
            }
            _ => {}
        }
    }
    if found.is_empty() { Err(SelectError::NoPlaceholder) } else { Ok(found) }
}
