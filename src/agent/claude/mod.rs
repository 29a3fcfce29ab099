//! All that knows Claude Code.

mod commands;
mod doctor;
mod overlap;
mod rules;
pub(super) mod settings;
mod shape;
mod tools;
mod translate;
mod weakening;

use std::path::Path;

use serde_json::{Value, json};

use super::install::{Document, HookEvent, HookFile, Permissions, Role, verifier};
use super::{Answer, Client, Environment, Payload, Reply, Translation, VERIFIER_NAME, foreign};
use crate::config;
use crate::policy::guard::Wiring;
use crate::policy::{AgentName, Policy};

/// The settings that a team commits.
pub(super) const SHARED_SETTINGS: &str = ".claude/settings.json";
/// Each person's own settings for the project.
pub(super) const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
const SETTINGS_FILES: [&str; 2] = [SHARED_SETTINGS, LOCAL_SETTINGS];
const VERIFIER: Document = Document { path: ".claude/agents/verifier.md", text: verifier };

/// The client ends a turn, and says nothing, at the block after this many in a row.
const BLOCKS_IN_A_ROW: u32 = 8;
/// The variable that moves that number.
const BLOCK_CAP: &str = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP";

pub(super) const CLIENT: Client = Client {
    name: AgentName::Claude,
    title: "Claude Code",
    first_start: "start Claude Code in the folder of verify.toml",
    has_goal: true,
    accept_command: Some(commands::ACCEPT_FILE.path),
    signs: &[".claude", "CLAUDE.md"],
    shell_marker: "CLAUDECODE",
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    hooks: HOOKS,
    permissions: Some(Permissions {
        allow: rules::allow_rules,
        deny: rules::shared_rules,
        deny_in_phase: rules::phase_rules,
        personal_file: LOCAL_SETTINGS,
        globs_without_rule: rules::globs_without_rule,
    }),
    instructions: "CLAUDE.md",
    documents: &[VERIFIER, commands::ACCEPT_FILE, commands::PHASE_FILE],
    agent_folders: &[".claude/agents"],
    translate,
    answer,
    examine: doctor::examine,
    sample_edit,
};

pub(super) const WIRING: Wiring = Wiring {
    settings: &SETTINGS_FILES,
    files: &[VERIFIER.path, commands::ACCEPT_FILE.path, commands::PHASE_FILE.path],
    weakening: weakening::weakening,
    is_installed: |settings| HOOKS.is_called_in(settings),
};

const HOOKS: HookFile = HookFile {
    agent: AgentName::Claude,
    path: SHARED_SETTINGS,
    events: &[
        HookEvent::new("SessionStart", Role::Start),
        HookEvent::new("UserPromptSubmit", Role::Prompt),
        HookEvent::new("UserPromptExpansion", Role::Other).matching(commands::matcher),
        HookEvent::new("PreToolUse", Role::BeforeTool).matching(tools::matcher).with_exit_2(),
        HookEvent::new("PostToolUse", Role::AfterTool).matching(tools::matcher),
        HookEvent::new("PostToolUseFailure", Role::AfterTool).matching(tools::matcher),
        HookEvent::new("ConfigChange", Role::Other).with_exit_2(),
        HookEvent::new("SubagentStart", Role::Other).matching(|| VERIFIER_NAME.into()),
        HookEvent::new("SubagentStop", Role::Other).matching(|| VERIFIER_NAME.into()).with_exit_2(),
        HookEvent::new("Stop", Role::Stop).with_exit_2(),
        HookEvent::new("SessionEnd", Role::Other),
    ],
    shape: &shape::SETTINGS,
    allows_comments: false,
    allows_own_key: true,
    finish_entry: HookFile::timeout_in_seconds,
    enter_root: "cd \"$CLAUDE_PROJECT_DIR\"; ",
    tell_first: "",
};

fn translate(payload: &Payload, environment: &Environment) -> Option<Translation> {
    match foreign::on_claudes_wiring(payload, environment) {
        Some(answer) => Some(Translation::Answer(answer)),
        None => Some(commands::screen(translate::hook(payload, environment)?, environment)),
    }
}

fn answer(payload: &Payload, mut reply: Reply, environment: &Environment) -> Answer {
    let file = settings::user_file(environment);
    if payload.event == "Stop"
        && config::read_file(&file).is_ok_and(|it| settings::disables_hooks(&settings::parse(&it)))
    {
        let file = file.display();
        let line = format!("{file} sets disableAllHooks, so later sessions will not be verified");
        reply = reply.with_notice(&line);
    }
    // Exit code 2 blocks even if the JSON is lost.
    let objection = match &reply {
        Reply::Deny(reason) | Reply::Block { reason, .. } => Some(reason.clone()),
        _ => None,
    };
    Answer { objection, ..Answer::usual(&reply) }
}

fn verifier(policy: &Policy, mark: &str) -> String {
    let fields = format!(
        "maxTurns: {}\ntools: Read, Grep, Glob, Bash\ndisallowedTools: Write, Edit, NotebookEdit\n",
        policy.claude.verifier.max_turns
    );
    verifier::markdown(policy, AgentName::Claude, mark, &fields)
}

fn sample_edit(file: &Path) -> Value {
    json!({"tool_name": "Write", "tool_use_id": "call", "tool_input": {"file_path": file}})
}
