//! Finds the tools that a command or a project's CI runs, through task runners and scripts.
//!
//! Scripts are read, never run. Only the probes that `init` makes through [`Folder`] run commands.

mod call;
mod ci;
mod folder;
mod packages;
mod python;
mod recipes;
pub mod shell;
mod tasks;
mod tools;
mod walk;

pub use call::Call;
pub use folder::{Files, Folder, regex};
pub use recipes::{JUSTFILES, MAKEFILES};
pub use tools::Role;

use crate::policy::RelPath;
use walk::Walk;

/// What a developer runs where there is no CI.
const TASK_RUNNERS: [&str; 3] = ["make", "just", "task"];
const USUAL_TASKS: [&str; 3] = ["test", "lint", "check"];

/// A shell script, and where it runs.
#[derive(Debug, Clone)]
struct Script {
    dir: RelPath,
    text: String,
    /// Its name in `package.json`.
    task: Option<String>,
    /// Assignments that are in force, the latest last.
    variables: Vec<String>,
    is_portable: bool,
    is_plain: bool,
}

impl Script {
    fn new(dir: &RelPath, text: &str) -> Self {
        Self {
            dir: dir.clone(),
            text: text.to_owned(),
            task: None,
            variables: Vec::new(),
            is_portable: true,
            is_plain: true,
        }
    }

    /// A folder that the project lacks is one that the CI makes, or that only it can name.
    fn move_to(&mut self, folder: &Folder, from: &RelPath, path: &str) {
        let dir = from.join(shell::unquoted(path));
        if folder.top().has(dir.as_str()) && !dir.as_str().starts_with("..") {
            self.dir = dir;
        } else {
            self.is_portable = false;
        }
    }
}

/// The project's checks, each with the file that asks for it.
pub fn read(top: &Folder) -> Vec<(String, Call)> {
    let mut files = ci::scripts(top);
    if files.is_empty() {
        let usual = TASK_RUNNERS.iter().flat_map(|runner| {
            USUAL_TASKS.map(|name| Script::new(&top.path, &format!("{runner} {name}")))
        });
        let defined =
            usual.filter(|it| tasks::scripts(top, &shell::commands(&it.text)[0]).is_some());
        files.push(("the task runner".to_owned(), defined.collect()));
    }
    if top.has(python::PRE_COMMIT_FILE) {
        let hooks = Script::new(&top.path, "pre-commit run");
        files.push((python::PRE_COMMIT_FILE.to_owned(), vec![hooks]));
    }
    let mut found = Vec::new();
    for (file, scripts) in files {
        let calls = scripts.iter().flat_map(|script| Walk::of(top, script).checks);
        found.extend(calls.map(|call| (file.clone(), call)));
    }
    found
}

/// The checks that a shell line runs from `folder`.
pub fn calls(folder: &Folder, line: &str) -> Vec<Call> {
    Walk::of(&folder.top(), &Script::new(&folder.path, line)).checks
}

/// Every command that a shell line comes down to, check or not, in the order in which they run.
pub fn commands(folder: &Folder, line: &str) -> Vec<Call> {
    Walk::of(&folder.top(), &Script::new(&folder.path, line)).commands
}
