//! The types of the client's settings. One mistyped value makes it ignore the whole file.

use serde_json::Value;

use Shape::{Boolean, Choice, List, Map, Number, Record, Text};

enum Shape {
    Boolean,
    Number,
    Text,
    Choice(&'static [&'static str]),
    List(&'static Shape),
    Map(&'static Shape),
    /// Keys that share a shape are listed together. Unknown keys are harmless.
    Record(&'static [(&'static str, Shape)]),
}

const TEXTS: Shape = List(&Text);
const TABLE: Shape = Record(&[]);

const HOOK: Shape = Record(&[
    ("type command prompt url matcher if statusMessage", Text),
    ("args", TEXTS),
    ("timeout", Number),
    ("async once", Boolean),
]);

const SETTINGS: Shape = Record(&[
    ("hooks", Map(&List(&Record(&[("matcher", Text), ("hooks", List(&HOOK))])))),
    (
        "permissions",
        Record(&[
            ("allow ask deny additionalDirectories", TEXTS),
            ("defaultMode", Text),
            ("disableBypassPermissionsMode", Choice(&["disable"])),
        ]),
    ),
    ("$schema model agent language outputStyle apiKeyHelper plansDirectory", Text),
    ("disableAllHooks allowManagedHooksOnly includeCoAuthoredBy", Boolean),
    ("cleanupPeriodDays", Number),
    ("enabledMcpjsonServers disabledMcpjsonServers", TEXTS),
    ("env sandbox statusLine enabledPlugins", TABLE),
]);

/// A value of the wrong type.
pub(super) struct Mistyped {
    /// The keys and indices that lead to it.
    pub path: Vec<String>,
    pub expected: String,
}

pub(super) fn first_mistyped(settings: &Value) -> Option<Mistyped> {
    SETTINGS.judge(settings)
}

impl Shape {
    fn judge(&self, value: &Value) -> Option<Mistyped> {
        let inside = |step: &dyn ToString, shape: &Self, value| {
            let mut mistyped = shape.judge(value)?;
            mistyped.path.insert(0, step.to_string());
            Some(mistyped)
        };
        match (self, value) {
            (Boolean, Value::Bool(_)) | (Number, Value::Number(_)) | (Text, Value::String(_)) => {
                None
            }
            (Choice(choices), Value::String(text)) if choices.contains(&text.as_str()) => None,
            (List(shape), Value::Array(items)) => {
                items.iter().enumerate().find_map(|(index, item)| inside(&index, shape, item))
            }
            (Map(shape), Value::Object(map)) => {
                map.iter().find_map(|(key, item)| inside(key, shape, item))
            }
            (Record(fields), Value::Object(map)) => map.iter().find_map(|(key, item)| {
                let (_, shape) =
                    fields.iter().find(|(keys, _)| keys.split(' ').any(|k| k == key))?;
                inside(key, shape, item)
            }),
            _ => Some(Mistyped { path: Vec::new(), expected: self.name() }),
        }
    }

    fn name(&self) -> String {
        match self {
            Boolean => "true or false".into(),
            Number => "a number".into(),
            Text => "a string".into(),
            Choice(choices) => format!("\"{}\"", choices.join("\" or \"")),
            List(_) => "an array".into(),
            Map(_) | Record(_) => "an object".into(),
        }
    }
}
