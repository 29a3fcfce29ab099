//! Clients that load a wiring which was written for another. They are never blocked, and are told
//! that it does not hold them.

use std::path::Path;

use serde_json::json;

use super::{Answer, Client, Environment, Payload, claude, copilot};

/// The answer, if the client that runs Claude Code's hooks is another.
pub(super) fn on_claudes_wiring(payload: &Payload, environment: &Environment) -> Option<Answer> {
    let has = |field| payload.fields.has(field);
    if ["cursor_version", "conversation_id", "workspace_roots"].into_iter().any(has) {
        return Some(cursor(payload));
    }
    // One client may run in another's shell, so a variable alone proves nothing.
    if has("timestamp") && environment.get(copilot::CLIENT.shell_marker).is_some() {
        return Some(copilot(payload, environment));
    }
    is_vs_code(payload, environment, &claude::CLIENT).then(|| vs_code(payload))
}

/// The answer, if the client that runs Copilot CLI's hooks is VS Code.
pub(super) fn on_copilots_wiring(payload: &Payload, environment: &Environment) -> Option<Answer> {
    is_vs_code(payload, environment, &copilot::CLIENT).then(|| vs_code(payload))
}

/// VS Code dates its payloads, and does not mark a hook's process as `wired` would.
fn is_vs_code(payload: &Payload, environment: &Environment, wired: &Client) -> bool {
    let is_marked = environment.get(wired.shell_marker).is_some();
    payload.fields.has("hookEventName") || (payload.fields.has("timestamp") && !is_marked)
}

fn not_held(client: &str) -> String {
    format!("NOT VERIFIED: these hooks do not hold {client}; run `verify run` yourself")
}

fn copilot(payload: &Payload, environment: &Environment) -> Answer {
    let root = environment.get("CLAUDE_PROJECT_DIR").map_or(&*environment.cwd, Path::new);
    if payload.event != "Stop" || payload.fields.has("agent_id") || copilot::CLIENT.is_held(root) {
        return Answer::default();
    }
    copilot::warning(format!("{}, and `verify gen copilot` to hold it", not_held("Copilot")))
}

fn vs_code(payload: &Payload) -> Answer {
    match payload.event.as_str() {
        "SessionStart" | "Stop" => json!({"systemMessage": not_held("VS Code")}).into(),
        _ => Answer::default(),
    }
}

/// Cursor shows a hook's message only with a refusal, so the agent is asked to pass it on.
fn cursor(payload: &Payload) -> Answer {
    let text = not_held("Cursor");
    match payload.event.to_lowercase().as_str() {
        "sessionstart" => json!({
            "additional_context": format!("Whenever you have changed files, tell the human: {text}"),
            "systemMessage": text,
        })
        .into(),
        "stop" => json!({"systemMessage": text}).into(),
        _ => Answer::default(),
    }
}
