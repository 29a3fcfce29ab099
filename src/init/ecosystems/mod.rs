//! For each language: how its projects are recognised, and which checks suit one.

mod go;
mod node;
mod php;
mod python;
mod rust;

use super::folder::Folder;
use super::stack::{Choice, NO_LANGUAGE, Stack};

pub struct Ecosystem {
    pub name: &'static str,
    pub is_in: fn(&Folder) -> bool,
    /// Whether the tests of a project in a folder above would pass this one by.
    pub stands_alone: fn(&Folder) -> bool,
    pub inspect: fn(&Folder) -> Stack,
    /// Words in the name of an image or a service that is made for it.
    pub images: &'static [&'static str],
}

pub const ECOSYSTEMS: [Ecosystem; 5] = [php::PHP, python::PYTHON, node::NODE, rust::RUST, go::GO];

/// A build file, a line that it must hold, and the command that then runs the tests.
const BUILD_FILES: [(&str, &str, &str); 9] = [
    ("Makefile", "^test *:", "make test"),
    ("Makefile", "^check *:", "make check"),
    ("justfile", r"^test\b.*:", "just test"),
    ("mvnw", "", "./mvnw --batch-mode test"),
    ("pom.xml", "", "mvn --batch-mode test"),
    ("gradlew", "", "./gradlew --console=plain test"),
    ("mix.exs", "", "mix test"),
    (".rspec", "", "bundle exec rspec"),
    ("Rakefile", "(?i)test|rails", "bundle exec rake test"),
];

/// For a language that has no preset.
pub fn by_build_file(top: &Folder) -> Option<Stack> {
    let fitting =
        BUILD_FILES.iter().find(|(file, line, _)| top.has(file) && top.mentions([*file], line));
    fitting.map(|(.., command)| with_command(top, command))
}

pub fn with_command(top: &Folder, command: &str) -> Stack {
    let check = Choice::new("test").running(command);
    let globs = ["tests/**", "test/**", "spec/**", "**/src/test/**"].into_iter();
    let tests = globs.filter(|glob| top.holds(glob)).map(String::from).collect();
    Stack { tests, ..Stack::new(NO_LANGUAGE, &top.path, vec![check]) }
}
