//! JSON with comments and trailing commas, as in `tsconfig.json`.

use jsonc_parser::ast::{Object, ObjectProp, Value as Parsed};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::tree::{Key, Node, Table, Value};

pub fn parse(text: &str) -> Option<Table> {
    let syntax = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    match jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &syntax).ok()?.value {
        Some(Parsed::Object(object)) => Some(table(object, text)),
        Some(_) => None,
        None => Some(Table::new()),
    }
}

/// Of two fields of one name, the last counts, as in Node and PHP.
fn table(object: Object, source: &str) -> Table {
    let entry = |field: ObjectProp| {
        let node = match field.value {
            Parsed::Object(inner) => Node::Table(table(inner, source)),
            value => {
                let text = source[value.start()..value.end()].to_owned();
                Node::Value(Value { meaning: value.into(), text })
            }
        };
        (Key::new(field.name.into_string()), node)
    };
    object.properties.into_iter().map(entry).collect()
}

/// Indents as `model` does, since a formatter may be among the checks.
pub fn write(table: &Table, model: &str) -> String {
    let indent = model.lines().find_map(|line| {
        line.split_once('"').map(|(start, _)| start).filter(|start| start.trim().is_empty())
    });
    object(table, "", indent.unwrap_or("  ")) + "\n"
}

fn object(table: &Table, margin: &str, indent: &str) -> String {
    if table.is_empty() {
        return "{}".to_owned();
    }
    let inner_margin = [margin, indent].concat();
    let field = |(key, node): (&Key, &Node)| {
        let text = match node {
            Node::Table(inner) => object(inner, &inner_margin, indent),
            Node::Value(value) => value.text.clone(),
        };
        format!("{inner_margin}{}: {text}", serde_json::json!(key.name))
    };
    format!("{{\n{}\n{margin}}}", table.iter().map(field).collect::<Vec<_>>().join(",\n"))
}
