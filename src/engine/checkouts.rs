//! Keeps a check to its own checkout, where git worktrees lie inside one another or share tools.
//!
//! It works through the environment, so it also reaches a tool that a script or a Makefile starts.

use std::io;
use std::path::{Path, PathBuf};

use super::preload::{self, Variables, quoted};
use crate::policy::Failure;
use crate::tree::git::{checkout_around, common_folder};

/// Where Claude Code makes its worktrees.
const WORKTREES: &str = ".claude/worktrees";
/// For Jest, Vitest, ESLint and other Node programs, which read no nested `.gitignore`.
const NODE_PRELOAD: &str = include_str!("hide_worktrees.cjs");

/// The check's own variables, with those that keep other checkouts out of its run in `dir`.
pub fn environment(root: &Path, dir: &Path, own: &Variables) -> io::Result<Variables> {
    let mut variables = own.clone();
    let mut prepend = |name: &str, text: String, separator: &str| {
        preload::prepend(&mut variables, name, text, separator);
    };

    let worktrees = root.join(WORKTREES);
    if holds_a_folder(&worktrees) {
        // An agent's sandbox may forbid it, and most tools do without.
        let _ = write_ignore_file(&worktrees);
        prepend("NODE_OPTIONS", preload::required(root, "hide-worktrees", NODE_PRELOAD)?, " ");
        // A project's own `norecursedirs` drops pytest's rule against hidden folders.
        prepend("PYTEST_ADDOPTS", format!("--ignore={}", quoted(&worktrees)), " ");
    }

    let search_path = preload::value(own, "PATH").unwrap_or_default();
    let sources = sources_installed_elsewhere(dir, &search_path).unwrap_or_default();
    if !sources.is_empty() {
        prepend("PYTHONPATH", sources.join(":"), ":");
    }
    Ok(variables)
}

/// Why a failure says nothing of this checkout: each file that it names lies in other worktrees.
pub fn complaint(failures: &[Failure]) -> Option<String> {
    let mut files = failures.iter().filter_map(|failure| failure.file.as_ref()).peekable();
    (files.peek().is_some() && files.all(|file| Path::new(file).starts_with(WORKTREES))).then(
        || format!("it failed on another checkout; exclude {WORKTREES} in the tool's own settings"),
    )
}

fn holds_a_folder(folder: &Path) -> bool {
    entries(folder).any(|entry| entry.is_dir())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// For Ruff, Black and all else that reads `.gitignore`. The rule names the worktrees and not
/// their files, so it hides nothing from a run inside one.
fn write_ignore_file(worktrees: &Path) -> io::Result<()> {
    let file = worktrees.join(".gitignore");
    if file.exists() { Ok(()) } else { fs_err::write(file, "/*\n") }
}

/// This checkout's folders, of which a Python environment in reach imports another worktree's copy.
///
/// An editable install names its source folder in a `.pth` file, which `PYTHONPATH` outranks.
fn sources_installed_elsewhere(dir: &Path, search_path: &str) -> Option<Vec<String>> {
    let checkout = checkout_around(dir)?;
    let repository = common_folder(checkout).filter(|shared| shared.join("worktrees").exists())?;
    let active = std::env::split_paths(search_path).filter_map(|bin| Some(bin.parent()?.into()));
    let environments = [dir.join(".venv"), dir.join("venv")].into_iter().chain(active);
    let own_copy = |source: PathBuf| {
        let other = checkout_around(&source).filter(|other| *other != checkout)?;
        let own = checkout.join(source.strip_prefix(other).ok()?);
        (common_folder(other)? == repository).then(|| own.to_string_lossy().into_owned())
    };
    Some(environments.flat_map(|folder| editable_sources(&folder)).filter_map(own_copy).collect())
}

fn editable_sources(environment: &Path) -> Vec<PathBuf> {
    let is_environment =
        ["pyvenv.cfg", "conda-meta"].iter().any(|it| environment.join(it).exists());
    if !is_environment {
        return Vec::new();
    }
    let texts: Vec<_> = entries(&environment.join("lib"))
        .flat_map(|version| entries(&version.join("site-packages")))
        .filter(|file| file.extension().is_some_and(|ending| ending == "pth"))
        .filter_map(|file| std::fs::read_to_string(file).ok())
        .collect();
    let lines = texts.iter().flat_map(|text| text.lines());
    lines.map(PathBuf::from).filter(|source| source.is_absolute()).collect()
}
