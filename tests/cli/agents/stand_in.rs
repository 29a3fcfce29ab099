//! A small wired project, and a stand-in that sends a client's recorded payloads through the
//! generated hooks.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::process::Command;

use serde_json::{Value, json};

use crate::project::{Done, Project};

const POLICY: &str = "checks.unit.command = 'grep -qx 100 total'\nprotect.paths = ['tests/**']\n";

pub struct Kind {
    pub name: &'static str,
    pub hooks: &'static str,
    pub instructions: &'static str,
    pub marker: &'static str,
    pub stop_event: &'static str,
    /// The payloads of a prompt, a shell call's two ends, and a stop.
    payloads: [&'static str; 4],
}

const USUAL: [&str; 4] =
    ["user-prompt-submit", "pre-tool-use-bash", "post-tool-use-bash-failed", "stop"];
pub const CLAUDE: &Kind = &Kind {
    name: "claude",
    hooks: ".claude/settings.json",
    instructions: "CLAUDE.md",
    marker: "CLAUDECODE",
    stop_event: "Stop",
    payloads: USUAL,
};
pub const CODEX: &Kind = &Kind {
    name: "codex",
    hooks: ".codex/hooks.json",
    instructions: "AGENTS.md",
    marker: "CODEX_THREAD_ID",
    ..*CLAUDE
};
pub const GEMINI: &Kind = &Kind {
    name: "gemini",
    hooks: ".gemini/settings.json",
    instructions: "GEMINI.md",
    marker: "GEMINI_CLI",
    stop_event: "AfterAgent",
    payloads: ["before-agent", "before-tool-shell", "after-tool-shell-failed", "after-agent"],
};
pub const COPILOT: &Kind = &Kind {
    name: "copilot",
    hooks: ".github/hooks/verify.json",
    instructions: ".github/copilot-instructions.md",
    marker: "COPILOT_CLI",
    ..*CLAUDE
};
pub const KINDS: [&Kind; 4] = [CLAUDE, CODEX, GEMINI, COPILOT];

pub struct StandIn {
    project: Project,
    kind: &'static Kind,
    /// The shell line of each event, as loaded at the start.
    pub lines: BTreeMap<String, String>,
}

impl Deref for StandIn {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl StandIn {
    /// A committed, green project, in a conversation that has had its prompt.
    pub fn new(kind: &'static Kind, more_policy: &str) -> Self {
        let project = Project::new(&format!("{POLICY}{more_policy}"));
        project.write("total", "100\n").write("tests/t.txt", "one\n");
        let start = format!("verify gen {}; git init -q; git add -A; git commit -qm a", kind.name);
        project.sh(&start).exits(0);
        let client = Self { lines: lines(&project.read(kind.hooks)), project, kind };
        client.fire("session-start", &json!({})).exits(0).says("gated by `verify`");
        client.prompt("Do it.");
        client
    }

    /// Starts `line` as the client starts a hook.
    pub fn shell(&self, line: &str) -> Command {
        let mut shell = self.command("/bin/sh");
        shell.args(["-c", line]).env(self.kind.marker, "1").env("CLAUDE_PROJECT_DIR", &self.root);
        shell
    }

    /// A recorded payload, moved into this project and conversation, with `changes` at the top.
    pub fn payload(&self, name: &str, changes: &Value) -> Value {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/agents/payloads");
        let text = std::fs::read_to_string(format!("{folder}/{}/{name}.json", self.kind.name));
        let text = text.unwrap().replace("/home/dev/project", "/project");
        let text = text.replace("\"/project", &format!("\"{}", self.root.display()));
        let text = text.replace(": /project", &format!(": {}", self.root.display()));
        let mut payload: Value = serde_json::from_str(&text).unwrap();
        if payload.get("parent_agent_id").is_some() {
            payload["parent_agent_id"] = "one".into();
        }
        if payload["session_id"] != payload["agent_id"] {
            payload["session_id"] = "one".into();
        }
        payload.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        payload
    }

    pub fn fire(&self, name: &str, changes: &Value) -> Done {
        let payload = self.payload(name, changes);
        let event = payload["hook_event_name"].as_str().unwrap_or("SubagentStart");
        self.finish(&mut self.shell(&self.lines[event]), payload.to_string().as_bytes())
    }

    pub fn prompt(&self, text: &str) {
        self.fire(self.kind.payloads[0], &json!({"prompt": text})).exits(0);
    }

    /// A call of the shell tool.
    pub fn run(&self, script: &str) {
        let mut call = json!({"tool_input": {"command": script}});
        if ["claude", "codex"].contains(&self.kind.name) {
            call["tool_use_id"] = script.into();
        }
        self.fire(self.kind.payloads[1], &call).exits(0);
        self.sh(script).exits(0);
        self.fire(self.kind.payloads[2], &call).exits(0);
    }

    pub fn stop(&self) -> Done {
        self.fire(self.kind.payloads[3], &json!({}))
    }
}

/// The command of the last hook of each event in `settings`, with any arguments.
pub fn lines(settings: &str) -> BTreeMap<String, String> {
    let settings: Value = serde_json::from_str(settings).unwrap();
    let line = |groups: &Value| {
        let hook = &groups.as_array().unwrap().last().unwrap()["hooks"][0];
        let words =
            [&hook["command"]].into_iter().chain(hook["args"].as_array().into_iter().flatten());
        words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let events = settings["hooks"].as_object().unwrap().iter();
    events.map(|(event, groups)| (event.clone(), line(groups))).collect()
}
