//! The `select` key: how a check runs only some files.

use serde_json::{Value as Json, json};

use super::field::{Field, One, Table, Visitor, table};
use super::reading::{Node, Reading};
use super::value::{List, Value};
use crate::config::problem::Finding;
use crate::policy::{Pattern, Select, SelectError};

table! {
    SelectTable {
        /// Globs of the files that `command` can run on their own.
        files: One<List<Pattern>>,
        /// A shell line with `{files}`, `{dirs}` or `{names}`. `{names:SEP}` joins them in one word.
        command: One<String>,
    }
}

#[derive(Debug, Clone)]
pub struct Selection {
    pub files: List<Pattern>,
    pub command: String,
}

/// `false` is none.
impl Value for Option<Selection> {
    const EXAMPLE: &str = Selection::EXAMPLE;

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        match node.get_ref().as_bool() {
            Some(false) => Some(None),
            _ => Selection::read(node, reading).map(Some),
        }
    }

    fn show(&self) -> Json {
        self.as_ref().map_or(json!(false), Selection::show)
    }

    fn schema() -> Json {
        json!({ "anyOf": [Selection::schema(), { "const": false }] })
    }
}

impl Value for Selection {
    const EXAMPLE: &str = "{ files = [\"**/test_*.py\"], command = \"pytest {files}\" }";

    fn read(node: &Node, reading: &mut Reading) -> Option<Self> {
        let SelectTable { files, command } = reading.flawless_table(node, Self::EXAMPLE)?;
        let Some((files, command)) = files.filter(|files| !files.value.0.is_empty()).zip(command)
        else {
            let fix = format!("write it like {}", Self::EXAMPLE);
            return reading.refuse(node, "`select` needs both `files` and `command`", fix);
        };
        let Err(error) = Select::validate(&command.value) else {
            return Some(Self { files: files.value, command: command.value });
        };
        let fix = match error {
            SelectError::NoPlaceholder => "add {files}, {dirs} or {names} where they belong",
            SelectError::Quoted => "take it out of the quotes: each name is quoted for you",
            SelectError::TwoInAWord => "put a space between them",
        };
        reading.mistakes.push(Finding::new(command.origin, error, fix));
        None
    }

    fn show(&self) -> Json {
        json!({ "files": self.files.show(), "command": self.command })
    }

    fn schema() -> Json {
        let mut table = SelectTable::schema();
        table["required"] = json!(SelectTable::KEYS);
        table
    }
}
