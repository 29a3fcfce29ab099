//! What the gate is told of a tool call.

use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Debug, Clone, Copy)]
pub struct ToolCall<'a> {
    pub id: &'a str,
    pub action: Action<'a>,
    pub by_subagent: bool,
    pub by_verifier: bool,
    pub in_background: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Action<'a> {
    /// Writes this file and no other.
    Edit(&'a Path),
    /// May write anywhere.
    Free(&'a Script<'a>),
    /// Takes the agent into or out of a worktree.
    Move,
    /// Writes nothing.
    Look,
}

/// What is known of a shell command. For other tools it is empty.
#[derive(Debug, Default)]
pub struct Script<'a> {
    pub text: &'a str,
    /// The folders that it may work in, beside the current one.
    pub folders: Vec<PathBuf>,
    /// The revisions that it merges with `--squash`.
    pub squashes: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct CallEnd<'a> {
    pub duration: Option<Duration>,
    /// Something may go on writing: another hook after an edit, or a job that a shell left behind.
    pub may_linger: bool,
    /// It was the plain command `verify run`, and its last line was `OK verify`.
    pub verified: bool,
    /// What it printed, if that may tell of failing tests.
    pub failing_output: Option<&'a str>,
}
