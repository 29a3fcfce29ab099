//! The pages of the manual, split into prose and blocks of code.

use std::fs;
use std::path::{Path, PathBuf};

pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

pub struct Page {
    pub path: PathBuf,
    pub text: String,
}

pub enum Part<'a> {
    Prose(&'a str),
    Code { language: &'a str, body: &'a str },
}

impl Page {
    pub fn read(path: impl AsRef<Path>) -> Self {
        let path = Path::new(REPOSITORY).join(path);
        Self { text: fs::read_to_string(&path).unwrap(), path }
    }

    /// The Markdown files at the root, in `docs/` and at the top of each example.
    pub fn all() -> Vec<Self> {
        let list = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
        let root = Path::new(REPOSITORY);
        let examples = list(root.join("examples")).filter(|path| path.is_dir());
        let files = examples.chain([root.to_owned(), root.join("docs")]).flat_map(list);
        files.filter(|path| path.extension().is_some_and(|it| it == "md")).map(Self::read).collect()
    }

    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.text.split("```").enumerate().map(|(index, text)| {
            if index % 2 == 0 {
                return Part::Prose(text);
            }
            let (language, body) = text.split_once('\n').unwrap();
            Part::Code { language, body }
        })
    }

    pub fn prose(&self) -> impl Iterator<Item = &str> {
        self.parts().filter_map(|part| match part {
            Part::Prose(text) => Some(text),
            Part::Code { .. } => None,
        })
    }
}

/// Every command and subcommand, each with its full name.
pub fn commands() -> Vec<(String, clap::Command)> {
    let mut found = vec![("verify".to_owned(), verify_first::cli::grammar())];
    let mut next = 0;
    while let Some((name, command)) = found.get(next).cloned() {
        let below = command.get_subcommands();
        found.extend(below.map(|sub| (format!("{name} {}", sub.get_name()), sub.clone())));
        next += 1;
    }
    found
}
