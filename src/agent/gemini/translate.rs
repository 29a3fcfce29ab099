//! Reads Gemini CLI's payloads.

use std::path::PathBuf;

use serde_json::Value;

use super::HOOKS;
use crate::agent::install::{HookEvent, Settings};
use crate::agent::payload::Fields;
use crate::agent::{Call, Environment, Event, Hook, Payload, Tool, VERIFIER_NAME};
use crate::policy::AgentName;

/// The tools that change no file.
const READ_ONLY: [&str; 16] = [
    "activate_skill",
    "ask_user",
    "complete_task",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_internal_docs",
    "glob",
    "google_web_search",
    "grep_search",
    "list_directory",
    "list_mcp_resources",
    "read_file",
    "read_many_files",
    "read_mcp_resource",
    "web_fetch",
    "write_todos",
];
/// Runs a subagent, whose own calls fire their own hooks.
const INVOKE_AGENT: &str = "invoke_agent";

pub(super) fn matcher() -> String {
    HookEvent::all_tools_but(&READ_ONLY)
}

pub(super) fn hook(payload: &Payload, environment: &Environment) -> Option<Hook> {
    let fields = &payload.fields;
    let is_verifier = || {
        fields.text("tool_name") == INVOKE_AGENT
            && fields.object("tool_input").text("agent_name") == VERIFIER_NAME
    };
    let event = match payload.event.as_str() {
        "SessionStart" => Event::SessionStart,
        "SessionEnd" => Event::SessionEnd,
        "BeforeAgent" => Event::Prompt { text: typed(&fields.text("prompt")), is_automatic: false },
        "BeforeTool" if is_verifier() => Event::VerifierBegins,
        // The subagent has ended by now, and cannot be sent back.
        "AfterTool" if is_verifier() => {
            Event::VerifierEnds { answer: subagents_answer(fields), was_blocked: true }
        }
        "BeforeTool" => Event::CallBegins(call(payload)?),
        "AfterTool" => Event::CallEnds(call(payload)?),
        "AfterAgent" | "" => payload.stop(u32::MAX),
        _ => return None,
    };
    let home = environment.get("GEMINI_PROJECT_DIR").map(PathBuf::from);
    Some(Hook { home, ..payload.hook(AgentName::Gemini, event) })
}

/// The prompt without what hooks have put before it.
fn typed(prompt: &str) -> String {
    let rest =
        prompt.strip_prefix("<hook_context>").and_then(|it| it.split_once("</hook_context>"));
    rest.map_or(prompt, |(_, rest)| rest.trim_start()).to_owned()
}

fn call(payload: &Payload) -> Option<Call> {
    let name = payload.fields.text("tool_name");
    if READ_ONLY.contains(&name.as_str()) || name == INVOKE_AGENT {
        return None;
    }
    let input = payload.fields.object("tool_input");
    let path = |field| input.get::<Option<PathBuf>>(field).map(|path| payload.cwd.join(path));
    Some(match (name.as_str(), path("file_path"), input.get("command")) {
        ("write_file" | "replace", Some(file), _) => {
            let settings = Settings::read(&HOOKS, &payload.cwd, HOOKS.path);
            let call = payload.call(Tool::Edit(vec![file]));
            Call { may_be_formatted: settings.has_other_hooks("AfterTool"), ..call }
        }
        ("run_shell_command", _, Some(command)) => Call {
            in_background: input.get("is_background"),
            ..payload.call(Tool::Shell { command, folder: path("dir_path") })
        },
        _ => payload.call(Tool::Other),
    })
}

/// The client wraps the answer in a few lines of its own, and may quote it as JSON.
fn subagents_answer(fields: &Fields) -> String {
    let parts: Vec<Fields> = fields.object("tool_response").get("llmContent");
    let text: String = parts.iter().map(|part| part.text("text")).collect();
    let result = text.split_once("\nResult:\n").map_or("", |(_, result)| result);
    match serde_json::from_str(result) {
        Ok(Value::String(answer)) => answer,
        Ok(Value::Object(map)) => {
            map.values().filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
        }
        _ => result.to_owned(),
    }
}
