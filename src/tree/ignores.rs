//! Git's ignore rules, from texts that the snapshot keeps, so that a new rule hides nothing at once.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};

use super::git::Repository;
use crate::policy::RelPath;

/// The rules from outside the project, weakest first, each with the way from its folder to the root.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct OuterRules(Vec<(RelPath, String)>);

impl OuterRules {
    pub fn read(repository: Option<&Repository>, root: &Path) -> Self {
        let Some(repository) = repository else { return Self::default() };
        let mut files: Vec<(&Path, PathBuf)> = Vec::new();
        files.extend(repository.exclude_files().map(|file| (repository.top(), file)));
        let above: Vec<_> = root.ancestors().skip(1).collect();
        let inside = above.into_iter().rev().filter(|folder| folder.starts_with(repository.top()));
        files.extend(inside.map(|folder| (folder, folder.join(".gitignore"))));
        let read = |(folder, file): (&Path, PathBuf)| {
            let text = String::from_utf8_lossy(&std::fs::read(file).ok()?).into_owned();
            Some((RelPath::within(folder, root)?, text))
        };
        Self(files.into_iter().filter_map(read).collect())
    }

    pub fn files(&self) -> Vec<RuleFile> {
        let files = self.0.iter().map(|(way_in, text)| RuleFile {
            way_in: way_in.clone(),
            ..RuleFile::new(RelPath::root(), text)
        });
        files.collect()
    }
}

/// One file of rules. It is compiled only if a new name turns up below it.
pub(super) struct RuleFile {
    folder: RelPath,
    /// For a file above the root, the way from its folder to the root.
    way_in: RelPath,
    text: String,
    compiled: OnceLock<Gitignore>,
}

impl RuleFile {
    pub fn new(folder: RelPath, text: &str) -> Self {
        Self { folder, way_in: RelPath::root(), text: text.to_owned(), compiled: OnceLock::new() }
    }

    /// `None` if no rule speaks of `path`.
    fn ignores(&self, path: &RelPath, is_folder: bool) -> Option<bool> {
        let rules = self.compiled.get_or_init(|| {
            let mut builder = GitignoreBuilder::new(".");
            for line in self.text.trim_start_matches('\u{feff}').lines() {
                // Like git, pass over a line that is no valid rule, and take braces as they are.
                let _ = builder.add_line(None, &line.replace('{', "\\{").replace('}', "\\}"));
            }
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        });
        let seen_from_here = self.way_in.join(&path.as_str()[self.folder.as_str().len()..]);
        let found = rules.matched(seen_from_here.as_str(), is_folder);
        (!found.is_none()).then(|| found.is_ignore())
    }
}

/// The rule files in force in a folder: its own, then those above.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub files: &'a [RuleFile],
    pub above: Option<&'a Rules<'a>>,
}

impl Rules<'_> {
    pub fn ignores(&self, path: &RelPath, is_folder: bool) -> bool {
        let levels = std::iter::successors(Some(self), |rules| rules.above);
        let mut files = levels.flat_map(|rules| rules.files.iter().rev());
        files.find_map(|file| file.ignores(path, is_folder)).unwrap_or(false)
    }
}
