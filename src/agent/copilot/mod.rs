//! All that knows GitHub Copilot CLI.

mod doctor;
mod stop;
mod translate;

use std::path::Path;

use serde_json::{Value, json};

use super::install::shape::Shape::Record;
use super::install::{
    Document, HookEvent, HookFile, Role, STOP_TIMEOUT, Settings, blank_comments, verifier,
};
use super::{Answer, Client, Environment, Payload, Reply, claude};
use crate::policy::guard::Wiring;
use crate::policy::{AgentName, Phase, Policy, RelPath};

const VERIFIER: Document = Document { path: ".github/agents/verifier.agent.md", text: verifier };

pub(super) const CLIENT: Client = Client {
    name: AgentName::Copilot,
    title: "Copilot CLI",
    first_start: "start Copilot CLI here, and trust the folder",
    has_goal: false,
    accept_command: None,
    signs: &[".github/copilot-instructions.md", ".github/copilot", ".github/hooks"],
    shell_marker: "COPILOT_CLI",
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    hooks: HOOKS,
    permissions: None,
    instructions: ".github/copilot-instructions.md",
    documents: &[VERIFIER],
    agent_folders: &[".github/agents", ".claude/agents"],
    translate: translate::translate,
    answer,
    examine: doctor::examine,
    sample_edit,
};

pub(super) const WIRING: Wiring = Wiring {
    // `disableAllHooks` in any of these files turns our hooks off.
    settings: &[
        HOOKS.path,
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
        claude::SHARED_SETTINGS,
        claude::LOCAL_SETTINGS,
    ],
    files: &[VERIFIER.path],
    weakening,
    is_installed: |settings| HOOKS.is_called_in(settings),
};

/// Under these names the client sends the same fields as Claude Code.
const HOOKS: HookFile = HookFile {
    agent: AgentName::Copilot,
    path: ".github/hooks/verify.json",
    events: &[
        HookEvent::new("SessionStart", Role::Start),
        HookEvent::new("UserPromptSubmit", Role::Prompt),
        // A call of `task_complete` is judged as a stop, so this hook may run the checks.
        HookEvent { timeout: STOP_TIMEOUT, ..HookEvent::new("PreToolUse", Role::BeforeTool) },
        HookEvent::new("PostToolUse", Role::AfterTool),
        HookEvent::new("PostToolUseFailure", Role::AfterTool),
        HookEvent::new("SubagentStart", Role::Other),
        HookEvent::new("SubagentStop", Role::Other),
        HookEvent::new("Stop", Role::Stop).with_exit_2(),
        HookEvent::new("SessionEnd", Role::Other),
    ],
    shape: &Record(&[]),
    allows_comments: false,
    allows_own_key: false,
    finish_entry: HookFile::timeout_in_seconds,
    enter_root: "",
    // VS Code runs this line too, and there exit code 2 would block.
    tell_first: "[ -z \"$COPILOT_CLI\" ] || { echo \"$m\" >&2; exit 2; }; ",
};

/// The only text that the client shows both in a terminal and headless. At a stop it blocks nothing.
pub(super) fn warning(text: String) -> Answer {
    Answer { json: None, objection: Some(text) }
}

fn answer(payload: &Payload, reply: Reply, environment: &Environment) -> Answer {
    if stop::is_stop(payload) {
        return stop::answer(payload, reply, environment);
    }
    match reply {
        Reply::Nothing => Answer::default(),
        Reply::Brief(text) => json!({"additionalContext": text}).into(),
        Reply::Deny(reason) => deny(&reason),
        Reply::Block { reason, .. } => block(&reason),
        Reply::Notice(text) | Reply::Halt(text) | Reply::Done(text) => {
            json!({"type": "progress", "message": text}).into()
        }
    }
}

fn deny(reason: &str) -> Answer {
    json!({"permissionDecision": "deny", "permissionDecisionReason": reason}).into()
}

fn block(reason: &str) -> Answer {
    json!({"decision": "block", "reason": reason}).into()
}

fn weakening(
    path: &RelPath,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
    _: &Policy,
    _: Phase,
) -> Option<String> {
    let [before, after] = [before, after].map(Option::unwrap_or_default);
    if disables_hooks(after) && !disables_hooks(before) {
        return Some("sets disableAllHooks".into());
    }
    let read = |bytes| Settings::parse(&HOOKS, path.name(), bytes);
    (path.as_str() == HOOKS.path).then(|| read(after).lost_since(&read(before)))?
}

/// A settings file of the client's, which may hold comments.
fn settings(bytes: &[u8]) -> Value {
    let text = String::from_utf8_lossy(bytes);
    serde_json::from_str(&blank_comments(text.trim_start_matches('\u{feff}'))).unwrap_or_default()
}

fn disables_hooks(bytes: &[u8]) -> bool {
    settings(bytes)["disableAllHooks"] == true
}

fn verifier(policy: &Policy, mark: &str) -> String {
    verifier::markdown(policy, AgentName::Copilot, mark, "tools: [read, search, execute]\n")
}

fn sample_edit(file: &Path) -> Value {
    json!({"tool_name": "Write", "tool_input": {"path": file}})
}
