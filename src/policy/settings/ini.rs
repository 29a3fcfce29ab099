//! INI as Python's `configparser` reads it. Lines above any section are properties, as in `.npmrc`.

use super::tree::{self, Key, Node, Table, Value};

/// A key's line, and the lines that continue its value.
type Entry<'a> = Vec<&'a str>;

pub fn parse(text: &str) -> Table {
    let mut properties: Vec<Entry> = Vec::new();
    let mut sections: Vec<(&str, Vec<Entry>)> = Vec::new();
    let is_comment = |line: &str| line.trim_start().starts_with(['#', ';']);
    for line in text.split(['\n', '\r']).filter(|line| !line.trim().is_empty() && !is_comment(line))
    {
        let in_section = !sections.is_empty();
        let entries = sections.last_mut().map_or(&mut properties, |(_, entries)| entries);
        let continued = entries.last_mut().filter(|entry| {
            if in_section {
                indent(line) > indent(entry[0])
            } else {
                entry[entry.len() - 1].ends_with('\\')
            }
        });
        if let Some(entry) = continued {
            entry.push(line);
        } else if let Some(name) = section_name(line) {
            sections.push((name, Vec::new()));
        } else {
            entries.push(vec![line]);
        }
    }
    let sections = sections.iter().map(|(name, entries)| {
        (Key::new(*name), Node::Table(tree::with_repeats(entries.iter().map(entry))))
    });
    tree::with_repeats(properties.iter().map(entry).chain(sections))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn section_name(line: &str) -> Option<&str> {
    let header = line.trim().strip_prefix('[')?;
    let header = header.split(" #").next()?;
    Some(header.rsplit_once(']')?.0.trim())
}

fn entry(lines: &Entry) -> (Key, Node) {
    let (name, start) = lines[0].split_once(['=', ':']).unwrap_or((lines[0], ""));
    let value = [start].into_iter().chain(lines[1..].iter().copied()).map(str::trim);
    let meaning = value.filter(|line| !line.is_empty()).collect();
    let text = lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n    ") + "\n";
    (Key::new(name.trim()), Node::Value(Value { meaning, text }))
}

pub fn write(table: &Table) -> String {
    let values = table.values().filter_map(Node::value).map(|value| value.text.clone());
    let sections = table
        .iter()
        .filter_map(|(key, node)| Some(format!("\n[{}]\n{}", key.name, write(node.table()?))));
    values.chain(sections).collect()
}
