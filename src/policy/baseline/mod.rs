//! Whether a list of known errors only shrank.
//!
//! Losing a line can widen such a list, as when an entry loses its path, or moves under the heading
//! above. So a line counts together with the less indented lines that it stands under, and an entry
//! of several lines counts as one.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A tool's version stamp, or else a word with the marks that paths and versions hold.
static WORDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?<stamp>[a-z-]*version="[^"]*")|[0-9A-Za-z_./\\-]+"#)
        .expect("the regex is valid")
});

/// Whether `new` is `old` with entries dropped or numbers lowered, and nothing else.
///
/// Order, comments, the depth of indentation and closing marks do not count.
pub fn only_shrinks(old: &[u8], new: &[u8]) -> bool {
    let mut places = Places::default();
    let (mut old, new) = (entries(old, &mut places), entries(new, &mut places));
    new.into_iter().all(|(place, new)| fit(old.remove(&place).unwrap_or_default(), new))
}

/// Numbers each text, under the number of the text that it stands under.
type Places = HashMap<(Option<usize>, String), usize>;

/// The numbers in one entry.
type Numbers = Vec<f64>;

struct Line {
    parent: Option<usize>,
    /// With a `0` for each number.
    text: String,
    numbers: Numbers,
    /// Whether the lines under it are parts of one entry.
    is_entry: bool,
}

/// For each place, the numbers of each entry that stands there.
fn entries(file: &[u8], places: &mut Places) -> HashMap<usize, Vec<Numbers>> {
    let mut entries: HashMap<_, Vec<_>> = HashMap::new();
    let mut place_of_line = HashMap::new();
    let mut lines = lines(&text(file)).into_iter().enumerate().peekable();
    while let Some((index, mut line)) = lines.next() {
        let is_entry = line.is_entry;
        while let Some((_, part)) =
            lines.next_if(|(_, next)| is_entry && next.parent >= Some(index))
        {
            line.text.extend(["\n", &part.text]);
            line.numbers.extend(part.numbers);
        }
        let (is_blank, unused) = (line.text.is_empty(), places.len());
        let parent = line.parent.map(|parent| place_of_line[&parent]);
        let place = *places.entry((parent, line.text)).or_insert(unused);
        place_of_line.insert(index, place);
        if !is_blank {
            entries.entry(place).or_default().push(line.numbers);
        }
    }
    entries
}

/// JSON gets a line for each value, however it was written.
fn text(file: &[u8]) -> String {
    let text = String::from_utf8_lossy(file);
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str::<serde_json::Value>(text) {
        Ok(json) => format!("{json:#}"),
        Err(_) => text.to_owned(),
    }
}

fn lines(text: &str) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    // The indentation and the index of each line that the next may stand under.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for written in text.split(['\n', '\r']) {
        let content = written.trim_start();
        // PHPStan's regexes begin with `#` too, but with no space after it.
        if matches!(content.split(' ').next(), Some("" | "#")) {
            continue;
        }
        let indent = written.len() - content.len();
        open.truncate(open.partition_point(|&(outer, _)| outer < indent));
        let line = Line::new(content, open.last().map(|&(_, index)| index));
        if let Some(parent) = line.parent.filter(|_| line.is_count()).map(|index| &mut lines[index])
        {
            // A count at the top of a JSON file is that of the whole file.
            parent.is_entry |= parent.parent.is_some() || !parent.text.is_empty();
        }
        open.push((indent, lines.len()));
        lines.push(line);
    }
    lines
}

impl Line {
    fn new(content: &str, parent: Option<usize>) -> Self {
        let content = content.trim_end().trim_end_matches("/>");
        let content = content.trim_end_matches([' ', ',', ';', '[', ']', '{', '}', '>']);
        let mut numbers = Vec::new();
        let text = WORDS.replace_all(content, |found: &Captures| {
            let word = &found[0];
            let is_number = word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
            match word.parse() {
                Ok(number) if is_number => {
                    numbers.push(number);
                    "0".to_owned()
                }
                _ if found.name("stamp").is_some() => "version".to_owned(),
                _ => word.to_owned(),
            }
        });
        let is_entry = text.split(' ').next() == Some("-");
        Self { parent, text: text.into_owned(), numbers, is_entry }
    }

    fn is_count(&self) -> bool {
        let words = self.text.split(|letter: char| !letter.is_alphanumeric());
        words.filter(|word| !word.is_empty()).eq(["count", "0"])
    }
}

/// Whether each of `new` has its own entry in `old` with no lower number.
fn fit(mut old: Vec<Numbers>, mut new: Vec<Numbers>) -> bool {
    for entries in [&mut old, &mut new] {
        entries.sort_by(|a, b| a.partial_cmp(b).expect("digits are never NaN"));
    }
    let mut old = old.iter();
    new.iter().all(|new| old.any(|old| new.iter().zip(old).all(|(new, old)| new <= old)))
}

#[cfg(test)]
mod tests;
