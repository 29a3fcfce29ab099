//! Questions about one folder of the project.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use regex::Regex;

use crate::config;
use crate::policy::{Pattern, PatternSet, RelPath};

const PROBE_TIMEOUT: Duration = Duration::from_secs(20);
const WORKFLOWS: &str = ".github/workflows";
const OTHER_AUTOMATION: [&str; 5] =
    [".gitlab-ci.yml", ".pre-commit-config.yaml", "Makefile", "justfile", "tox.ini"];

/// One of detection's own regexes. `^` and `$` match at each line.
pub fn regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?mR){pattern}")).expect("detection's regexes are valid")
}

#[derive(Debug, Clone)]
pub struct Folder<'a> {
    root: &'a Path,
    pub path: RelPath,
    /// Those of the whole project.
    files: &'a [RelPath],
    /// Whether its checks will run in a container, whose programs cannot be seen from here.
    pub is_contained: bool,
}

impl<'a> Folder<'a> {
    pub fn new(root: &'a Path, path: RelPath, files: &'a [RelPath]) -> Self {
        Self { root, path, files, is_contained: false }
    }

    pub fn in_container(self, is_contained: bool) -> Self {
        Self { is_contained, ..self }
    }

    /// The project's folders down to `depth`, each before those inside it.
    pub fn subfolders(&self, depth: usize) -> impl Iterator<Item = Self> {
        let parents = self.files.iter().flat_map(|file| file.ancestors().skip(1));
        let near: BTreeSet<_> =
            parents.filter(|path| path.as_str().split('/').count() <= depth).collect();
        near.into_iter().map(|path| Self { path, ..self.clone() })
    }

    /// This folder and those above it, each with the way there: nothing, `../` and so on.
    pub fn upward(&self) -> impl Iterator<Item = (Self, String)> {
        let paths = self.path.ancestors().enumerate();
        paths.map(|(steps, path)| (Self { path, ..self.clone() }, "../".repeat(steps)))
    }

    pub fn has(&self, name: &str) -> bool {
        self.path.join(name).under(self.root).exists()
    }

    /// The first of `names` that exists.
    pub fn first<'n>(&self, names: &[&'n str]) -> Option<&'n str> {
        names.iter().copied().find(|name| self.has(name))
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        self.first(names).is_some()
    }

    /// The files that a glob from this folder matches, as paths from this folder.
    pub fn find(&self, glob: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let set: PatternSet =
            Pattern::new(glob).iter().map(|glob| glob.under(&self.path)).collect();
        let start = self.path.as_str().len();
        let files = self.files.iter().filter(move |file| set.covers(file));
        files.map(move |file| file.as_str()[start..].trim_start_matches('/'))
    }

    pub fn holds(&self, glob: &str) -> bool {
        self.find(glob).next().is_some()
    }

    /// Empty if the file cannot be read.
    pub fn text(&self, name: &str) -> String {
        let bytes = config::read_file(&self.path.join(name).under(self.root)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()
    }

    /// `null` if the file cannot be parsed.
    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.text(name)).unwrap_or_default()
    }

    /// Whether `pattern` matches on a line of one of these files.
    pub fn mentions<'n>(&self, names: impl IntoIterator<Item = &'n str>, pattern: &str) -> bool {
        let regex = regex(pattern);
        names.into_iter().any(|name| regex.is_match(&self.text(name)))
    }

    /// Whether the project's own automation, here or above, matches `pattern`.
    pub fn automates(&self, pattern: &str) -> bool {
        self.upward().any(|(folder, _)| {
            let workflows = folder.workflows();
            folder.mentions(workflows.iter().map(String::as_str).chain(OTHER_AUTOMATION), pattern)
        })
    }

    fn workflows(&self) -> Vec<String> {
        let Ok(entries) = self.path.join(WORKFLOWS).under(self.root).read_dir() else {
            return Vec::new();
        };
        entries
            .flatten()
            .map(|file| format!("{WORKFLOWS}/{}", file.file_name().display()))
            .collect()
    }

    /// Whether a quick command that changes nothing succeeds here. In a container it is assumed to.
    pub fn runs(&self, script: &str) -> bool {
        if self.is_contained {
            return true;
        }
        let command = duct::cmd!("/bin/sh", "-c", script).dir(self.path.under(self.root));
        let command = command.env("RUSTUP_AUTO_INSTALL", "0").env("GOTOOLCHAIN", "local");
        let Ok(child) = command.stdin_null().stdout_null().stderr_null().start() else {
            return false;
        };
        let succeeded = matches!(child.wait_timeout(PROBE_TIMEOUT), Ok(Some(_)));
        let _ = child.kill();
        succeeded
    }
}
