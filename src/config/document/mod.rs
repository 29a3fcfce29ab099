//! One policy file as written: every key, each value with its origin.

mod container;
mod field;
mod matching;
mod named;
mod preset;
mod reading;
mod select;
mod setting;
mod tables;
mod value;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub use container::{Place, ServiceTable};
pub use field::{Field, One, Table};
pub use named::{Entry, Named, is_name_letter};
pub use preset::Preset;
pub use setting::SettingsFile;
pub use tables::{AgentTable, CheckTable, DefaultsTable, Document, ProtectTable, RatchetTable};
pub use value::{List, Run};

use super::limits;
use super::problem::Finding;
use super::source::{Origin, Source};
use reading::Reading;

/// Text copied from a web page holds these, and they look like spaces.
pub const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

pub struct Parsed {
    pub document: Document,
    pub mistakes: Vec<Finding>,
    /// Whether a syntax error may have swallowed keys.
    pub garbled: bool,
}

pub fn parse(index: usize, source: &Source) -> Parsed {
    let (table, errors) = DeTable::parse_recoverable(&source.text);
    let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
    let mut reading = Reading { index, source, mistakes: Vec::new(), key: "" };
    let document = Document::read(&root, &mut reading);
    let mut mistakes = reading.mistakes;
    if !errors.is_empty() {
        // What the parser makes of the rest of a broken line is noise.
        let mut syntax: Vec<_> = (errors.iter().take(limits::PROBLEMS_SHOWN))
            .map(|error| syntax_mistake(index, &source.text, error))
            .collect();
        let line = |mistake: &Finding| source.line(mistake.origin.start);
        syntax.sort_by_key(|mistake| mistake.origin.start);
        syntax.dedup_by_key(|mistake| line(mistake));
        let broken: Vec<_> = syntax.iter().map(line).collect();
        mistakes.truncate(limits::ENTRIES);
        mistakes.retain(|mistake| !broken.contains(&line(mistake)));
        mistakes.extend(syntax);
    }
    Parsed { document, mistakes, garbled: !errors.is_empty() }
}

fn syntax_mistake(source: usize, text: &str, error: &toml::de::Error) -> Finding {
    let origin = Origin::new(source, error.span().unwrap_or_default());
    let (before, after) = text.split_at_checked(origin.start).unwrap_or_default();
    let line = [before.rsplit('\n').next(), after.split('\n').next()];
    let line_has = |letters: &[char]| line.iter().flatten().any(|part| part.contains(letters));
    let message = error.message();
    let fix = match message {
        _ if line_has(&['\r']) => "end the lines with LF or CRLF, not CR alone",
        _ if line_has(&NO_BREAK_SPACES) => "retype the no-break space on this line as a plain one",
        _ if line_has(&['“', '”', '‘', '’']) => "retype the curly quotes as straight ones",
        _ if message.contains("escape") => "put a regex in 'single quotes', where `\\` is plain",
        _ if message.contains("duplicate") => "keep one of the two",
        _ if message.contains("recurs") => "no policy nests this deep",
        _ => "write each line as [table] or key = value, with strings in quotes",
    };
    Finding::new(origin, format!("invalid TOML: {message}"), fix)
}
