//! Finds the checks that a project's CI runs, through its task runners and scripts.
//!
//! It only reads: no script of the project is run.

mod call;
mod ci;
mod packages;
mod python;
mod recipes;
pub mod shell;
mod tasks;
mod tools;

pub use call::Call;
pub use recipes::{JUSTFILES, MAKEFILES};
pub use tools::Role;

use super::folder::Folder;
use crate::policy::RelPath;
use tools::Tool;

/// How many tasks one line of the CI may lead to. Tasks can call one another without end.
const MOST_TASKS: usize = 300;

/// Words that run the command which follows them.
const LAUNCHERS: [&str; 37] = [
    "if",
    "then",
    "else",
    "do",
    "!",
    "time",
    "timeout",
    "exec",
    "env",
    "sudo",
    "sh",
    "bash",
    "xvfb-run",
    "docker",
    "docker-compose",
    "npx",
    "bunx",
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "cross-env",
    "dotenv",
    "c8",
    "nyc",
    "uv",
    "uvx",
    "poetry",
    "pipenv",
    "pdm",
    "hatch",
    "python",
    "python3",
    "coverage",
    "php",
    "bundle",
    "go",
];
/// After a launcher, these words install a tool and do not run it.
const INSTALLING: [&str; 8] = ["install", "add", "i", "get", "update", "pip", "build", "pull"];
/// A launcher's options whose value may be named like a tool.
const NAMING_OPTIONS: [&str; 6] =
    ["--with", "--group", "--only-group", "--extra", "--from", "--package"];
/// Programs that are no check, whatever words follow.
const CHORES: [&str; 22] = [
    "echo", "printf", "test", "[", "[[", "git", "gh", "cp", "mv", "rm", "mkdir", "cat", "ls",
    "sed", "grep", "chmod", "curl", "export", "for", "source", "mysql", "psql",
];
const CHECK_WORDS: [&str; 9] =
    ["test", "tests", "lint", "check", "checks", "typecheck", "spec", "e2e", "nox"];
/// What a developer runs where there is no CI.
const USUAL_TASKS: [&str; 8] = [
    "make test",
    "make lint",
    "make check",
    "just test",
    "just lint",
    "just check",
    "task test",
    "task lint",
];

/// A shell script, and where it runs.
#[derive(Debug, Clone)]
struct Script {
    dir: RelPath,
    text: String,
    /// Its name in `package.json`.
    task: Option<String>,
    is_portable: bool,
}

impl Script {
    fn new(dir: &RelPath, text: &str) -> Self {
        Self { dir: dir.clone(), text: text.to_owned(), task: None, is_portable: true }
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
        let usual = USUAL_TASKS.iter().map(|line| Script::new(&top.path, line));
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
        let calls = scripts.iter().flat_map(|script| Walk::from(top, script));
        found.extend(calls.map(|call| (file.clone(), call)));
    }
    found
}

/// The checks that a shell line runs from `folder`.
pub fn calls(folder: &Folder, line: &str) -> Vec<Call> {
    Walk::from(&folder.top(), &Script::new(&folder.path, line))
}

/// A walk through the tasks that one script leads to.
struct Walk<'a> {
    top: &'a Folder<'a>,
    entered: Vec<(RelPath, Vec<String>)>,
    calls: Vec<Call>,
}

impl<'a> Walk<'a> {
    fn from(top: &'a Folder<'a>, script: &Script) -> Vec<Call> {
        let mut walk = Self { top, entered: Vec::new(), calls: Vec::new() };
        walk.script(script.clone());
        walk.calls
    }

    fn script(&mut self, mut script: Script) {
        for words in shell::commands(&script.text) {
            if let [command, path] = &words[..]
                && command == "cd"
            {
                script.move_to(self.top, &script.dir.clone(), path);
            } else {
                self.command(&script, &words);
            }
        }
    }

    fn command(&mut self, script: &Script, words: &[String]) {
        let (variables, words) = without_variables(words);
        let Some(first) = words.first().filter(|it| !CHORES.contains(&it.as_str())) else { return };
        let is_launcher = LAUNCHERS.contains(&shell::program(first)) || first.starts_with('$');
        let blank = Call {
            tool: None,
            start: words.to_vec(),
            arguments: Vec::new(),
            variables,
            dir: script.dir.clone(),
            task: script.task.clone(),
            is_portable: script.is_portable && !words.iter().any(|word| word.starts_with('+')),
        };
        let found_before = self.calls.len();
        for at in 0..if is_launcher { words.len() } else { 1 } {
            if at > 0 && INSTALLING.contains(&words[at].as_str()) {
                return;
            }
            let is_value = at > 0 && NAMING_OPTIONS.contains(&words[at - 1].as_str());
            if !is_value && (self.tool(&blank, &words[at..]) || self.task(script, &words[at..])) {
                break;
            }
        }
        if self.calls.len() == found_before && is_named_like_a_check(words) && self.is_new(&blank) {
            self.calls.push(blank);
        }
    }

    /// Whether the call is no task that was walked before, nor a tool that is told not to judge.
    fn is_new(&self, call: &Call) -> bool {
        let visits =
            self.entered.iter().filter(|it| it.0 == call.dir && call.start.ends_with(&it.1));
        visits.count() <= 1 && Tool::starting(&call.start).is_none()
    }

    fn tool(&mut self, blank: &Call, words: &[String]) -> bool {
        let words = in_usual_order(words);
        let Some((tool, length)) = Tool::starting(&words) else { return false };
        let (start, arguments) = words.split_at(length);
        let mut start = start.to_vec();
        shell::program(&words[0]).clone_into(&mut start[0]);
        if tool.judges_with(arguments) {
            let arguments = arguments.to_vec();
            self.calls.push(Call { tool: Some(tool), start, arguments, ..blank.clone() });
        }
        true
    }

    fn task(&mut self, caller: &Script, words: &[String]) -> bool {
        let Some(scripts) = tasks::scripts(&self.top.join(caller.dir.as_str()), words) else {
            return false;
        };
        let task = (caller.dir.clone(), words.to_vec());
        let is_due = !self.entered.contains(&task) && self.entered.len() < MOST_TASKS;
        self.entered.push(task);
        for script in scripts.into_iter().filter(|_| is_due) {
            self.script(Script { is_portable: script.is_portable && caller.is_portable, ..script });
        }
        true
    }
}

/// The assignments that come before a command, and the rest.
fn without_variables(words: &[String]) -> (Vec<String>, &[String]) {
    let is_assignment = |word: &String| !word.starts_with('-') && word.contains('=');
    let length = words.iter().take_while(|it| is_assignment(it) || *it == "cross-env").count();
    (words[..length].iter().filter(|word| is_assignment(word)).cloned().collect(), &words[length..])
}

/// Drops Cargo's `+toolchain`, and brings Node's `--test` to the front of its options.
fn in_usual_order(words: &[String]) -> Vec<String> {
    let mut words: Vec<_> = words.iter().filter(|word| !word.starts_with('+')).cloned().collect();
    if let Some(at) = words.iter().position(|word| word == "--test").filter(|_| words[0] == "node")
    {
        words[1..=at].rotate_right(1);
    }
    words
}

/// Another repository's workflow counts, since what it runs cannot be read.
fn is_named_like_a_check(words: &[String]) -> bool {
    let named = words.iter().filter(|word| !word.starts_with('-')).take(3);
    let mut parts = named.flat_map(|word| word.split(|letter: char| !letter.is_alphanumeric()));
    words[0] == "workflow" || parts.any(|part| CHECK_WORDS.contains(&&*part.to_lowercase()))
}
