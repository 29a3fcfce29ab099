//! Reads Copilot CLI's payloads.

use std::path::PathBuf;

use super::stop::{self, TASK_COMPLETE};
use crate::agent::install::json::items;
use crate::agent::memo::Memo;
use crate::agent::{Call, Environment, Event, Payload, Tool, Translation, foreign, patch};
use crate::config;
use crate::policy::AgentName;

/// The tools that change no file. A subagent's own calls fire their own hooks.
const READ_ONLY: [&str; 19] = [
    "Agent",
    "AskUserQuestion",
    "Glob",
    "Grep",
    "Read",
    "Task",
    "TodoWrite",
    "WebFetch",
    "WebSearch",
    "fetch_copilot_cli_documentation",
    "list_agents",
    "list_bash",
    "read_agent",
    "read_bash",
    "session_store_sql",
    "skill",
    "sql",
    "write_agent",
    TASK_COMPLETE,
];
/// The memo that names the conversation of a subagent, for the subagents that it starts.
const TURN: &str = "turn";
/// How the prompts start that the client writes itself.
const AUTOMATIC: [&str; 2] =
    ["You have not yet marked the task as complete", "<system_notification>"];

pub(super) fn translate(payload: &Payload, environment: &Environment) -> Option<Translation> {
    if let Some(answer) = foreign::on_copilots_wiring(payload, environment) {
        return Some(Translation::Answer(answer));
    }
    let fields = &payload.fields;
    let event = match payload.event.as_str() {
        _ if stop::is_stop(payload) => match stop::take_verdict(payload, environment) {
            Some(answer) if payload.event == "Stop" => return Some(Translation::Answer(answer)),
            _ => stop::event(payload, environment),
        },
        "SessionStart" => Event::SessionStart,
        "SessionEnd" => Event::SessionEnd,
        "UserPromptSubmit" if fields.has("agent_id") => {
            // If this is lost, only the calls of this subagent's subagents are misfiled.
            let memo = Memo::new(environment, &fields.text("agent_id"), TURN);
            let _ = memo.write(&session(payload, environment));
            return None;
        }
        "UserPromptSubmit" => {
            let text = fields.text("prompt");
            let is_automatic = AUTOMATIC.iter().any(|start| text.trim_start().starts_with(start));
            Event::Prompt { text, is_automatic }
        }
        "PreToolUse" => Event::CallBegins(call(payload, environment)?),
        "PostToolUse" | "PostToolUseFailure" => Event::CallEnds(call(payload, environment)?),
        "SubagentStart" if payload.is_verifier() => Event::VerifierBegins,
        "SubagentStop" if payload.is_verifier() => payload.verifier_ends(),
        _ => return None,
    };
    stop::take_verdict(payload, environment);
    let mut hook = payload.hook(AgentName::Copilot, event);
    hook.session = session(payload, environment);
    hook.home = environment.get("COPILOT_PROJECT_DIR").map(PathBuf::from);
    if matches!(hook.event, Event::VerifierBegins) {
        // This one payload names no event.
        hook.fault = None;
    }
    Some(Translation::Hook(hook))
}

/// A subagent has a session of its own, but its calls belong to the turn that it works for.
pub(super) fn session(payload: &Payload, environment: &Environment) -> String {
    match payload.fields.get::<Option<String>>("parent_agent_id") {
        Some(parent) => Memo::new(environment, &parent, TURN).read().unwrap_or(parent),
        None => payload.session(),
    }
}

fn call(payload: &Payload, environment: &Environment) -> Option<Call> {
    let fields = &payload.fields;
    let name = fields.text("tool_name");
    if READ_ONLY.contains(&name.as_str()) {
        return None;
    }
    let input = fields.object("tool_input");
    let edit = |tool| Call { may_be_formatted: has_other_hooks(environment), ..payload.call(tool) };
    Some(match (name.as_str(), input.get::<Option<PathBuf>>("path"), input.get("command")) {
        ("Edit" | "Write", Some(file), _) => edit(Tool::Edit(vec![payload.cwd.join(file)])),
        // A GPT model sends a patch in place of the object.
        ("Edit", None, _) => edit(patch::tool(&fields.text("tool_input"), &payload.cwd)),
        ("Bash", _, Some(command)) => Call {
            in_background: input.text("mode") == "async" || input.get("detach"),
            ..payload.call(Tool::Shell { command, folder: None })
        },
        _ => payload.call(Tool::Other),
    })
}

/// Whether a hook that is not ours runs after a tool. Hooks start at the repository's top.
fn has_other_hooks(environment: &Environment) -> bool {
    let listed = environment.cwd.join(".github/hooks").read_dir().into_iter().flatten().flatten();
    let settings = super::WIRING.settings[1..].iter().map(|file| environment.cwd.join(file));
    let files = listed.map(|entry| entry.path()).chain(settings);
    files.filter_map(|file| config::read_file(&file).ok()).any(|bytes| {
        let Ok(file) = serde_json::from_slice::<serde_json::Value>(&bytes) else { return false };
        let groups = ["PostToolUse", "postToolUse"].map(|event| &file["hooks"][event]);
        groups.into_iter().flat_map(items).any(|group| !group.to_string().contains("verify hook "))
    })
}
