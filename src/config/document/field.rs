//! The ways in which a key merges across layers, and the macro that declares a table of keys.

use serde_json::{Value as Json, json};

use super::reading::{Node, Reading};
use super::value::{List, Value};
use crate::config::source::{Origin, Sourced};

/// Receives each value that is set: its key's path, the value and where it was written.
pub type Visitor<'a> = &'a mut dyn FnMut(&[&str], Json, Origin);

/// What a key holds. The default is "not set".
pub trait Field: Default {
    fn read(node: &Node, reading: &mut Reading) -> Self;
    fn merge(&mut self, later: Self);
    fn visit(&self, path: &[&str], visitor: Visitor);
    fn schema() -> Json;
}

/// A field made by [`table!`].
pub trait Table: Field {
    const KEYS: &[&str];
}

/// A value that a later layer replaces.
pub type One<T> = Option<Sourced<T>>;

impl<T: Value> Field for One<T> {
    fn read(node: &Node, reading: &mut Reading) -> Self {
        T::read(node, reading).map(|value| reading.sourced(node, value))
    }

    fn merge(&mut self, later: Self) {
        *self = later.or(self.take());
    }

    fn visit(&self, path: &[&str], visitor: Visitor) {
        if let Some(sourced) = self {
            visitor(path, sourced.value.show(), sourced.origin);
        }
    }

    fn schema() -> Json {
        T::schema()
    }
}

/// A list to which later layers add.
pub type Added<T> = Vec<Sourced<T>>;

impl<T: Value> Field for Added<T> {
    fn read(node: &Node, reading: &mut Reading) -> Self {
        List::read(node, reading).map(|list| list.0).unwrap_or_default()
    }

    fn merge(&mut self, later: Self) {
        self.extend(later);
    }

    fn visit(&self, path: &[&str], visitor: Visitor) {
        for item in self {
            visitor(path, json!([item.value.show()]), item.origin);
        }
    }

    fn schema() -> Json {
        List::<T>::schema()
    }
}

/// Declares a table once, for the parser, the merge, `verify config` and the JSON Schema.
macro_rules! table {
    ($(#[$meta:meta])* $name:ident { $($(#[doc = $doc:literal])+ $key:ident: $field:ty,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Default)]
        pub struct $name {
            $($(#[doc = $doc])+ pub $key: $field,)+
        }

        impl Table for $name {
            const KEYS: &[&str] = &[$(stringify!($key)),+];
        }

        impl Field for $name {
            fn read(node: &Node, reading: &mut Reading) -> Self {
                let mut table = Self::default();
                for (key, node) in reading.table(node).into_iter().flatten() {
                    match key.get_ref().as_ref() {
                        $(stringify!($key) => {
                            let outer = std::mem::replace(&mut reading.key, stringify!($key));
                            table.$key = Field::read(node, reading);
                            reading.key = outer;
                        })+
                        _ => reading.unknown_key(key, Self::KEYS),
                    }
                }
                table
            }

            fn merge(&mut self, later: Self) {
                $(self.$key.merge(later.$key);)+
            }

            fn visit(&self, path: &[&str], visitor: Visitor) {
                $(self.$key.visit(&[path, &[stringify!($key)]].concat(), visitor);)+
            }

            fn schema() -> serde_json::Value {
                let mut keys = serde_json::Map::new();
                $(
                    let mut schema = <$field as Field>::schema();
                    schema["description"] = concat!($($doc),+).trim().into();
                    keys.insert(stringify!($key).to_owned(), schema);
                )+
                serde_json::json!({
                    "type": "object", "additionalProperties": false, "properties": keys
                })
            }
        }
    };
}

pub(super) use table;
