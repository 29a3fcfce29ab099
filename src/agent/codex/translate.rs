//! Reads Codex's payloads.

use super::HOOKS;
use crate::agent::install::Settings;
use crate::agent::{Call, Environment, Event, Hook, Payload, Tool, patch};
use crate::policy::AgentName;

/// The tools that change no file. A subagent's own calls fire their own hooks.
const READ_ONLY: [&str; 7] = [
    "list_mcp_resources",
    "read_mcp_resource",
    "request_user_input",
    "spawn_agent",
    "update_plan",
    "view_image",
    "wait_agent",
];
/// Starts the names of the tools that direct subagents.
const COLLABORATION: &str = "collaboration";

pub(super) fn hook(payload: &Payload, environment: &Environment) -> Option<Hook> {
    let fields = &payload.fields;
    let event = match payload.event.as_str() {
        "SessionStart" => Event::SessionStart,
        "SessionEnd" => Event::SessionEnd,
        "UserPromptSubmit" => {
            Event::Prompt { text: fields.text("prompt"), is_automatic: fields.has("agent_id") }
        }
        "PreToolUse" => Event::CallBegins(call(payload, environment)?),
        "PostToolUse" => Event::CallEnds(call(payload, environment)?),
        "SubagentStart" if payload.is_verifier() => Event::VerifierBegins,
        "SubagentStop" if payload.is_verifier() => payload.verifier_ends(),
        "Stop" | "" => payload.stop(u32::MAX),
        _ => return None,
    };
    Some(payload.hook(AgentName::Codex, event))
}

fn call(payload: &Payload, environment: &Environment) -> Option<Call> {
    let name = payload.fields.text("tool_name");
    if READ_ONLY.contains(&name.as_str()) || name.starts_with(COLLABORATION) {
        return None;
    }
    let input = payload.fields.object("tool_input");
    Some(match (name.as_str(), input.get::<Option<String>>("command")) {
        ("apply_patch", Some(text)) => {
            // The shell line has led the hook to the root.
            let hooks = Settings::read(&HOOKS, &environment.cwd, HOOKS.path);
            let call = payload.call(patch::tool(&text, &payload.cwd));
            Call { may_be_formatted: hooks.has_other_hooks("PostToolUse"), ..call }
        }
        ("Bash", Some(command)) => payload.call(Tool::Shell { command, folder: None }),
        _ => payload.call(Tool::Other),
    })
}
