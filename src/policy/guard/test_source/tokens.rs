//! Cuts source text into words, strings and marks. Comments go, unless a runner reads them.

const PAIRS: [&str; 8] = ["==", "!=", "<=", ">=", "=>", "->", "::", ":="];
/// What PHP's runners read in a doc comment.
const ANNOTATIONS: &str = "@test @testWith @dataProvider @depends @requires @group @before \
    @expectedException @doesNotPerformAssertions";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Blocks go by indentation, and `//` divides.
    Python,
    Braces,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A string, without its quotes.
    Text,
    Mark,
    /// A comment that tells Go when to build the file.
    BuildTag,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub row: usize,
    /// The indentation of its row.
    pub indent: usize,
}

impl Syntax {
    pub fn of(text: &str) -> Self {
        let count = |is_it: fn(&str) -> bool| text.lines().filter(|row| is_it(row.trim())).count();
        let functions = count(|row| row.trim_start_matches("async ").starts_with("def "));
        if functions > count(|row| row.ends_with(';')) { Self::Python } else { Self::Braces }
    }
}

impl<'a> Token<'a> {
    /// How it is spelled, unless it is a string.
    pub fn code(&self) -> &'a str {
        if self.kind == Kind::Text { "\"" } else { self.text }
    }

    /// Whether it is among the space-separated `spellings`.
    pub fn is_any(&self, spellings: &str) -> bool {
        is_listed(self.code(), spellings)
    }

    /// What it says, whichever quotes and line ends it is written with.
    pub fn letters(&self) -> impl Iterator<Item = char> {
        self.text.char_indices().filter_map(|(at, letter)| {
            let escapes_quote = letter == '\\' && self.text[at + 1..].starts_with(['"', '\'']);
            (letter != '\r' && !escapes_quote).then_some(letter)
        })
    }
}

impl PartialEq for Token<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.letters().eq(other.letters())
    }
}

pub fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn tokens(text: &str, syntax: Syntax) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut row, mut indent) = (0, 0);
    let mut rest = text.trim_start_matches('\u{feff}');
    let mut behind = '\n';
    while !rest.is_empty() {
        let blanks = rest.len() - rest.trim_start().len();
        let mut push = |kind, text, row| tokens.push(Token { kind, text, row, indent });
        let length = if blanks > 0 {
            if let Some(end) = rest[..blanks].rfind('\n') {
                (row, indent) = (row + 1, blanks - end - 1);
            }
            blanks
        } else if let Some(comment) = comment(rest, behind, syntax) {
            if comment.starts_with("//go:build") || comment.starts_with("// +build") {
                push(Kind::BuildTag, comment.trim_end(), row);
            }
            for annotation in annotations(comment) {
                push(Kind::Mark, "@", row);
                annotation.split_whitespace().for_each(|word| push(Kind::Word, word, row));
                row += 1;
            }
            comment.len()
        } else if let Some((content, length)) = string(rest, behind, syntax) {
            push(Kind::Text, content, row);
            length
        } else {
            let (kind, length) = word_or_mark(rest);
            push(kind, &rest[..length], row);
            length
        };
        behind = rest[..length].chars().next_back().unwrap_or(behind);
        rest = &rest[length..];
    }
    tokens
}

fn word_or_mark(rest: &str) -> (Kind, usize) {
    let is_apart = |letter: char| !letter.is_alphanumeric() && letter != '_';
    match rest.find(is_apart).unwrap_or(rest.len()) {
        0 if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (Kind::Mark, 2),
        0 => (Kind::Mark, rest.chars().next().map_or(1, char::len_utf8)),
        length => (Kind::Word, length),
    }
}

fn comment(rest: &str, behind: char, syntax: Syntax) -> Option<&str> {
    let is_apart = behind.is_whitespace() || "(){},;".contains(behind);
    let takes_the_row = match syntax {
        Syntax::Python => rest.starts_with('#'),
        Syntax::Braces if !is_apart => false,
        Syntax::Braces if rest.starts_with("/*") => return Some(&rest[..rest.find("*/")? + 2]),
        Syntax::Braces => ["//", "# ", "#\n", "#\r"].iter().any(|mark| rest.starts_with(mark)),
    };
    takes_the_row.then(|| rest.split('\n').next())?
}

fn annotations(comment: &str) -> impl Iterator<Item = &str> {
    let rows = comment.strip_prefix("/**").unwrap_or_default().trim_end_matches("*/").lines();
    rows.filter_map(|row| {
        let row = row.trim_start_matches([' ', '\t', '*']);
        is_listed(row.split_whitespace().next()?, ANNOTATIONS).then(|| &row[1..])
    })
}

/// The content and the whole length of the string or regex literal that `rest` starts with.
fn string(rest: &str, behind: char, syntax: Syntax) -> Option<(&str, usize)> {
    let has_braces = syntax == Syntax::Braces;
    let raw = |start: usize, closer: &str| {
        let end = start + rest[start..].find(closer)?;
        Some((&rest[start..end], end + closer.len()))
    };
    let (quote, may_span_rows) = match rest.as_bytes() {
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => (&rest[..3], true),
        [b'"', ..] => ("\"", has_braces),
        [b'`', ..] => ("`", true),
        // After these, it starts a lifetime.
        [b'\'', ..] if !(has_braces && "&<".contains(behind)) => ("'", false),
        [b'/', next, ..] if has_braces && "( ".contains(behind) && !b" =>".contains(next) => {
            ("/", false)
        }
        [b'r', b'#' | b'"', ..] if has_braces => {
            let opened = rest[1..].trim_start_matches('#').strip_prefix('"')?;
            let start = rest.len() - opened.len();
            return raw(start, &format!("\"{}", &rest[1..start - 1]));
        }
        [b'<', b'<', b'<', ..] if has_braces => {
            let start = rest.find('\n')?;
            let label = rest[3..start].trim().trim_matches(['"', '\'']);
            return raw(start, label).filter(|_| !label.is_empty());
        }
        _ => return None,
    };
    let inside = &rest[quote.len()..];
    let mut letters = inside.char_indices();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '\n' if !may_span_rows => break,
            _ if inside[at..].starts_with(quote) => {
                return Some((&inside[..at], at + 2 * quote.len()));
            }
            _ => {}
        }
    }
    None
}
