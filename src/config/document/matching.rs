//! Globs, regexes and paths. Globs and paths are moved into their source's folder as they are read.

use serde_json::{Value as Json, json};

use super::reading::{Node, Reading};
use super::value::Value;
use crate::config::limits;
use crate::config::problem::Finding;
use crate::config::source::Origin;
use crate::policy::{LazyRegex, Pattern, PatternError, RelPath};

impl Value for Pattern {
    const EXAMPLE: &str = "\"src/**\"";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let error = match Self::new(reading.text(node, Self::EXAMPLE)?) {
            Ok(pattern) => return Some(pattern.under(&reading.source.folder)),
            Err(error) => error,
        };
        let fix = match error {
            PatternError::Negated => "list it without the `!` in `protect.except` or `scope.deny`",
            PatternError::Outside => "globs start at the project's root and stay inside it",
            PatternError::TooMany | PatternError::TooLong => "split it into several globs",
            PatternError::Empty | PatternError::Control => "write it like \"src/**\"",
            PatternError::Braces | PatternError::Syntax(_) => {
                "close each `[` and `{`, or put a backslash before one that is part of the name"
            }
        };
        reading.refuse(node, format!("invalid glob: {error}"), fix)
    }

    fn show(&self) -> Json {
        json!(self.as_str())
    }

    fn schema() -> Json {
        json!({ "type": "string", "pattern": "^[^!]", "maxLength": Self::MAX_LENGTH })
    }
}

impl Value for LazyRegex {
    const EXAMPLE: &str = r"'^FAIL (.+)'";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let text = reading.text(node, Self::EXAMPLE)?;
        if text.len() > limits::REGEX_BYTES {
            let message = format!("the regex is longer than {} bytes", limits::REGEX_BYTES);
            return reading.refuse(node, message, "shorten it");
        }
        // A test compiles the built-in regexes, so no hook has to parse them.
        if !reading.source.is_built_in()
            && let Err(error) = regex_syntax::ParserBuilder::new().utf8(false).build().parse(text)
        {
            let mistake = regex_mistake(&error, text, reading.origin(node), &reading.source.text);
            reading.mistakes.push(mistake);
            return None;
        }
        Some(Self::new(text))
    }

    fn show(&self) -> Json {
        json!(self.as_str())
    }

    fn schema() -> Json {
        json!({ "type": "string", "minLength": 1, "maxLength": limits::REGEX_BYTES })
    }
}

fn regex_mistake(error: &regex_syntax::Error, regex: &str, string: Origin, file: &str) -> Finding {
    use regex_syntax::Error::{Parse, Translate};
    let fix = "put a backslash before a plain `(`, `[` or `{`, inside 'single quotes'; \
               there is no look-around and no backreference";
    let (what, span) = match error {
        Parse(error) => (error.kind().to_string(), error.span()),
        Translate(error) => (error.kind().to_string(), error.span()),
        _ => return Finding::new(string, "invalid regex", fix),
    };
    // With TOML escapes in the string, offsets in the regex are not offsets in the file.
    let verbatim = file.get(string.start..string.end).and_then(|written| written.find(regex));
    let origin = verbatim.map_or(string, |quotes| {
        let start = string.start + quotes;
        Origin::new(string.source, start + span.start.offset..start + span.end.offset)
    });
    Finding::new(origin, format!("invalid regex: {what}"), fix)
}

/// A path that may lead out of the project.
#[derive(Debug, Clone)]
pub struct AnyPath(pub RelPath);

impl Value for AnyPath {
    const EXAMPLE: &str = "\"folder/name\"";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let text = relative(node, reading)?;
        Some(Self(reading.source.folder.join(text)))
    }

    fn show(&self) -> Json {
        self.0.show()
    }

    fn schema() -> Json {
        json!({ "type": "string", "pattern": "^[^/]" })
    }
}

/// A path inside the project.
impl Value for RelPath {
    const EXAMPLE: &str = AnyPath::EXAMPLE;

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let AnyPath(path) = AnyPath::read(node, reading)?;
        if path.is_outside() {
            let message = format!("`{}` leads out of the project", reading.key);
            return reading.refuse(node, message, "use a path below the folder of verify.toml");
        }
        Some(path)
    }

    fn show(&self) -> Json {
        json!(self.to_string())
    }

    fn schema() -> Json {
        AnyPath::schema()
    }
}

/// The text of a path, which must mean the same in every checkout.
pub fn relative<'n>(node: &'n Node, reading: &mut Reading) -> Option<&'n str> {
    let text = reading.text(node, AnyPath::EXAMPLE)?;
    if text.starts_with('/') || text.starts_with("~/") || text.contains(char::is_control) {
        let message = format!("`{}` takes a relative path on one line", reading.key);
        return reading.refuse(node, message, format!("write it like {}", AnyPath::EXAMPLE));
    }
    Some(text)
}
