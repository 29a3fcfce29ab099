//! All that knows Gemini CLI.

mod doctor;
mod translate;

use std::path::Path;

use serde_json::{Value, json};

use super::install::json::strings;
use super::install::shape::Shape::Record;
use super::install::{Document, HookEvent, HookFile, Role, Settings, verifier};
use super::{Answer, Client, Reply, Translation};
use crate::policy::guard::Wiring;
use crate::policy::{AgentName, Phase, Policy, RelPath};

/// The client shows it in place of a hook's command, and disables hooks by it.
const HOOK_NAME: &str = "verify";
const VERIFIER: Document = Document { path: ".gemini/agents/verifier.md", text: verifier };

pub(super) const CLIENT: Client = Client {
    name: AgentName::Gemini,
    title: "Gemini CLI",
    first_start: "start Gemini CLI in the folder of verify.toml, and trust the folder",
    has_goal: false,
    accept_command: None,
    signs: &[".gemini", "GEMINI.md"],
    shell_marker: "GEMINI_CLI",
    session_variable: None,
    hooks: HOOKS,
    permissions: None,
    instructions: "GEMINI.md",
    documents: &[VERIFIER],
    agent_folders: &[".gemini/agents"],
    translate: |payload, environment| translate::hook(payload, environment).map(Translation::Hook),
    answer: |_, reply, _| answer(reply),
    examine: doctor::examine,
    sample_edit,
};

pub(super) const WIRING: Wiring = Wiring {
    settings: &[HOOKS.path],
    files: &[VERIFIER.path],
    weakening,
    is_installed: |settings| HOOKS.is_called_in(settings),
};

const HOOKS: HookFile = HookFile {
    agent: AgentName::Gemini,
    path: ".gemini/settings.json",
    events: &[
        HookEvent::new("SessionStart", Role::Start),
        HookEvent::new("BeforeAgent", Role::Prompt),
        HookEvent::new("BeforeTool", Role::BeforeTool).matching(translate::matcher),
        HookEvent::new("AfterTool", Role::AfterTool).matching(translate::matcher),
        HookEvent::new("AfterAgent", Role::Stop),
        HookEvent::new("SessionEnd", Role::Other),
    ],
    shape: &Record(&[]),
    allows_comments: true,
    allows_own_key: true,
    finish_entry: |entry, seconds| {
        entry["name"] = HOOK_NAME.into();
        entry["timeout"] = (seconds * 1000).into();
    },
    enter_root: "",
    tell_first: "",
};

fn answer(reply: Reply) -> Answer {
    match reply {
        Reply::Deny(reason) => json!({"decision": "deny", "reason": reason}).into(),
        // No goal drives the agent on, and `continue: false` would be shown as a failed request.
        Reply::Halt(text) => Answer::usual(&Reply::Notice(text)),
        other => Answer::usual(&other),
    }
}

fn weakening(
    path: &RelPath,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
    _: &Policy,
    _: Phase,
) -> Option<String> {
    let read = |bytes: Option<_>| Settings::parse(&HOOKS, path.name(), bytes.unwrap_or_default());
    let (before, after) = (read(before), read(after));
    let switched = switch(&after).filter(|_| switch(&before).is_none());
    switched.map(str::to_owned).or_else(|| after.lost_since(&before))
}

/// How these settings turn our hooks off, if they do.
fn switch(settings: &Settings) -> Option<&'static str> {
    let config = &settings.value["hooksConfig"];
    let is_ours = |name: &&str| *name == HOOK_NAME || HOOKS.is_called_in(name.as_bytes());
    if config["enabled"] == false {
        Some("turns `hooksConfig.enabled` off")
    } else {
        let is_listed = strings(&config["disabled"]).iter().any(is_ours);
        is_listed.then_some("lists our hooks in `hooksConfig.disabled`")
    }
}

fn verifier(policy: &Policy, mark: &str) -> String {
    let fields = format!(
        "max_turns: {}\ntools: [read_file, list_directory, glob, grep_search, run_shell_command]\n",
        policy.gemini.verifier.max_turns
    );
    verifier::markdown(policy, AgentName::Gemini, mark, &fields)
}

fn sample_edit(file: &Path) -> Value {
    json!({"tool_name": "write_file", "tool_input": {"file_path": file}})
}
