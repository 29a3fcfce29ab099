//! Clients that load a wiring which was written for another. They are never blocked, and are told
//! that it does not hold them.

use std::path::Path;

use serde_json::json;

use super::{Answer, Environment, Payload, claude, copilot};

/// The answer, if the client that runs Claude Code's hooks is another.
pub(super) fn on_claudes_wiring(payload: &Payload, environment: &Environment) -> Option<Answer> {
    let has = |field| payload.fields.has(field);
    if ["cursor_version", "conversation_id", "workspace_roots"].into_iter().any(has) {
        return Some(cursor(payload));
    }
    // One client may run in another's shell, so a variable alone proves nothing.
    if !has("timestamp") {
        None
    } else if environment.get(copilot::CLIENT.shell_marker).is_some() {
        Some(copilot(payload, environment))
    } else {
        environment.get(claude::CLIENT.shell_marker).is_none().then(|| vs_code(payload))
    }
}

/// The answer, if the client that runs Copilot CLI's hooks is VS Code.
pub(super) fn on_copilots_wiring(payload: &Payload, environment: &Environment) -> Option<Answer> {
    let has = |field| payload.fields.has(field);
    // Copilot CLI gives a call no id, and a stop its reason.
    let is_other = has("hookEventName")
        || has("tool_use_id")
        || (payload.event == "Stop" && has("timestamp") && !has("stop_reason"));
    let is_marked = environment.get(copilot::CLIENT.shell_marker).is_some();
    (is_other && !is_marked).then(|| vs_code(payload))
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
