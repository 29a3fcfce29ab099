//! XML as build tools use it: an element holds either text or other elements.

use std::fmt::Write;

use quick_xml::escape::{escape, resolve_predefined_entity};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::tree::{self, DEEPEST, Key, Node, Table, Value};

/// The key of an element's text, when it also has attributes or children.
const TEXT: &str = "#text";
const ATTRIBUTE: char = '@';
/// The child by which Maven tells plugins and dependencies apart.
const ID: &str = "artifactId";

#[derive(Default)]
struct Element {
    name: String,
    entries: Vec<(Key, Node)>,
    text: String,
}

pub fn parse(text: &str) -> Option<Table> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut open = vec![Element::default()];
    while open.len() <= DEEPEST {
        let inner = &mut open.last_mut()?.text;
        match reader.read_event().ok()? {
            Event::Start(tag) => open.push(Element::new(&tag)?),
            Event::End(_) => {
                let closed = open.pop()?.into_entry();
                open.last_mut()?.entries.push(closed);
            }
            Event::Text(text) => inner.push_str(&text),
            Event::CData(text) => inner.push_str(&text),
            Event::GeneralRef(entity) => match entity.resolve_char_ref().ok()? {
                Some(letter) => inner.push(letter),
                None => inner.push_str(resolve_predefined_entity(&entity)?),
            },
            Event::Eof => {
                let document =
                    open.pop().filter(|last| open.is_empty() && last.text.trim().is_empty());
                return Some(tree::with_repeats(document?.entries));
            }
            _ => {}
        }
    }
    None
}

impl Element {
    fn new(tag: &BytesStart) -> Option<Self> {
        let mut element = Self { name: tag.name().as_ref().to_owned(), ..Self::default() };
        for attribute in tag.attributes() {
            let attribute = attribute.ok()?;
            let text = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
            let key = Key::new(format!("{ATTRIBUTE}{}", attribute.key.as_ref()));
            element.entries.push((key, value(&text)));
        }
        Some(element)
    }

    fn into_entry(mut self) -> (Key, Node) {
        let id = self.entries.iter().find(|(key, _)| key.name == ID);
        let id = id.and_then(|(_, node)| node.value()?.meaning.as_str()).map(str::to_owned);
        // The root is the project itself, whose keys must not depend on its name.
        let key = Key { id: id.filter(|_| self.name != "project"), ..Key::new(self.name) };
        match self.text.trim() {
            "" => {}
            text if self.entries.is_empty() => return (key, value(text)),
            text => self.entries.push((Key::new(TEXT), value(text))),
        }
        (key, Node::Table(tree::with_repeats(self.entries)))
    }
}

fn value(text: &str) -> Node {
    let meaning = text.split_whitespace().collect::<Vec<_>>().join(" ").into();
    Node::Value(Value { meaning, text: escape(text).into_owned() })
}

/// The elements of `table`, without its attributes.
pub fn write(table: &Table, margin: &str) -> String {
    let mut text = String::new();
    for (Key { name, .. }, node) in table {
        let _ = match node {
            _ if name == TEXT || name.starts_with(ATTRIBUTE) => continue,
            Node::Value(value) => writeln!(text, "{margin}<{name}>{}</{name}>", value.text),
            Node::Table(inner) => {
                let attributes: String = inner.iter().filter_map(attribute).collect();
                let own_text = inner.get(&Key::new(TEXT)).and_then(Node::value);
                let mut content = own_text.map(|value| value.text.clone()).unwrap_or_default();
                let children = write(inner, &format!("{margin}  "));
                if !children.is_empty() {
                    content = format!("{content}\n{children}{margin}");
                }
                writeln!(text, "{margin}<{name}{attributes}>{content}</{name}>")
            }
        };
    }
    text
}

fn attribute((key, node): (&Key, &Node)) -> Option<String> {
    Some(format!(" {}=\"{}\"", key.name.strip_prefix(ATTRIBUTE)?, node.value()?.text))
}
