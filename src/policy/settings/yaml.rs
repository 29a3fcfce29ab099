//! One YAML document with no alias, since aliases can expand without bound.

use std::fmt::Write;

use serde_json::{Value as Json, json};
use yaml_rust2::parser::Parser;
use yaml_rust2::{Event, Yaml, YamlLoader};

use super::tree::{DEEPEST, Key, Node, Table, Value};

pub fn parse(text: &str) -> Option<Table> {
    let (mut parser, mut depth) = (Parser::new_from_str(text), 0);
    loop {
        match parser.next_token().ok()?.0 {
            Event::MappingStart(..) | Event::SequenceStart(..) if depth == DEEPEST => return None,
            Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            Event::Alias(_) => return None,
            Event::StreamEnd => break,
            _ => {}
        }
    }
    match &YamlLoader::load_from_str(text).ok()?[..] {
        [] => Some(Table::new()),
        [document] => node(meaning(document)?).table().cloned(),
        _ => None,
    }
}

fn meaning(yaml: &Yaml) -> Option<Json> {
    Some(match yaml {
        Yaml::Hash(entries) => {
            let entry = |(key, value): (&Yaml, &Yaml)| {
                let name =
                    key.as_str().map(str::to_owned).or_else(|| Some(meaning(key)?.to_string()));
                name.zip(meaning(value))
            };
            Json::Object(entries.iter().map(entry).collect::<Option<_>>()?)
        }
        Yaml::Array(items) => items.iter().map(meaning).collect::<Option<_>>()?,
        Yaml::String(text) => json!(text),
        Yaml::Real(_) => json!(yaml.as_f64()),
        Yaml::Integer(number) => json!(number),
        Yaml::Boolean(flag) => json!(flag),
        Yaml::Null => Json::Null,
        Yaml::Alias(_) | Yaml::BadValue => return None,
    })
}

fn node(meaning: Json) -> Node {
    match meaning {
        Json::Object(fields) => Node::Table(
            fields.into_iter().map(|(name, value)| (Key::new(name), node(value))).collect(),
        ),
        // YAML reads JSON.
        meaning => Node::Value(Value { text: meaning.to_string(), meaning }),
    }
}

pub fn write(table: &Table, margin: &str) -> String {
    let mut text = String::new();
    for (key, node) in table {
        let name = json!(key.name);
        let _ = match node {
            Node::Value(value) => writeln!(text, "{margin}{name}: {}", value.text),
            Node::Table(inner) if inner.is_empty() => writeln!(text, "{margin}{name}: {{}}"),
            Node::Table(inner) => {
                write!(text, "{margin}{name}:\n{}", write(inner, &format!("{margin}  ")))
            }
        };
    }
    text
}
