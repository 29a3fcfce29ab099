//! `verify gen AGENT`, `verify hook AGENT` and `verify doctor`.

mod clients;
mod doctor;
mod foreign;
mod generate;
mod installing;
mod phases;
mod plugin;
mod shell;
mod shell_helpers;
mod stand_in;
mod texts;
mod trust;

use crate::project::Project;

const SETTINGS: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";
const VERIFIER: &str = ".claude/agents/verifier.md";
const POLICY: &str = r#"
[checks.unit]
command = "true"
timeout = "1m"

[protect]
paths = ["baseline.{neon,xml}"]
tests = ["tests/**"]
"#;

/// A project on which `verify gen claude` has run.
fn wired(policy: &str) -> Project {
    let project = Project::new(policy);
    project.verify(&["gen", "claude"]).exits(0);
    project
}

fn settings(project: &Project) -> serde_json::Value {
    serde_json::from_str(&project.read(SETTINGS)).unwrap()
}

/// Leaves an agent in the middle of a tool call.
fn open_turn(project: &Project) {
    let call = serde_json::json!({
        "session_id": "s",
        "cwd": project.root,
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_use_id": "t",
        "tool_input": {"command": "make"},
    });
    let mut hook = project.command("verify");
    hook.args(["hook", "claude", "--event", "PreToolUse"]);
    project.finish(&mut hook, call.to_string().as_bytes()).exits(0);
}
