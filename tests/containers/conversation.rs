//! Plays the client's part: sends hook events to the commands that `verify gen claude` wrote.

use serde_json::{Value, json};

use crate::project::Done;
use crate::stack::Stack;

pub struct Conversation<'a> {
    stack: &'a Stack,
    id: &'a str,
    calls: u32,
}

impl<'a> Conversation<'a> {
    pub fn start(stack: &'a Stack, id: &'a str) -> Self {
        let conversation = Self { stack, id, calls: 0 };
        conversation.send("SessionStart", json!({ "source": "startup" }));
        conversation.send("UserPromptSubmit", json!({ "prompt": "Do the task" }));
        conversation
    }

    pub fn bash(&mut self, command: &str) -> Done {
        self.calls += 1;
        let mut call = json!({
            "tool_name": "Bash",
            "tool_input": { "command": command },
            "tool_use_id": format!("call-{}", self.calls),
        });
        assert_eq!(
            self.send("PreToolUse", call.clone())["hookSpecificOutput"]["permissionDecision"],
            Value::Null
        );
        let done = self.as_agent(command, b"");
        call["tool_response"] =
            json!({ "stdout": done.stdout, "stderr": done.stderr, "interrupted": false });
        self.send(if done.code == 0 { "PostToolUse" } else { "PostToolUseFailure" }, call);
        done
    }

    /// What the hook decides on an edit of `path`.
    pub fn asks_to_edit(&self, path: &str) -> Value {
        let input = json!({ "file_path": self.stack.root.join(path) });
        let call = json!({ "tool_name": "Edit", "tool_input": input, "tool_use_id": "edit" });
        self.send("PreToolUse", call)["hookSpecificOutput"]["permissionDecision"].take()
    }

    /// Tries to stop, and returns what the agent is told.
    #[track_caller]
    pub fn is_blocked(&self) -> String {
        let answer = self.stop();
        assert_eq!(answer["decision"], "block", "{answer}");
        answer["reason"].as_str().unwrap().to_owned()
    }

    /// Stops, and returns what the human is told.
    #[track_caller]
    pub fn ends(self) -> String {
        let answer = self.stop();
        assert_eq!(answer["decision"], Value::Null, "{answer}");
        self.send("SessionEnd", json!({ "reason": "other" }));
        answer["systemMessage"].as_str().unwrap().to_owned()
    }

    fn stop(&self) -> Value {
        self.send("Stop", json!({ "stop_hook_active": false, "background_tasks": [] }))
    }

    fn send(&self, event: &str, mut payload: Value) -> Value {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = self.id.into();
        payload["cwd"] = json!(self.stack.root);
        let settings: Value =
            serde_json::from_str(&self.stack.read(".claude/settings.json")).unwrap();
        let hook = &settings["hooks"][event][0]["hooks"][0];
        let args = hook["args"].as_array().into_iter().flatten();
        let words: Vec<_> =
            [&hook["command"]].into_iter().chain(args).map(|w| w.as_str().unwrap()).collect();
        let done = self.as_agent(&words.join(" "), payload.to_string().as_bytes());
        assert!(matches!(done.code, 0 | 2), "{done}");
        if done.stdout.starts_with('{') { done.json() } else { Value::Null }
    }

    fn as_agent(&self, script: &str, input: &[u8]) -> Done {
        let mut shell = self.stack.shell(script);
        shell.env("CLAUDECODE", "1").env("CLAUDE_CODE_SESSION_ID", self.id);
        self.stack.finish(shell.env("CLAUDE_PROJECT_DIR", &self.stack.root), input)
    }
}
