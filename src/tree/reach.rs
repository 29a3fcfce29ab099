//! Which files belong to a snapshot.

use std::ffi::CStr;
use std::hash::{Hash, Hasher};
use std::io;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::platform::OpenFolder;
use crate::policy::{PatternSet, Phase, Protect, RelPath, WORK_FOLDER};

/// What tools leave behind. It never counts, even among locked files.
const CACHES: [&str; 21] = [
    ".git",
    WORK_FOLDER,
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".coverage",
    ".phpunit.cache",
    ".phpunit.result.cache",
    ".php-cs-fixer.cache",
    ".phpcs-cache",
    ".phpcs.cache",
    ".eslintcache",
    ".stylelintcache",
    ".nyc_output",
    ".parcel-cache",
    ".turbo",
    ".gradle",
    ".DS_Store",
    "Thumbs.db",
];
const CACHE_ENDINGS: [&str; 3] = [".swp", ".swo", ".tsbuildinfo"];

/// Once git ignores a folder of such a name, a wildcard does not reach into it.
const BUILT_OR_INSTALLED: [&str; 16] = [
    "vendor", ".venv", "venv", "target", "dist", "build", "out", "coverage", "var", "tmp", ".tox",
    ".nox", ".next", ".nuxt", ".cache", ".yarn",
];

/// A file by which a folder shows that a package manager or a compiler made it.
const INSTALLED_MARKS: [&CStr; 3] = [c"pyvenv.cfg", c"CACHEDIR.TAG", c"composer/installed.json"];

/// The globs that a scan follows where git would not look.
#[derive(Debug, Clone, Default)]
pub struct Reach {
    /// Read even where git ignores them.
    pub guarded: PatternSet,
    pub except: PatternSet,
    /// Leaves out everything else.
    pub only_guarded: bool,
}

impl Reach {
    pub fn of(protect: &Protect, phase: Phase) -> Self {
        let tests = phase.locks_tests().then_some(&protect.tests);
        let sets = [&protect.paths, &protect.watch].into_iter().chain(tests);
        let guarded = sets.flat_map(|set| set.patterns().iter().cloned()).collect();
        Self { guarded, except: protect.except.clone(), only_guarded: false }
    }

    pub(super) fn key(&self) -> u64 {
        let mut hasher = Xxh3::new();
        (self.guarded.patterns(), self.except.patterns()).hash(&mut hasher);
        hasher.finish()
    }

    pub(super) fn guards(&self, file: &RelPath) -> bool {
        self.guarded.covers(file) && !self.except.covers(file)
    }

    /// Whether `folder`, which git ignores, is one that only a glob that names it reaches into.
    pub(super) fn passes_over(&self, folder: &RelPath) -> bool {
        !self.only_guarded
            && BUILT_OR_INSTALLED.contains(&folder.name())
            && !self.guarded.covers_all_in(folder)
    }

    /// Whether a guarded file could lie in `folder`, going by the globs that spell out `named`.
    pub(super) fn enters(&self, folder: &RelPath, named: &RelPath) -> bool {
        self.guarded.may_reach_into(folder, named) && !self.except.covers_all_in(folder)
    }
}

/// How much of a folder a snapshot holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Standing {
    /// All that git does not ignore.
    #[default]
    Plain,
    /// Only what is guarded, tracked or wanted.
    Ignored,
    /// The same, and a glob must name the folder to reach into it.
    Installed,
}

pub(super) fn is_cache(path: &RelPath) -> bool {
    let name = path.name();
    CACHES.contains(&name)
        || CACHE_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || (name == "worktrees" && path.parent().is_some_and(|above| above.name() == ".claude"))
}

/// Whether `path` can never count as a change.
pub fn lies_in_cache(path: &RelPath) -> bool {
    path.ancestors().any(|path| is_cache(&path))
}

/// Whether `name` shows that it holds installed packages, build output or another worktree.
pub(super) fn is_marked_installed(parent: &OpenFolder, name: &CStr) -> io::Result<bool> {
    let Some(folder) = parent.child(name)? else { return Ok(false) };
    for mark in INSTALLED_MARKS {
        if folder.stat(mark)?.is_some() {
            return Ok(true);
        }
    }
    let link = folder.open_file(c".git")?.and_then(|file| io::read_to_string(file).ok());
    Ok(link.is_some_and(|text| text.rsplit('/').nth(1) == Some("worktrees")))
}
