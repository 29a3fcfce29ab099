//! Which files belong to a snapshot.

use std::ffi::CStr;
use std::hash::{Hash, Hasher};
use std::io;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::platform::OpenFolder;
use crate::policy::{PatternSet, Protect, RelPath, WORK_FOLDER};

/// The names that tools leave behind, one a line, under the headings that the file explains.
static LEFT_BY_TOOLS: LazyLock<[Vec<&str>; 3]> = LazyLock::new(|| {
    let mut groups = include_str!("left_by_tools.txt")
        .split("\n\n")
        .map(|group| group.lines().filter(|line| !line.starts_with('#')).collect());
    std::array::from_fn(|_| groups.next().unwrap_or_default())
});

/// Version control's folders and our own.
const NEVER_SCANNED: [&str; 3] = [".git", ".jj", WORK_FOLDER];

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
    pub fn of(protect: &Protect) -> Self {
        let Protect { paths, baselines, settings, tests, watch, except, .. } = protect;
        let sets = [paths, baselines, settings, tests, watch].into_iter();
        let guarded = sets.flat_map(|set| set.patterns().iter().cloned()).collect();
        Self { guarded, except: except.clone(), only_guarded: false }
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
        let [.., built_or_installed] = &*LEFT_BY_TOOLS;
        !self.only_guarded
            && built_or_installed.contains(&folder.name())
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
    let ([names, endings, _], name) = (&*LEFT_BY_TOOLS, path.name());
    names.contains(&name) || endings.iter().any(|it| name.ends_with(it)) || is_foreign(path)
}

/// Whether `path` is version control's, ours, or the folder of an agent's other checkouts.
fn is_foreign(path: &RelPath) -> bool {
    NEVER_SCANNED.contains(&path.name())
        || (path.name() == "worktrees" && path.parent().is_some_and(|it| it.name() == ".claude"))
}

/// Whether `path` counts as a change only if git tracks it, or an edit names it.
pub fn lies_in_cache(path: &RelPath) -> bool {
    path.ancestors().any(|path| is_cache(&path))
}

/// Whether `path` can never count as a change.
pub fn is_never_scanned(path: &RelPath) -> bool {
    path.ancestors().any(|path| is_foreign(&path))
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
