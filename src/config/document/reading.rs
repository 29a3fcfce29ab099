//! Walks parsed TOML and notes every mistake, where serde would stop at the first.

use std::fmt::Display;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::field::Table;
use super::tables::home_of;
use crate::config::problem::Finding;
use crate::config::source::{Origin, Source, Sourced};
use crate::config::suggest;

pub type Node<'a> = Spanned<DeValue<'a>>;
pub type Key<'a> = Spanned<DeString<'a>>;

/// What other tools call a key.
const SYNONYMS: [(&str, &str); 17] = [
    ("run", "command"),
    ("cmd", "command"),
    ("script", "command"),
    ("depends", "needs"),
    ("depends_on", "needs"),
    ("after", "needs"),
    ("cwd", "dir"),
    ("workdir", "dir"),
    ("environment", "env"),
    ("retry", "retries"),
    ("service", "container"),
    ("pattern", "regex"),
    ("exclude", "except"),
    ("include", "extends"),
    ("in", "within"),
    ("severity", "level"),
    ("project_name", "project"),
];

/// The reading of one source.
pub struct Reading<'a> {
    pub index: usize,
    pub source: &'a Source,
    pub mistakes: Vec<Finding>,
    /// The key whose value is being read.
    pub key: &'static str,
}

impl Reading<'_> {
    pub fn origin<T>(&self, spanned: &Spanned<T>) -> Origin {
        Origin::new(self.index, spanned.span())
    }

    pub fn sourced<T>(&self, node: &Node, value: T) -> Sourced<T> {
        Sourced { value, origin: self.origin(node) }
    }

    /// Notes a mistake, and returns `None` for the value.
    pub fn refuse<T, U>(
        &mut self,
        at: &Spanned<U>,
        message: impl Display,
        fix: impl Display,
    ) -> Option<T> {
        self.mistakes.push(Finding::new(self.origin(at), message, fix));
        None
    }

    pub fn wrong_type<T>(&mut self, node: &Node, wanted: &str, example: &str) -> Option<T> {
        let found = match node.get_ref() {
            DeValue::String(_) => "a string",
            DeValue::Integer(_) | DeValue::Float(_) => "a number",
            DeValue::Boolean(_) => "a boolean",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "an array",
            DeValue::Table(_) => "a table",
        };
        let message = format!("`{}` takes {wanted}, not {found}", self.key);
        self.refuse(node, message, format!("write it like {example}"))
    }

    /// A string that a process can be given: one with no NUL.
    pub fn string<'n>(&mut self, node: &'n Node, example: &str) -> Option<&'n str> {
        match node.get_ref().as_str() {
            None => self.wrong_type(node, "a string", example),
            Some(text) if text.contains('\0') => {
                self.refuse(node, format!("`{}` holds a NUL character", self.key), "remove it")
            }
            text => text,
        }
    }

    /// A string that is not blank.
    pub fn text<'n>(&mut self, node: &'n Node, example: &str) -> Option<&'n str> {
        let text = self.string(node, example)?;
        if text.trim().is_empty() {
            let message = format!("`{}` is empty", self.key);
            return self.refuse(node, message, format!("write it like {example}"));
        }
        Some(text)
    }

    pub fn table<'n, 'a>(&mut self, node: &'n Node<'a>) -> Option<&'n DeTable<'a>> {
        (node.get_ref().as_table()).or_else(|| self.wrong_type(node, "a table", "{ key = value }"))
    }

    /// A table that is one value: any mistake in it makes the whole `None`.
    pub fn flawless_table<T: Table>(&mut self, node: &Node, example: &str) -> Option<T> {
        if !node.get_ref().is_table() {
            return self.wrong_type(node, "a table", example);
        }
        let earlier_mistakes = self.mistakes.len();
        let table = T::read(node, self);
        (self.mistakes.len() == earlier_mistakes).then_some(table)
    }

    pub fn unknown_key(&mut self, key: &Key, known: &[&'static str]) {
        let name = key.get_ref();
        let fix = match (meant_key(name, known), home_of(name)) {
            (None, Some(home)) => format!("move it {home}"),
            (meant, _) => suggest::advise(meant.unwrap_or(name), known),
        };
        self.refuse::<(), _>(key, format!("unknown key `{name}`"), fix);
    }
}

/// The known key that `name` is, or most likely stands for.
pub fn meant_key(name: &str, known: &[&'static str]) -> Option<&'static str> {
    let synonym = SYNONYMS.iter().find(|(other, key)| *other == name && known.contains(key));
    synonym.map(|(_, key)| *key).or_else(|| suggest::closest(name, known.iter().copied()))
}
