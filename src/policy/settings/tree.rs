//! The keys of a settings file, in one shape for all formats.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use crate::policy::wildcard;

/// No settings nest deeper, and the parsers that set no limit of their own refuse it.
pub const DEEPEST: usize = 128;

/// Keeps its order, and ignores it when compared.
pub type Table = IndexMap<Key, Node>;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Key {
    pub name: String,
    /// What tells it from siblings of that name, and follows the name in a dotted key.
    pub id: Option<String>,
    /// How many earlier siblings have the same name and id.
    pub repeat: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    Table(Table),
    /// Anything else, a list too.
    Value(Value),
}

#[derive(Debug, Clone)]
pub struct Value {
    pub meaning: serde_json::Value,
    /// What its format's `write` needs.
    pub text: String,
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.meaning == other.meaning
    }
}

impl Key {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    fn below(&self, parent: &str) -> String {
        let parts = [parent, &self.name, self.id.as_deref().unwrap_or_default()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
    }
}

impl Node {
    pub fn table(&self) -> Option<&Table> {
        match self {
            Self::Table(table) => Some(table),
            Self::Value(_) => None,
        }
    }

    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Table(_) => None,
            Self::Value(value) => Some(value),
        }
    }
}

/// A table of a format in which a name may come more than once.
pub fn with_repeats(entries: impl IntoIterator<Item = (Key, Node)>) -> Table {
    let mut seen = HashMap::new();
    let number = |(key, node): (Key, Node)| {
        let repeat = *seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(0);
        (Key { repeat, ..key }, node)
    };
    entries.into_iter().map(number).collect()
}

/// One key in two files.
#[derive(Clone, Copy)]
struct Pair<'a>(Option<&'a Node>, Option<&'a Node>);

impl<'a> Pair<'a> {
    fn has_value(self) -> bool {
        [self.0, self.1].into_iter().flatten().any(|node| node.value().is_some())
    }

    fn tables(self) -> [Option<&'a Table>; 2] {
        [self.0.and_then(Node::table), self.1.and_then(Node::table)]
    }
}

/// The keys of either table, those of the first in front.
fn pairs(tables: [Option<&Table>; 2]) -> impl Iterator<Item = (&Key, Pair<'_>)> {
    let keys: IndexSet<_> = tables.into_iter().flatten().flat_map(Table::keys).collect();
    keys.into_iter().map(move |key| {
        let [first, second] = tables.map(|table| table?.get(key));
        (key, Pair(first, second))
    })
}

/// The guarded keys, in lower case: Python's INI files and `MSBuild` ignore case.
pub struct Guarded(Vec<String>);

impl Guarded {
    pub fn new<'a>(keys: impl Iterator<Item = &'a str>) -> Self {
        Self(keys.map(|key| key.to_lowercase() + ".*").collect())
    }

    /// A key that leads into a list guards the whole list.
    fn covers(&self, name: &str, pair: Pair) -> bool {
        let name = name.to_lowercase() + ".";
        let leads_into = |key: &str| pair.has_value() && key.starts_with(&name);
        self.0.iter().any(|key| wildcard::matches(key, &name) || leads_into(key))
    }

    pub fn differences(&self, old: &Table, new: &Table) -> Vec<String> {
        let names: IndexSet<_> =
            self.differences_below("", [Some(old), Some(new)]).into_iter().collect();
        names.into_iter().collect()
    }

    fn differences_below(&self, parent: &str, tables: [Option<&Table>; 2]) -> Vec<String> {
        let mut names = Vec::new();
        for (key, pair) in pairs(tables).filter(|(_, pair)| pair.0 != pair.1) {
            let name = key.below(parent);
            let deeper = self.differences_below(&name, pair.tables());
            if deeper.is_empty() && self.covers(&name, pair) {
                names.push(name);
            }
            names.extend(deeper);
        }
        names
    }

    /// `base`, with what is guarded taken from `donor`.
    pub fn mix(&self, base: &Table, donor: &Table) -> Table {
        self.mix_below("", [Some(base), Some(donor)])
    }

    fn mix_below(&self, parent: &str, tables: [Option<&Table>; 2]) -> Table {
        let mix = |(key, pair): (&Key, Pair)| {
            Some((key.clone(), self.mix_node(&key.below(parent), pair)?))
        };
        pairs(tables).filter_map(mix).collect()
    }

    fn mix_node(&self, name: &str, pair: Pair) -> Option<Node> {
        let Pair(base, donor) = pair;
        if self.covers(name, pair) {
            return donor.cloned();
        }
        let table = self.mix_below(name, pair.tables());
        let was_emptied = base.and_then(Node::table).is_some_and(|base| !base.is_empty());
        match (table.is_empty(), was_emptied) {
            (false, _) => Some(Node::Table(table)),
            (true, true) => donor.map(|_| Node::Table(table)),
            (true, false) => base.cloned(),
        }
    }
}
