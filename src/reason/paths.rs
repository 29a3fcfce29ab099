//! Turns the paths that a tool prints into the project's.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;

use super::Site;
use crate::policy::RelPath;

/// Folders of other people's code.
const DEPENDENCIES: [&str; 8] = [
    "vendor",
    "node_modules",
    "site-packages",
    "dist-packages",
    ".venv",
    ".cargo",
    ".tox",
    ".bundle",
];
/// The search for a file known only by its name gives up after this many entries.
const SEARCH_LIMIT: usize = 50_000;
const KNOWN_LIMIT: usize = 1000;

pub struct Paths<'a> {
    site: Site<'a>,
    /// Every spelling of the root, without a final slash, the longest first.
    roots: OnceCell<Vec<String>>,
    files: OnceCell<Vec<RelPath>>,
    /// Logs repeat a few paths without end.
    known: RefCell<HashMap<String, Option<RelPath>>>,
}

impl<'a> Paths<'a> {
    pub fn new(site: Site<'a>) -> Self {
        Self { site, roots: OnceCell::new(), files: OnceCell::new(), known: RefCell::default() }
    }

    /// The file of the project's own code that `printed` names.
    pub fn own(&self, printed: &str) -> Option<String> {
        let is_own =
            |path: &RelPath| !path.as_str().split('/').any(|part| DEPENDENCIES.contains(&part));
        self.existing(printed).filter(is_own).map(|path| path.as_str().to_owned())
    }

    /// `file` as seen from `folder`, or from its longest ending that has it: a Go package's name
    /// only ends like its folder.
    pub fn in_folder(&self, folder: &str, file: &str) -> Option<String> {
        let folder = self.shorten(&format!("{folder}/"));
        let file = file.strip_prefix(&format!("{}/", self.site.dir.as_str())).unwrap_or(file);
        let starts = [0].into_iter().chain(folder.match_indices('/').map(|(at, _)| at + 1));
        let endings = starts.map(|at| &folder[at..]).filter(|ending| !ending.is_empty());
        let mut paths = endings.flat_map(|ending| self.candidates(&format!("{ending}{file}")));
        Some(paths.find(|path| path.under(self.site.root).is_file())?.as_str().to_owned())
    }

    /// `printed` from the project's root if it lies there, else as it is.
    pub fn shown(&self, printed: &str) -> String {
        let path = self.existing(printed).or_else(|| self.candidates(printed).into_iter().next());
        path.map_or_else(|| printed.to_owned(), |path| path.as_str().to_owned())
    }

    /// Takes the root off each path in `text`.
    pub fn shorten(&self, text: &str) -> String {
        self.roots().iter().filter(|root| !root.is_empty()).fold(text.to_owned(), |text, root| {
            let text = text.replace(&format!("file://{root}/"), "");
            let prefix = format!("{root}/");
            let mut parts = text.split(&prefix);
            let mut short = parts.next().unwrap_or_default().to_owned();
            for part in parts {
                if short.ends_with(|c: char| c.is_alphanumeric() || "._-/".contains(c)) {
                    short.push_str(&prefix);
                }
                short.push_str(part);
            }
            short
        })
    }

    fn existing(&self, printed: &str) -> Option<RelPath> {
        let mut known = self.known.borrow_mut();
        if known.len() >= KNOWN_LIMIT {
            known.clear();
        }
        known.entry(printed.to_owned()).or_insert_with(|| self.look_up(printed)).clone()
    }

    fn look_up(&self, printed: &str) -> Option<RelPath> {
        let mut candidates = self.candidates(printed).into_iter();
        candidates
            .find(|path| path.under(self.site.root).is_file())
            .or_else(|| self.by_ending(printed))
    }

    /// A relative path starts at the tool's folder or, as in a Cargo workspace, above it.
    fn candidates(&self, printed: &str) -> Vec<RelPath> {
        let decoded = printed
            .strip_prefix("file://")
            .map(|url| percent_encoding::percent_decode_str(url).decode_utf8_lossy());
        let printed = decoded.as_deref().unwrap_or(printed);
        let mut paths: Vec<_> = if printed.starts_with('/') {
            let inside = |root: &String| printed.strip_prefix(root.as_str())?.strip_prefix('/');
            self.roots().iter().filter_map(inside).map(RelPath::new).collect()
        } else {
            let folders = self.site.dir.ancestors();
            folders.map(|folder| folder.join(printed)).collect()
        };
        paths.retain(|path| !path.is_outside() && !path.is_root());
        paths
    }

    /// Go and Java print a file's name alone, a workspace's tools start from a package, and a
    /// regex may take a space for the start of a path. One that fits several files stays as it is.
    fn by_ending(&self, printed: &str) -> Option<RelPath> {
        if printed.starts_with('/') || !printed.contains('.') {
            return None;
        }
        let ending = RelPath::new(printed);
        let files = self.files.get_or_init(|| files_under(self.site.root, self.site.dir));
        let mut matching = files.iter().filter(|file| {
            file.as_str()
                .strip_suffix(ending.as_str())
                .is_some_and(|rest| rest.ends_with(['/', ' ']))
        });
        let first = matching.next()?;
        Some(if matching.next().is_none() { first.clone() } else { ending.clone() })
    }

    fn roots(&self) -> &[String] {
        self.roots.get_or_init(|| {
            let real = self.site.root.canonicalize().ok();
            let host = [Some(self.site.root), real.as_deref()].into_iter().flatten();
            let spellings = host.filter_map(Path::to_str).chain(self.site.container_root);
            let mut roots: Vec<_> =
                spellings.map(|root| root.trim_end_matches('/').to_owned()).collect();
            roots.sort_by_key(|root| std::cmp::Reverse(root.len()));
            roots.dedup();
            roots
        })
    }
}

fn files_under(root: &Path, dir: &RelPath) -> Vec<RelPath> {
    let walk = ignore::WalkBuilder::new(dir.under(root))
        .filter_entry(|entry| !DEPENDENCIES.iter().any(|name| entry.file_name() == *name))
        .build();
    let files = walk
        .flatten()
        .take(SEARCH_LIMIT)
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.filter_map(|entry| RelPath::within(root, entry.path())).collect()
}
