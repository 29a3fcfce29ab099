//! Plain values: how each is read, shown and described.

use std::time::Duration;

use serde_json::{Value as Json, json};
use toml::de::DeValue;

use super::reading::{Node, Reading};
use crate::config::source::Sourced;
use crate::config::{limits, suggest};
use crate::policy::{CheckKind, Command, Forbid, Level, Region, Rerun};

pub trait Value: Sized {
    /// As written in a policy, for advice.
    const EXAMPLE: &str;

    /// `None` once the mistake is noted.
    fn read(node: &Node, reading: &mut Reading) -> Option<Self>;
    fn show(&self) -> Json;
    fn schema() -> Json;
}

impl Value for bool {
    const EXAMPLE: &str = "true or false, without quotes";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        node.get_ref().as_bool().or_else(|| reading.wrong_type(node, "a boolean", Self::EXAMPLE))
    }

    fn show(&self) -> Json {
        json!(self)
    }

    fn schema() -> Json {
        json!({ "type": "boolean" })
    }
}

impl Value for String {
    const EXAMPLE: &str = "\"text\"";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        reading.text(node, Self::EXAMPLE).map(str::to_owned)
    }

    fn show(&self) -> Json {
        json!(self)
    }

    fn schema() -> Json {
        json!({ "type": "string", "minLength": 1 })
    }
}

/// A string of one line, which is safe to quote in output and to pass as an argument.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word(pub String);

impl Value for Word {
    const EXAMPLE: &str = "\"name\"";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let text = reading.text(node, Self::EXAMPLE)?;
        if text.starts_with('-') || text.contains(char::is_control) {
            let message = format!("`{}` cannot start with `-` or span lines", reading.key);
            return reading.refuse(node, message, "write the name alone");
        }
        Some(Self(text.to_owned()))
    }

    fn show(&self) -> Json {
        json!(self.0)
    }

    fn schema() -> Json {
        json!({ "type": "string", "pattern": "^[^-]" })
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Count<const MIN: u32, const MAX: u32>(pub u32);

impl<const MIN: u32, const MAX: u32> Value for Count<MIN, MAX> {
    const EXAMPLE: &str = "3, without quotes";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let Some(integer) = node.get_ref().as_integer() else {
            return reading.wrong_type(node, "a whole number", Self::EXAMPLE);
        };
        match u32::from_str_radix(integer.as_str(), integer.radix()) {
            Ok(count) if (MIN..=MAX).contains(&count) => Some(Self(count)),
            _ => {
                let message = format!("`{}` is out of range", reading.key);
                reading.refuse(node, message, format!("use a number from {MIN} to {MAX}"))
            }
        }
    }

    fn show(&self) -> Json {
        json!(self.0)
    }

    fn schema() -> Json {
        json!({ "type": "integer", "minimum": MIN, "maximum": MAX })
    }
}

impl Value for Duration {
    const EXAMPLE: &str = "\"90s\", \"5m\" or \"1h 30m\"";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let text = reading.text(node, Self::EXAMPLE)?;
        let flaw = match humantime::parse_duration(text) {
            Ok(duration) if duration < Self::from_millis(1) => "is shorter than 1 ms",
            Ok(duration) if duration > limits::TIMEOUT => "is longer than 24 hours",
            Ok(duration) => return Some(duration),
            Err(_) => "is not a duration",
        };
        reading.refuse(node, format!("`{text}` {flaw}"), format!("write it like {}", Self::EXAMPLE))
    }

    fn show(&self) -> Json {
        json!(humantime::format_duration(*self).to_string())
    }

    fn schema() -> Json {
        json!({ "type": "string", "pattern": "^ *[0-9].*[a-z] *$", "examples": ["90s", "5m"] })
    }
}

impl Value for Command {
    const EXAMPLE: &str = "\"make test\" or [\"make\", \"test\"]";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let words = match node.get_ref() {
            DeValue::String(_) => {
                return Some(Self::Shell(reading.text(node, Self::EXAMPLE)?.into()));
            }
            DeValue::Array(words) => words,
            _ => return reading.wrong_type(node, "a string or an array", Self::EXAMPLE),
        };
        let words: Vec<_> = words.iter().map(|word| reading.string(word, Self::EXAMPLE)).collect();
        let words: Vec<_> =
            words.into_iter().map(|w| w.map(str::to_owned)).collect::<Option<_>>()?;
        if words.first().is_none_or(|program| program.trim().is_empty()) {
            let message = format!("`{}` names no program", reading.key);
            return reading.refuse(node, message, format!("write it like {}", Self::EXAMPLE));
        }
        Some(Self::Argv(words))
    }

    fn show(&self) -> Json {
        match self {
            Self::Shell(line) => json!(line),
            Self::Argv(words) => json!(words),
        }
    }

    fn schema() -> Json {
        let argv = json!({ "type": "array", "items": { "type": "string" }, "minItems": 1 });
        json!({ "anyOf": [String::schema(), argv] })
    }
}

/// An array, without the items that were refused.
#[derive(Debug, Clone)]
pub struct List<T>(pub Vec<Sourced<T>>);

impl<T: Value> Value for List<T> {
    const EXAMPLE: &str = T::EXAMPLE;

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let Some(nodes) = node.get_ref().as_array() else {
            return reading.wrong_type(node, "an array", &format!("[{}]", T::EXAMPLE));
        };
        let read = |node| T::read(node, reading).map(|value| reading.sourced(node, value));
        let items: Vec<_> = nodes.iter().filter_map(read).collect();
        (nodes.is_empty() || !items.is_empty()).then_some(Self(items))
    }

    fn show(&self) -> Json {
        self.0.iter().map(|item| item.value.show()).collect()
    }

    fn schema() -> Json {
        json!({ "type": "array", "items": T::schema() })
    }
}

/// Makes an enum a value that is one of a few words.
macro_rules! choice {
    ($name:ty, $example:literal, $($word:literal => $variant:ident),+) => {
        impl Value for $name {
            const EXAMPLE: &str = concat!('"', $example, '"');

            fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
                match reading.text(node, Self::EXAMPLE)? {
                    $($word => Some(Self::$variant),)+
                    other => {
                        let message = format!("`{}` cannot be `{other}`", reading.key);
                        reading.refuse(node, message, suggest::advise(other, &[$($word),+]))
                    }
                }
            }

            fn show(&self) -> Json {
                json!(match self { $(Self::$variant => $word,)+ })
            }

            fn schema() -> Json {
                json!({ "type": "string", "enum": [$($word),+] })
            }
        }
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Run {
    Fast,
    Full,
}

choice!(Run, "full", "fast" => Fast, "full" => Full);
choice!(CheckKind, "test", "test" => Test, "other" => Other);
choice!(Forbid, "more", "more" => More, "fewer" => Fewer);
choice!(Level, "ask", "block" => Block, "ask" => Ask, "note" => Note);
choice!(Region, "code", "code" => Code, "comments" => Comments, "strings" => Strings);
choice!(Rerun, "tests", "all" => All, "tests" => Tests, "none" => None);
