//! Looks at a project and proposes its first `verify.toml`.

mod compose;
mod ecosystems;
mod folder;
mod preset;
mod render;
mod stack;

use std::path::Path;

use ignore::{DirEntry, WalkBuilder};

use crate::policy::RelPath;
use ecosystems::{ECOSYSTEMS, Ecosystem};
use folder::Folder;
use stack::Stack;

/// Where the `#:schema` line of a new policy points, inside the work folder.
///
/// With `.json` at its end, `prettier --check .` would judge it.
pub const SCHEMA_FILE: &str = "schema";

/// How far below the root a project is looked for.
const DEPTH: usize = 3;

/// Manifests in these belong to someone else's code, or to none that is shipped.
const ASIDE: [&str; 20] = [
    "node_modules",
    "vendor",
    "venv",
    "third_party",
    "example",
    "examples",
    "samples",
    "templates",
    "docs",
    "test",
    "tests",
    "testdata",
    "fixtures",
    "fuzz",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "demo",
    "playground",
];

#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    /// The command that runs the tests, in place of any detection.
    pub command: Option<&'a str>,
    pub no_container: bool,
}

#[derive(Debug)]
pub struct Proposal {
    pub policy: String,
    /// One line for each stack that was found.
    pub found: Vec<String>,
    /// What the user has to do before the checks can pass.
    pub advice: Vec<String>,
}

/// `None` when nothing in the project says how to check it.
pub fn propose(root: &Path, options: Options) -> Option<Proposal> {
    let files = list_files(root);
    let top = Folder::new(root, RelPath::root(), &files);
    let stacks = match options.command {
        Some(command) => vec![ecosystems::with_command(&top, command)],
        None => detect(&top, options.no_container),
    };
    let mut advice: Vec<_> = stacks.iter().flat_map(Stack::advice).collect();
    advice.dedup();
    (!stacks.is_empty()).then(|| Proposal {
        policy: render::policy(&stacks),
        found: stacks.iter().map(Stack::to_string).collect(),
        advice,
    })
}

fn detect(top: &Folder, no_container: bool) -> Vec<Stack> {
    let mut found: Vec<(&Ecosystem, Stack)> = Vec::new();
    for folder in top.subfolders(DEPTH).filter(|folder| !is_aside(&folder.path)) {
        for ecosystem in ECOSYSTEMS.iter().filter(|ecosystem| (ecosystem.is_in)(&folder)) {
            let is_around = |(outer, stack): &(&Ecosystem, Stack)| {
                outer.name == ecosystem.name
                    && stack.has_tests()
                    && folder.path.starts_with(&stack.folder)
            };
            if !found.iter().any(is_around) || (ecosystem.stands_alone)(&folder) {
                let service = compose::service(&folder, ecosystem).filter(|_| !no_container);
                let stack = (ecosystem.inspect)(&folder.clone().in_container(service.is_some()));
                found.push((ecosystem, Stack { service, ..stack }));
            }
        }
    }
    let mut stacks: Vec<_> = found.into_iter().map(|(_, stack)| stack).collect();
    if !stacks.iter().any(Stack::has_tests) {
        stacks.extend(ecosystems::by_build_file(top));
    }
    if stacks.iter().any(Stack::has_checks) {
        stacks.retain(Stack::has_checks);
    } else {
        stacks.truncate(1);
        stacks.iter_mut().for_each(Stack::expect_tests);
    }
    stacks
}

fn is_aside(folder: &RelPath) -> bool {
    folder.as_str().split('/').any(|name| name.starts_with(['.', '_']) || ASIDE.contains(&name))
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
