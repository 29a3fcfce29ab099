//! The `container` key: a service's name, `false`, or a table.

use serde_json::{Value as Json, json};
use toml::de::DeValue;

use super::field::{Field, One, Table, Visitor, table};
use super::matching::AnyPath;
use super::reading::{Node, Reading};
use super::value::{List, Word};
use crate::config::source::{Origin, Sourced};

table! {
    ServiceTable {
        /// The Compose service. It may be left out when `[defaults]` or a preset names it.
        service: One<Word>,
        /// Compose files, as for `docker compose -f`. By default Compose finds its own.
        files: One<List<AnyPath>>,
        /// The file of Compose's variables, as for `docker compose --env-file`.
        env_file: One<AnyPath>,
        /// The Compose project's name, as for `docker compose -p`.
        project: One<Word>,
        /// The Compose profile that holds the service.
        profile: One<Word>,
        /// The user who runs the command in the container.
        user: One<Word>,
        /// Where the project's root lies in the container, when its mounts do not tell.
        workdir: One<Word>,
        /// `false` declares that the code reaches the container by copy, sync or a remote engine.
        mounted: One<bool>,
    }
}

#[derive(Debug, Clone, Default)]
pub enum Place {
    #[default]
    Unset,
    Host(Origin),
    Service(Box<Sourced<ServiceTable>>),
}

impl Field for Place {
    fn read(node: &Node, reading: &mut Reading) -> Self {
        let earlier_mistakes = reading.mistakes.len();
        let table = match node.get_ref() {
            DeValue::Boolean(false) => return Self::Host(reading.origin(node)),
            DeValue::Table(_) => ServiceTable::read(node, reading),
            DeValue::String(_) => {
                ServiceTable { service: Field::read(node, reading), ..ServiceTable::default() }
            }
            _ => {
                let example = "\"php\", false or { service = \"php\" }";
                return reading.wrong_type(node, "a service's name", example).unwrap_or_default();
            }
        };
        if reading.mistakes.len() > earlier_mistakes {
            return Self::Unset;
        }
        Self::Service(Box::new(reading.sourced(node, table)))
    }

    /// Another service starts afresh: the user and the folder of the first would not fit it.
    fn merge(&mut self, later: Self) {
        match (self, later) {
            (_, Self::Unset) => {}
            (Self::Service(earlier), Self::Service(later))
                if later.value.refines(&earlier.value) =>
            {
                earlier.value.merge(later.value);
            }
            (earlier, later) => *earlier = later,
        }
    }

    fn visit(&self, path: &[&str], visitor: Visitor) {
        match self {
            Self::Unset => {}
            Self::Host(origin) => visitor(path, json!(false), *origin),
            Self::Service(service) => service.value.visit(path, visitor),
        }
    }

    fn schema() -> Json {
        json!({ "anyOf": [One::<Word>::schema(), { "const": false }, ServiceTable::schema()] })
    }
}

impl ServiceTable {
    fn refines(&self, earlier: &Self) -> bool {
        (self.service.as_ref().zip(earlier.service.as_ref()))
            .is_none_or(|(a, b)| a.value == b.value)
    }
}
