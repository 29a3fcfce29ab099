use std::fmt::Write;

use super::tree::{Key, Node, Table, Value};

pub fn parse(text: &str) -> Option<Table> {
    table(text.parse().ok()?)
}

fn table(parsed: toml::Table) -> Option<Table> {
    let node = |value| match value {
        toml::Value::Table(inner) => table(inner).map(Node::Table),
        value => {
            let meaning = serde_json::to_value(&value).ok()?;
            Some(Node::Value(Value { meaning, text: value.to_string() }))
        }
    };
    parsed.into_iter().map(|(name, value)| Some((Key::new(name), node(value)?))).collect()
}

/// `prefix` is the way to `table`, with a dot at its end.
pub fn write(table: &Table, prefix: &str) -> String {
    let (mut values, mut tables) = (String::new(), String::new());
    for (key, node) in table {
        let name = toml_writer::ToTomlKey::to_toml_key(&key.name);
        let _ = match node {
            Node::Value(value) => writeln!(values, "{name} = {}", value.text),
            Node::Table(inner) => {
                let keys = write(inner, &format!("{prefix}{name}."));
                write!(tables, "\n[{prefix}{name}]\n{keys}")
            }
        };
    }
    values + &tables
}
