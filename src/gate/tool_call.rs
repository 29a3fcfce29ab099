//! A tool call, as any client's adapter describes it.

use std::path::PathBuf;
use std::time::Duration;

const LABEL_CHARACTERS: usize = 200;
const SECRET_NAMES: [&str; 6] = ["token", "secret", "pass", "key", "auth", "bearer"];

#[derive(Debug, Clone, Copy)]
pub struct ToolCall<'a> {
    pub id: Option<&'a str>,
    pub action: Action<'a>,
    pub by_subagent: bool,
    pub by_verifier: bool,
    /// Something goes on writing after its end: another hook for an edit, a job for a command.
    pub lingers: bool,
    /// Known at its end, with some clients.
    pub duration: Option<Duration>,
}

#[derive(Debug, Clone, Copy)]
pub enum Action<'a> {
    /// Writes these files and no other.
    Edit(&'a [PathBuf]),
    /// Writes these files of the client's own, which are no work of the agent's.
    Plan(&'a [PathBuf]),
    /// May write anywhere.
    Run(&'a Script<'a>),
    /// Takes the agent into or out of a worktree.
    Move,
    /// Writes nothing.
    Read,
}

/// What is known of a shell command. For other tools it is empty.
#[derive(Debug, Default)]
pub struct Script<'a> {
    pub text: &'a str,
    /// The folders that it may work in, beside the current one.
    pub folders: Vec<PathBuf>,
    /// The files of installed packages that it names and may write. No look would see them.
    pub packaged: Vec<PathBuf>,
    /// It changes nothing that the checks run in, such as a variable or an installed package.
    pub is_plain: bool,
    /// The same, of all that it does after `verify run`.
    pub ends_plain: bool,
}

/// The start of a command, without the words that may be secrets.
pub(super) fn label_of(command: &str) -> String {
    let start: String = command.chars().take(LABEL_CHARACTERS).collect();
    let names_secret = |word: &str| SECRET_NAMES.iter().any(|it| word.to_lowercase().contains(it));
    let mut is_value = false;
    let mask = |word: &str| {
        let was_announced =
            std::mem::replace(&mut is_value, names_secret(word) && !word.contains(['=', '/', '.']));
        match word.split_once('=') {
            _ if was_announced || (word.contains("://") && word.contains('@')) => "…".to_owned(),
            Some((name, _)) if names_secret(name) => format!("{name}=…"),
            _ => word.to_owned(),
        }
    };
    start.split(' ').map(mask).collect::<Vec<_>>().join(" ")
}
