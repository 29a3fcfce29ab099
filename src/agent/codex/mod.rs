//! All that knows Codex.

mod doctor;
mod shape;
mod translate;

use std::path::Path;

use serde_json::{Value, json};

use super::install::{Document, HookEvent, HookFile, Role, Settings, verifier};
use super::{Answer, Client, Translation, VERIFIER_NAME};
use crate::policy::guard::Wiring;
use crate::policy::{AgentName, Phase, Policy, RelPath};

const CONFIG: &str = ".codex/config.toml";
const VERIFIER: Document = Document { path: ".codex/agents/verifier.toml", text: verifier };

pub(super) const CLIENT: Client = Client {
    name: AgentName::Codex,
    title: "Codex",
    first_start: "start Codex here, trust the folder, then approve each hook under /hooks",
    has_goal: true,
    accept_command: None,
    signs: &[".codex"],
    shell_marker: "CODEX_THREAD_ID",
    session_variable: Some("CODEX_SESSION_ID"),
    hooks: HOOKS,
    permissions: None,
    instructions: "AGENTS.md",
    documents: &[VERIFIER],
    agent_folders: &[".codex/agents"],
    translate: |payload, environment| translate::hook(payload, environment).map(Translation::Hook),
    // With exit code 2 the client would not read the JSON.
    answer: |_, reply, _| Answer::usual(&reply),
    examine: doctor::examine,
    sample_edit,
};

pub(super) const WIRING: Wiring = Wiring {
    settings: &[HOOKS.path, CONFIG],
    files: &[VERIFIER.path],
    weakening,
    is_installed: |settings| HOOKS.is_called_in(settings),
};

const HOOKS: HookFile = HookFile {
    agent: AgentName::Codex,
    path: ".codex/hooks.json",
    events: &[
        HookEvent::new("SessionStart", Role::Start),
        HookEvent::new("UserPromptSubmit", Role::Prompt),
        HookEvent::new("PreToolUse", Role::BeforeTool),
        HookEvent::new("PostToolUse", Role::AfterTool),
        HookEvent::new("SubagentStart", Role::Other),
        HookEvent::new("SubagentStop", Role::Other),
        HookEvent::new("Stop", Role::Stop),
        // The client warns of any longer timeout here.
        HookEvent { timeout: 3, ..HookEvent::new("SessionEnd", Role::Other) },
    ],
    shape: &shape::HOOK_FILE,
    allows_comments: false,
    allows_own_key: false,
    finish_entry: HookFile::timeout_in_seconds,
    enter_root: "until [ -f verify.toml ] || [ \"$PWD\" = / ]; do cd .. || break; done; ",
    tell_first: "",
};

fn weakening(
    path: &RelPath,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
    _: &Policy,
    _: Phase,
) -> Option<String> {
    let [before, after] = [before, after].map(Option::unwrap_or_default);
    if path.as_str() == CONFIG {
        let [before, after] = [before, after].map(|bytes| hooks_feature(&config(bytes)));
        // A `true` overrides a `false` in the user's own file.
        let is_lost = before != after && after != Some(true) && before != Some(false);
        return is_lost.then(|| "turns `features.hooks` off".into());
    }
    let read = |bytes| Settings::parse(&HOOKS, path.name(), bytes);
    read(after).lost_since(&read(before))
}

/// A TOML file of the client's. It refuses to start on an invalid one.
fn config(bytes: &[u8]) -> Value {
    toml::from_str(&String::from_utf8_lossy(bytes)).unwrap_or_default()
}

fn hooks_feature(config: &Value) -> Option<bool> {
    ["hooks", "codex_hooks"].iter().find_map(|key| config["features"][key].as_bool())
}

fn verifier(policy: &Policy, mark: &str) -> String {
    let mut table = toml::Table::new();
    let mut set = |key: &str, text: &str| table.insert(key.into(), text.into());
    set("name", VERIFIER_NAME);
    set("description", verifier::DESCRIPTION);
    if let Some(model) = verifier::model(policy, AgentName::Codex) {
        set("model", model);
    }
    set("developer_instructions", &verifier::instructions(policy, AgentName::Codex));
    format!("{mark}\n{table}")
}

fn sample_edit(file: &Path) -> Value {
    let patch = format!("*** Begin Patch\n*** Update File: {}\n*** End Patch\n", file.display());
    json!({"tool_name": "apply_patch", "tool_use_id": "call", "tool_input": {"command": patch}})
}
