//! What a hook tells and is told, in no client's terms.

use std::path::PathBuf;
use std::time::Duration;

use crate::policy::AgentName;

#[derive(Debug, Clone)]
pub struct Hook {
    pub agent: AgentName,
    pub session: String,
    pub cwd: PathBuf,
    /// The folder that the client started in.
    pub home: Option<PathBuf>,
    /// Earlier hooks must have recorded this conversation.
    pub has_past: bool,
    /// Why the payload could not be read, in which case the rest is a guess.
    pub fault: Option<String>,
    pub event: Event,
}

#[derive(Debug, Clone)]
pub enum Event {
    SessionStart,
    SessionEnd,
    /// `is_automatic` says that the text is marked as not typed. A block's reason and a scheduled
    /// text come back with no mark, so the gate has to recognise those.
    Prompt {
        text: String,
        is_automatic: bool,
    },
    /// A background task has ended. `call_id` names the call that started it.
    TaskEnded {
        call_id: Option<String>,
    },
    CallBegins(Call),
    CallEnds(Call),
    /// The client is about to reload `file`. With `ends_gate`, that would turn the hooks off.
    SettingsChanged {
        file: PathBuf,
        ends_gate: bool,
    },
    VerifierBegins,
    VerifierEnds {
        answer: String,
        was_blocked: bool,
    },
    /// Comes only from a channel that the model cannot imitate.
    Typed(Typed),
    Stop {
        /// A subagent, a workflow or a teammate is still at work.
        agents_running: bool,
        /// A background task of another kind is still running.
        tasks_running: bool,
        /// A stop was blocked since the last prompt.
        was_blocked: bool,
        /// How many blocks in a row the client honours.
        blocks_in_a_row: u32,
        /// Texts that the agent has arranged to be sent as prompts.
        scheduled: Vec<String>,
    },
}

/// A command that the human typed in the conversation.
#[derive(Debug, Clone)]
pub enum Typed {
    /// The paths as typed. An empty list means all.
    Accept(Vec<String>),
    Phase(Option<String>),
}

#[derive(Debug, Clone)]
pub struct Call {
    pub id: Option<String>,
    pub tool: Tool,
    pub caller: Caller,
    pub in_background: bool,
    /// Another hook may rewrite what an edit wrote.
    pub may_be_formatted: bool,
    pub duration: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Main,
    Subagent,
    Verifier,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tool {
    /// Writes these files and no other. The paths are absolute, and may hold `..`.
    Edit(Vec<PathBuf>),
    /// `folder` is where it runs, if that is not the hook's `cwd`.
    Shell { command: String, folder: Option<PathBuf> },
    /// Takes the agent into or out of a worktree.
    Move,
    /// Writes the client's own plan files.
    Plan(Vec<PathBuf>),
    /// May write anywhere.
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reply {
    Nothing,
    /// For the human.
    Notice(String),
    /// For the agent, at the start of a session.
    Brief(String),
    /// Refuses a tool call.
    Deny(String),
    /// Sends the agent back with `reason`, or keeps changed settings from loading.
    Block {
        reason: String,
        notice: Option<String>,
    },
    /// Ends the turn, even under an unmet goal, with `NOT VERIFIED` or `REVIEW` for the human.
    Halt(String),
    /// Answers a typed command. The human reads it, and no model turn starts.
    Done(String),
}

impl Reply {
    /// Adds a line for the human to a reply that ends the turn.
    #[must_use]
    pub fn with_notice(self, line: &str) -> Self {
        match self {
            Self::Nothing => Self::Notice(format!("verify: {line}")),
            Self::Notice(text) => Self::Notice(format!("{text}; {line}")),
            Self::Halt(text) => Self::Halt(format!("{text}\n{line}")),
            other => other,
        }
    }
}
