//! Questions about one folder of the project.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Output;
use std::time::Duration;

use ignore::{DirEntry, WalkBuilder};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use regex::Regex;
use serde_json::Value as Json;
use yaml_rust2::{Yaml, YamlLoader};

use super::Call;
use crate::config;
use crate::platform::process::ProcessGroup;
use crate::policy::{Pattern, PatternSet, RelPath};

const PROBE_TIMEOUT: Duration = Duration::from_secs(20);

/// One of detection's own regexes. `^` and `$` match at each line.
pub fn regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?mR){pattern}")).expect("detection's regexes are valid")
}

/// The files of the whole project, which are listed when first asked for.
pub type Files = OnceCell<Vec<RelPath>>;

#[derive(Debug, Clone)]
pub struct Folder<'a> {
    root: &'a Path,
    pub path: RelPath,
    files: &'a Files,
    /// The checks of the whole project's CI, each with the file that asks for it.
    automation: &'a [(String, Call)],
    /// Whether its checks will run in a container, whose programs cannot be seen from here.
    pub is_contained: bool,
}

impl<'a> Folder<'a> {
    /// The project's root.
    pub fn new(root: &'a Path, files: &'a Files, automation: &'a [(String, Call)]) -> Self {
        Self { root, path: RelPath::root(), files, automation, is_contained: false }
    }

    fn files(&self) -> &'a [RelPath] {
        self.files.get_or_init(|| list_files(self.root))
    }

    pub fn top(&self) -> Self {
        Self { path: RelPath::root(), ..self.clone() }
    }

    pub fn join(&self, path: &str) -> Self {
        Self { path: self.path.join(path), ..self.clone() }
    }

    pub fn in_container(self, is_contained: bool) -> Self {
        Self { is_contained, ..self }
    }

    /// The project's folders down to `depth`, each before those inside it.
    pub fn subfolders(&self, depth: usize) -> impl Iterator<Item = Self> {
        let parents = self.files().iter().flat_map(|file| file.ancestors().skip(1));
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
        let files = self.files().iter().filter(move |file| set.covers(file));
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

    /// `null` if the file cannot be parsed. Only a `package.json` is held to strict JSON.
    pub fn json(&self, name: &str) -> Json {
        let text = self.text(name);
        if name == "package.json" {
            return serde_json::from_str(&text).unwrap_or_default();
        }
        let root = CstRootNode::parse(&text, &ParseOptions::default());
        root.ok().and_then(|root| root.to_serde_value()).unwrap_or_default()
    }

    /// `null` if the file is missing, empty or cannot be parsed.
    pub fn toml(&self, name: &str) -> Json {
        let text = self.text(name);
        if text.is_empty() { Json::Null } else { toml::from_str(&text).unwrap_or_default() }
    }

    /// A bad value if the file cannot be parsed.
    pub fn yaml(&self, name: &str) -> Yaml {
        let text = self.text(name);
        // GitHub and Compose accept a closing bracket right below its key. Strict YAML does not.
        let lenient = |_| YamlLoader::load_from_str(&regex(r"^ *[\]}]").replace_all(&text, "  $0"));
        let documents = YamlLoader::load_from_str(&text).or_else(lenient).unwrap_or_default();
        documents.into_iter().next_back().unwrap_or(Yaml::BadValue)
    }

    /// The sorted names in a folder, hidden or not.
    pub fn names_in(&self, folder: &str) -> BTreeSet<String> {
        let entries = self.path.join(folder).under(self.root).read_dir().into_iter().flatten();
        entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// Whether `pattern` matches on a line of one of these files.
    pub fn mentions<'n>(&self, names: impl IntoIterator<Item = &'n str>, pattern: &str) -> bool {
        let regex = regex(pattern);
        names.into_iter().any(|name| regex.is_match(&self.text(name)))
    }

    /// Whether `pattern` matches in one of the CI's own scripts.
    pub fn ci_mentions(&self, pattern: &str) -> bool {
        let (regex, files) = (regex(pattern), super::ci::scripts(&self.top()));
        files.iter().flat_map(|(_, scripts)| scripts).any(|script| regex.is_match(&script.text))
    }

    pub fn automation(&self) -> &'a [(String, Call)] {
        self.automation
    }

    /// The checks that the CI runs in this folder.
    pub fn ci_calls(&self) -> impl Iterator<Item = &'a Call> {
        self.automation.iter().map(|(_, call)| call).filter(|call| call.dir == self.path)
    }

    /// Whether the CI runs `tool`, here or above.
    pub fn ci_runs(&self, tool: &str) -> bool {
        self.automation.iter().any(|(_, call)| call.is(tool) && self.path.starts_with(&call.dir))
    }

    /// Whether the CI runs any linter here. If so, it decides which are used: settings may be stale.
    pub fn ci_lints(&self) -> bool {
        self.ci_calls().any(Call::is_linter)
    }

    /// The arguments with which the CI first runs `tool` here, of those that work anywhere.
    pub fn ci_arguments(&self, tool: &str) -> Option<Vec<String>> {
        self.ci_calls().filter(|call| call.is(tool)).find_map(Call::portable_arguments)
    }

    /// Whether a program of this name, which needs no quoting, is on the PATH.
    pub fn has_program(&self, name: &str) -> bool {
        !self.is_contained && self.runs(&format!("command -v {name}"))
    }

    /// Whether a quick command that changes nothing succeeds here. In a container it is assumed to.
    pub fn runs(&self, script: &str) -> bool {
        self.is_contained || self.probe(script).is_some_and(|ended| ended.status.success())
    }

    /// Whether a command finds its tool, and soon ends with a failure.
    pub fn fails(&self, script: &str) -> bool {
        let has_failed = |ended: Output| {
            let said = String::from_utf8_lossy(&ended.stderr);
            !ended.status.success() && !regex("^(/bin/)?(ba)?sh: |: not found$").is_match(&said)
        };
        !self.is_contained && self.probe(script).is_some_and(has_failed)
    }

    /// `None` if the command does not end in time.
    fn probe(&self, script: &str) -> Option<Output> {
        let command = duct::cmd!("/bin/sh", "-c", script).dir(self.path.under(self.root));
        let command = command.env("RUSTUP_AUTO_INSTALL", "0").env("GOTOOLCHAIN", "local");
        let command = command.before_spawn(|command| {
            command.process_group(0);
            Ok(())
        });
        let child = command.unchecked().stdin_null().stdout_null().stderr_capture().start().ok()?;
        let ended = child.wait_timeout(PROBE_TIMEOUT).ok().flatten().cloned();
        if ended.is_none() {
            child.pids().into_iter().filter_map(ProcessGroup::led_by).for_each(ProcessGroup::kill);
        }
        ended
    }
}

/// The project's own files, sorted: none that is ignored, hidden or installed.
fn list_files(root: &Path) -> Vec<RelPath> {
    let mut walk = WalkBuilder::new(root);
    let entries = walk.require_git(false).filter_entry(|entry| !is_installed(entry)).build();
    let files =
        entries.flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let mut files: Vec<_> = files.filter_map(|entry| RelPath::within(root, entry.path())).collect();
    files.sort();
    files
}

/// Whether this is a folder of packages, a virtual environment or a build's output.
fn is_installed(entry: &DirEntry) -> bool {
    let is_marked = |mark| entry.path().join(mark).exists();
    entry.file_type().is_some_and(|kind| kind.is_dir())
        && (matches!(entry.file_name().to_str(), Some("node_modules" | "vendor"))
            || is_marked("pyvenv.cfg")
            || is_marked("CACHEDIR.TAG"))
}
