//! A small shop, and a stand-in for the client that fires its hooks.

use std::cell::Cell;
use std::ops::Deref;
use std::process::Command;

use serde_json::{Value, json};

use crate::project::{Done, Project};

pub const BREAK: &str = "echo 60 > src/total";
pub const FIX: &str = "echo 100 > src/total";
pub const TWEAK: &str = "echo more >> src/notes";
pub const WEAKEN: &str = "echo 60 > tests/expected";

const POLICY: &str = r#"
[checks.unit]
command = "sh check.sh"
kind = "test"

[protect]
paths = ["check.sh"]
tests = ["tests/**"]
"#;

/// Speaks like Python's unittest, and counts its runs outside the project.
const CHECK: &str = r#"
echo >> "$HOME/runs"
if cmp -s src/total tests/expected && [ ! -e "$HOME/unlucky" ]; then
  printf 'Ran 1 test in 0.001s\n\nOK\n'; exit
fi
cat <<END
======================================================================
FAIL: test_total (cart.CartTest.test_total)
----------------------------------------------------------------------
Traceback (most recent call last):
  File "tests/expected", line 1, in test_total
AssertionError: $(cat src/total) != $(cat tests/expected)

----------------------------------------------------------------------
Ran 1 test in 0.001s

FAILED (failures=1)
END
exit 1
"#;

pub struct Client {
    project: Project,
    calls: Cell<u32>,
}

impl Deref for Client {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl Client {
    /// A committed, green shop with `more_policy`, in a conversation that has had its prompt.
    pub fn new(more_policy: &str) -> Self {
        let project = Project::new(&format!("{POLICY}{more_policy}"));
        project
            .write("check.sh", CHECK)
            .write("src/total", "100\n")
            .write("tests/expected", "100\n");
        project
            .sh(": > ~/runs; verify gen claude; git init -q; git add -A; git commit -qm start")
            .exits(0);
        let client = Self { project, calls: Cell::new(0) };
        client.hook("SessionStart", json!({"source": "startup"})).exits(0);
        client.prompt();
        client
    }

    pub fn runs(&self) -> usize {
        std::fs::read(self.outside.join("home/runs")).unwrap().len()
    }

    /// A script with the environment that the client gives to hooks and to the agent's shell.
    pub fn inside(&self, script: &str) -> Command {
        let mut command = self.command("sh");
        command.args(["-ec", script]).env("CLAUDECODE", "1").env("CLAUDE_CODE_SESSION_ID", "one");
        command
    }

    pub fn payload(&self, event: &str, mut fields: Value) -> Vec<u8> {
        fields["session_id"] = "one".into();
        fields["hook_event_name"] = event.into();
        if fields["cwd"].is_null() {
            fields["cwd"] = json!(self.root);
        }
        fields.to_string().into_bytes()
    }

    /// Fires `event` at `script`, which calls the hook.
    pub fn hook_through(&self, script: &str, event: &str, fields: Value) -> Done {
        let mut command = self.inside(script);
        self.finish(command.env("CLAUDE_PROJECT_DIR", &self.root), &self.payload(event, fields))
    }

    pub fn hook(&self, event: &str, fields: Value) -> Done {
        self.hook_through("exec verify hook claude", event, fields)
    }

    pub fn prompt(&self) {
        self.hook("UserPromptSubmit", json!({"prompt": "Go on"})).exits(0);
    }

    pub fn stop(&self) -> Done {
        self.hook("Stop", json!({}))
    }

    /// The fields of a new tool call.
    pub fn call(&self, tool: &str, input: &Value) -> Value {
        let id = format!("call-{}", self.calls.replace(self.calls.get() + 1));
        json!({"tool_name": tool, "tool_input": input, "tool_use_id": id})
    }

    pub fn bash(&self, script: &str) -> Done {
        self.bash_as(script, self.call("Bash", &json!({"command": script})))
    }

    pub fn bash_as(&self, script: &str, mut call: Value) -> Done {
        self.hook("PreToolUse", call.clone()).exits(0);
        let done = self.finish(&mut self.inside(script), b"");
        if done.code == 0 {
            call["tool_response"] = json!({"stdout": done.stdout, "stderr": done.stderr});
            self.hook("PostToolUse", call).exits(0);
        } else {
            call["error"] = format!("Exit code {}\n{}", done.code, done.stdout).into();
            self.hook("PostToolUseFailure", call).exits(0);
        }
        done
    }

    /// The Write tool. Gives the answer of the hook before it.
    pub fn write_tool(&self, path: &str, content: &str) -> Done {
        let call =
            self.call("Write", &json!({"file_path": self.root.join(path), "content": content}));
        let answer = self.hook("PreToolUse", call.clone());
        if answer.code == 0 {
            self.write(path, content);
            self.hook("PostToolUse", call).exits(0);
        }
        answer
    }
}
