//! For each language: how its projects are recognised, and which checks suit one.

mod deno;
mod dotnet;
mod go;
mod jvm;
mod node;
mod other;
mod php;
mod python;
mod ruby;
mod rust;

pub use other::{by_task_runner, with_command};

use super::stack::Stack;
use crate::automation::Folder;

pub struct Ecosystem {
    pub name: &'static str,
    pub is_in: fn(&Folder) -> bool,
    /// Whether the tests of a project in a folder above would pass this one by.
    pub stands_alone: fn(&Folder) -> bool,
    pub inspect: fn(&Folder) -> Stack,
    /// How a check starts one of its programs. `None` if that is not installed.
    pub start: fn(&Folder, &str) -> Option<String>,
    /// Words in the name of an image or a service that is made for it.
    pub images: &'static [&'static str],
}

pub const ECOSYSTEMS: [Ecosystem; 10] = [
    php::PHP,
    python::PYTHON,
    ruby::RUBY,
    jvm::JVM,
    dotnet::DOTNET,
    node::NODE,
    deno::DENO,
    rust::RUST,
    go::GO,
    other::OTHER,
];

fn from_the_path(folder: &Folder, program: &str) -> Option<String> {
    folder.has_program(program).then(|| program.to_owned())
}
