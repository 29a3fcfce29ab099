use std::path::Path;

use serde_json::{Value, json};

use super::doctor::{Finding, Patient};
use super::install::{Document, HookFile, Permissions};
use super::{Environment, Hook, Payload, Reply, namesake};
use crate::policy::AgentName;

/// All that `verify` knows of one agent's client.
#[derive(Debug)]
pub struct Client {
    pub name: AgentName,
    /// Its name in a sentence.
    pub title: &'static str,
    /// What the human has to do before it loads the hooks.
    pub first_start: &'static str,
    /// Whether it takes a `/goal`.
    pub has_goal: bool,
    /// The file that gives it the command `/verify-accept`.
    pub(super) accept_command: Option<&'static str>,
    /// Files and folders which show that a project is worked on with it.
    pub(super) signs: &'static [&'static str],
    /// The variable that marks the agent's shell.
    pub(super) shell_marker: &'static str,
    /// The variable that names the conversation in that shell.
    pub(super) session_variable: Option<&'static str>,

    pub(super) hooks: HookFile,
    pub(super) permissions: Option<Permissions>,
    /// The file that it reads a project's instructions from.
    pub(super) instructions: &'static str,
    /// The files that are generated whole. The verifier's must come first.
    pub(super) documents: &'static [Document],
    /// The folders that it loads a project's subagents from.
    pub(super) agent_folders: &'static [&'static str],

    pub(super) translate: fn(&Payload, &Environment) -> Option<Translation>,
    pub(super) answer: fn(&Payload, Reply, &Environment) -> Answer,
    /// Looks for settings, and missing steps of trust, that keep the hooks from running.
    pub(super) examine: fn(&Patient) -> Vec<Finding>,
    /// The fields of a call that writes this file, for the doctor's trial.
    pub(super) sample_edit: fn(&Path) -> Value,
}

#[derive(Debug)]
pub enum Translation {
    /// For the gate.
    Hook(Hook),
    /// Sent back at once, without asking the gate.
    Answer(Answer),
}

impl Client {
    pub fn translate(&self, payload: &Payload, environment: &Environment) -> Translation {
        match (self.translate)(payload, environment) {
            Some(Translation::Hook(hook)) => {
                Translation::Hook(namesake::screen(self, hook, environment))
            }
            Some(answer) => answer,
            None => Translation::Answer(Answer::default()),
        }
    }

    pub fn answer(&self, payload: &Payload, reply: Reply, environment: &Environment) -> Answer {
        (self.answer)(payload, reply, environment)
    }
}

/// What a hook's process gives back.
#[derive(Debug, Default)]
pub struct Answer {
    /// For standard output.
    pub json: Option<Value>,
    /// For standard error. The exit code is then 2.
    pub objection: Option<String>,
}

impl From<Value> for Answer {
    fn from(json: Value) -> Self {
        Self { json: Some(json), objection: None }
    }
}

impl Answer {
    /// `reply` in Claude Code's form, which others share. A null field makes a client drop it all.
    pub(super) fn usual(reply: &Reply) -> Self {
        Self::from(match reply {
            Reply::Nothing => return Self::default(),
            Reply::Notice(text) => json!({"systemMessage": text}),
            Reply::Brief(text) => {
                json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}})
            }
            Reply::Deny(reason) => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }}),
            Reply::Block { reason, notice: None } | Reply::Done(reason) => {
                json!({"decision": "block", "reason": reason})
            }
            Reply::Block { reason, notice: Some(notice) } => {
                json!({"decision": "block", "reason": reason, "systemMessage": notice})
            }
            // A terminal shows both fields; `claude -p` passes on only the message.
            Reply::Halt(text) => json!({
                "continue": false,
                "stopReason": "`verify status` has the details",
                "systemMessage": text,
            }),
        })
    }
}
