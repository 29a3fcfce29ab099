//! An item of `extends`.

use serde_json::{Value as Json, json};
use toml::de::DeValue;

use super::field::{Field, One, Table, Visitor, table};
use super::matching::{AnyPath, relative};
use super::reading::{Node, Reading};
use super::value::Value;
use crate::config::source::{File, Sourced};
use crate::config::{builtin, suggest};
use crate::policy::RelPath;

table! {
    PresetTable {
        /// A built-in preset's name, or a TOML file, relative to the file that names it.
        preset: One<File>,
        /// The folder to which its checks, globs and paths move.
        dir: One<RelPath>,
    }
}

#[derive(Debug, Clone)]
pub struct Preset {
    pub file: Sourced<File>,
    pub dir: One<RelPath>,
}

impl Value for Preset {
    const EXAMPLE: &str = File::EXAMPLE;

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let DeValue::Table(_) = node.get_ref() else {
            return Some(Self { file: One::read(node, reading)?, dir: None });
        };
        let earlier_mistakes = reading.mistakes.len();
        let PresetTable { preset, dir } = PresetTable::read(node, reading);
        if preset.is_none() && reading.mistakes.len() == earlier_mistakes {
            let fix = "write it like { preset = \"node\", dir = \"front\" }";
            return reading.refuse(node, "this item of `extends` names no preset", fix);
        }
        Some(Self { file: preset?, dir })
    }

    fn show(&self) -> Json {
        let preset = self.file.value.show();
        match &self.dir {
            Some(dir) => json!({ "preset": preset, "dir": dir.value.show() }),
            None => preset,
        }
    }

    fn schema() -> Json {
        let mut table = PresetTable::schema();
        table["required"] = json!(["preset"]);
        json!({ "anyOf": [File::schema(), table] })
    }
}

impl Value for File {
    const EXAMPLE: &str = "\"python\", \"presets/team.toml\"";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let text = relative(node, reading)?;
        let names = builtin::PRESETS.map(|(name, _)| name);
        if let Some(name) = names.iter().find(|&&name| name == text) {
            return Some(Self::BuiltIn(name));
        }
        match &reading.source.file {
            Self::Path(path) if text.contains(['/', '.']) => {
                Some(Self::Path(path.join("..").join(text)))
            }
            _ => {
                let fix = format!(
                    "{} (a file is named like \"{text}.toml\")",
                    suggest::advise(text, &names)
                );
                reading.refuse(node, format!("no built-in preset is named `{text}`"), fix)
            }
        }
    }

    fn show(&self) -> Json {
        match self {
            Self::BuiltIn(name) => json!(name),
            Self::Path(path) => path.show(),
        }
    }

    fn schema() -> Json {
        json!({ "anyOf": [{ "enum": builtin::PRESETS.map(|(name, _)| name) }, AnyPath::schema()] })
    }
}
