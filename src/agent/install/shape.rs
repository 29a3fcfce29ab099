//! The types that a client asks of the values in its settings.

use serde_json::Value;

use crate::policy::wildcard::has_word;
use Shape::{Any, Boolean, Choice, Either, List, Map, Needs, Only, Positive, Record, Text, Whole};

#[derive(Debug)]
pub enum Shape {
    Any,
    Boolean,
    Positive,
    Whole,
    Text,
    /// One of these words.
    Choice(&'static str),
    List(&'static Shape),
    Map(&'static Shape),
    /// Keys that share a shape are listed together. Unknown keys are harmless.
    Record(&'static [(&'static str, Shape)]),
    /// An object that has one of these keys.
    Needs(&'static str, &'static Shape),
    /// An object that has no other keys.
    Only(&'static str, &'static Shape),
    Either(&'static Shape, &'static Shape),
}

/// A value of the wrong type.
pub(super) struct Mistyped {
    /// The keys and indices that lead to it.
    pub path: Vec<String>,
    pub expected: String,
}

/// A value that the client may skip, but that stands where our hooks for `event` go.
pub(super) fn in_the_way(settings: &Value, event: &str) -> Option<Mistyped> {
    let hooks = settings.get("hooks")?;
    let (path, shape, value) = match hooks.as_object() {
        Some(events) => (vec!["hooks".into(), event.into()], List(&Any), events.get(event)?),
        None => (vec!["hooks".into()], Map(&Any), hooks),
    };
    Some(Mistyped { path, ..shape.judge(value)? })
}

impl Shape {
    /// The first value that does not fit.
    pub(super) fn judge(&self, value: &Value) -> Option<Mistyped> {
        let inside = |step: &dyn ToString, shape: &Self, value| {
            let mut mistyped = shape.judge(value)?;
            mistyped.path.insert(0, step.to_string());
            Some(mistyped)
        };
        match (self, value) {
            (Any, _) | (Boolean, Value::Bool(_)) | (Text, Value::String(_)) => None,
            (Positive, Value::Number(number)) if number.as_f64() > Some(0.0) => None,
            (Whole, Value::Number(number)) if number.is_u64() => None,
            (Choice(words), Value::String(text)) if has_word(words, text) => None,
            (List(shape), Value::Array(items)) => {
                items.iter().enumerate().find_map(|(index, item)| inside(&index, shape, item))
            }
            (Map(shape), Value::Object(map)) => {
                map.iter().find_map(|(key, item)| inside(key, shape, item))
            }
            (Record(fields), Value::Object(map)) => map.iter().find_map(|(key, item)| {
                let (_, shape) = fields.iter().find(|(keys, _)| has_word(keys, key))?;
                inside(key, shape, item)
            }),
            (Needs(keys, shape), Value::Object(map)) if map.keys().any(|k| has_word(keys, k)) => {
                shape.judge(value)
            }
            (Only(keys, shape), Value::Object(map)) if map.keys().all(|k| has_word(keys, k)) => {
                shape.judge(value)
            }
            (Either(one, other), _) => other.judge(value).and_then(|_| one.judge(value)),
            _ => Some(Mistyped { path: Vec::new(), expected: self.name() }),
        }
    }

    fn name(&self) -> String {
        match self {
            Any => "a value".into(),
            Boolean => "true or false".into(),
            Positive => "a number above 0".into(),
            Whole => "a whole number".into(),
            Text => "a string".into(),
            Choice(words) => format!("one of: {}", words.replace(' ', ", ")),
            List(_) => "an array".into(),
            Map(_) | Record(_) => "an object".into(),
            Needs(keys, _) => format!("an object with `{}`", keys.replace(' ', "` or `")),
            Only(keys, _) => format!("an object with only `{}`", keys.replace(' ', "` and `")),
            Either(one, _) => one.name(),
        }
    }
}
