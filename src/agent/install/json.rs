//! Small steps on JSON values, and on the syntax tree that keeps a file's layout.

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp};
use serde_json::{Map, Value};

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn strings(list: &Value) -> Vec<&str> {
    items(list).filter_map(Value::as_str).collect()
}

pub(super) fn append(array: &CstArray, values: impl Iterator<Item = Value>) {
    for value in values {
        if array.elements().is_empty() {
            array.ensure_multiline();
        }
        array.append(input(&value));
    }
}

/// The field `key`, which is added with `default` if it is absent.
pub(super) fn field(object: &CstObject, key: &str, default: &Value) -> CstObjectProp {
    last_field(object, key).unwrap_or_else(|| object.append(key, input(default)))
}

/// Of two fields of one name, the client reads the last.
pub(super) fn last_field(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|field| field.decoded_name().as_deref() == Some(key))
}

pub(super) fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty)
}

pub(super) fn value(node: &CstNode) -> Value {
    node.to_serde_value().unwrap_or_default()
}

pub(super) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(list) => CstInputValue::Array(list.iter().map(input).collect()),
        Value::Object(map) => CstInputValue::Object(
            map.iter().map(|(key, item)| (key.clone(), input(item))).collect(),
        ),
    }
}
