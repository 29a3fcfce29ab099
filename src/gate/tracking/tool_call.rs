//! What the gate is told of a tool call.

use std::path::Path;
use std::time::Duration;

#[derive(Debug, Clone, Copy)]
pub struct ToolCall<'a> {
    pub id: &'a str,
    pub action: Action<'a>,
    pub by_subagent: bool,
    pub by_verifier: bool,
    pub in_background: bool,
    /// The revisions that it merges with `--squash`.
    pub squashes: &'a [String],
}

#[derive(Debug, Clone, Copy)]
pub enum Action<'a> {
    /// Writes this file and no other.
    Edit(&'a Path),
    /// May write anywhere. The text is the command, if there is one.
    Free(&'a str),
    /// Takes the agent into or out of a worktree.
    Move,
    /// Writes nothing.
    Look,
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
