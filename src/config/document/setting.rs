//! An item of `protect.settings`: a glob, or a table that names some keys of a file.

use serde_json::{Value as Json, json};

use super::field::{Field, One, Table, Visitor, table};
use super::reading::{Node, Reading};
use super::value::{List, Value};
use crate::config::problem::Finding;
use crate::config::source::Sourced;
use crate::policy::Pattern;
use crate::policy::settings::Format;

const WITH_KEYS: &str = "{ file = \"pyproject.toml\", keys = [\"tool.pytest\"] }";

table! {
    SettingTable {
        /// A glob of TOML, JSON, YAML, INI or XML files.
        file: One<Pattern>,
        /// Dotted keys, each with all that lies below it. `*` stands for any text.
        keys: One<List<String>>,
    }
}

#[derive(Debug, Clone)]
pub struct SettingsFile {
    pub file: Sourced<Pattern>,
    /// `None` guards the whole file.
    pub keys: Option<List<String>>,
}

impl Value for SettingsFile {
    const EXAMPLE: &str = "\"pytest.ini\"";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        if !node.get_ref().is_table() {
            return Some(Self { file: One::read(node, reading)?, keys: None });
        }
        let SettingTable { file, keys } = reading.flawless_table(node, WITH_KEYS)?;
        let Some((file, keys)) = file.zip(keys.filter(|keys| !keys.value.0.is_empty())) else {
            let fix = format!("write it like {WITH_KEYS}, or give the glob alone");
            return reading.refuse(
                node,
                "this item of `settings` needs both `file` and `keys`",
                fix,
            );
        };
        if let Some(glob) = file.value.globs().iter().find(|glob| Format::of(glob).is_none()) {
            let message = format!("`{glob}` is not named like a TOML, JSON, YAML, INI or XML file");
            let fix = "give the glob alone, to guard the whole file";
            reading.mistakes.push(Finding::new(file.origin, message, fix));
            return None;
        }
        Some(Self { file, keys: Some(keys.value) })
    }

    fn show(&self) -> Json {
        let file = self.file.value.show();
        match &self.keys {
            Some(keys) => json!({ "file": file, "keys": keys.show() }),
            None => file,
        }
    }

    fn schema() -> Json {
        let mut table = SettingTable::schema();
        table["required"] = json!(SettingTable::KEYS);
        json!({ "anyOf": [Pattern::schema(), table] })
    }
}
