//! Tables whose keys the user chooses: checks, ratchets and variables.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use toml::de::DeValue;

use super::field::{Field, Table, Visitor};
use super::reading::{Key, Node, Reading, meant_key};
use crate::config::limits;
use crate::config::source::{Origin, Sourced};
use crate::policy::RelPath;

/// A check or a ratchet.
#[derive(Debug, Clone)]
pub struct Entry<T> {
    pub name: String,
    /// The folder of the source that first declared it.
    pub folder: RelPath,
    /// Its name in that source.
    pub origin: Origin,
    /// Its name in the last source that changed it.
    pub amended_at: Option<Origin>,
    pub table: T,
    /// Keys that were written, if wrongly, and so must not be called missing as well.
    pub attempted: Vec<&'static str>,
}

#[derive(Debug, Clone, Default)]
pub struct Named<T>(pub Vec<Entry<T>>);

pub fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || "_-.:".contains(letter)
}

impl<T: Table> Field for Named<T> {
    fn read(node: &Node, reading: &mut Reading) -> Self {
        if node.get_ref().is_array() {
            let example = format!("[{}.NAME], once for each", reading.key);
            return reading.wrong_type(node, "named tables", &example).unwrap_or_default();
        }
        Self(pairs(node, reading).filter_map(|(key, node)| entry(key, node, reading)).collect())
    }

    /// Only appends: which entries are the same one depends on their folders.
    fn merge(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    fn visit(&self, path: &[&str], visitor: Visitor) {
        for entry in &self.0 {
            entry.table.visit(&[path, &[&entry.name]].concat(), visitor);
        }
    }

    fn schema() -> Json {
        let names = json!({ "pattern": "^[^-.:/ ][^/ ]*$", "maxLength": limits::NAME_LENGTH });
        json!({ "type": "object", "propertyNames": names, "additionalProperties": T::schema() })
    }
}

fn entry<T: Table>(key: &Key, node: &Node, reading: &mut Reading) -> Option<Entry<T>> {
    let name = key.get_ref().as_ref();
    if !name.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        || !name.chars().all(is_name_letter)
        || name.len() > limits::NAME_LENGTH
    {
        let fix = format!(
            "use at most {} letters, digits, `_`, `-`, `.` and `:`, starting with a letter or digit",
            limits::NAME_LENGTH
        );
        reading.refuse::<(), _>(key, format!("`{name}` cannot be a name"), fix);
    }
    let Some(keys) = node.get_ref().as_table() else {
        let fix = format!("put its keys under a line of its own: [{}.NAME]", reading.key);
        return reading.refuse(key, format!("`{}.{name}` must be a table", reading.key), fix);
    };
    let earlier_mistakes = reading.mistakes.len();
    let table = T::read(node, reading);
    let mut attempted = Vec::new();
    if reading.mistakes.len() > earlier_mistakes {
        attempted.extend(keys.keys().filter_map(|key| meant_key(key.get_ref(), T::KEYS)));
    }
    let (folder, origin) = (reading.source.folder.clone(), reading.origin(key));
    Some(Entry { name: name.to_owned(), folder, origin, amended_at: None, table, attempted })
}

fn pairs<'n, 'a>(
    node: &'n Node<'a>,
    reading: &mut Reading,
) -> impl Iterator<Item = (&'n Key<'a>, &'n Node<'a>)> + use<'n, 'a> {
    let table = reading.table(node);
    if let Some(key) = table.and_then(|table| table.keys().nth(limits::ENTRIES)) {
        let message = format!("`{}` has more than {} entries", reading.key, limits::ENTRIES);
        reading.refuse::<(), _>(key, message, "remove some");
    }
    table.into_iter().flatten().take(limits::ENTRIES)
}

/// Environment variables. They merge one by one.
#[derive(Debug, Clone, Default)]
pub struct Env(pub BTreeMap<String, Sourced<String>>);

impl Field for Env {
    fn read(node: &Node, reading: &mut Reading) -> Self {
        let pairs = pairs(node, reading);
        let variable = |(key, node): (&Key, &Node)| {
            let name = key.get_ref().as_ref();
            if name.is_empty() || name.starts_with('-') || name.contains(['=', '\0', '\n']) {
                let message = format!("`{name}` cannot name a variable");
                return reading.refuse(key, message, "write it like APP_ENV = \"test\"");
            }
            let value = match node.get_ref() {
                DeValue::Integer(number) => number.to_string(),
                DeValue::Boolean(flag) => flag.to_string(),
                _ => reading.string(node, "APP_ENV = \"test\"")?.to_owned(),
            };
            Some((name.to_owned(), reading.sourced(node, value)))
        };
        Self(pairs.filter_map(variable).collect())
    }

    fn merge(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    fn visit(&self, path: &[&str], visitor: Visitor) {
        for (name, variable) in &self.0 {
            visitor(&[path, &[name]].concat(), json!(variable.value), variable.origin);
        }
    }

    fn schema() -> Json {
        let value = json!({ "type": ["string", "integer", "boolean"] });
        json!({ "type": "object", "additionalProperties": value })
    }
}
