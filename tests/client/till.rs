//! A small Python project that is wired for any one client, and keeps its conversation.

use std::env;
use std::ops::Deref;
use std::path::Path;

use serde_json::Value;

use crate::project::Project;
use crate::talk::Talk;

const POLICY: &str = r#"
protect = { paths = ["golden.txt"], tests = ["tests/**"] }
checks.unit = { command = "python3 -B -m unittest discover -s tests", kind = "test" }
"#;
const TEST: &str = "\
import unittest

import till


class TillTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(till.total(), 100)
";

pub const BREAK: &str = "echo 'def total(): return 60' > till.py";
pub const FIX: &str = "echo 'def total(): return 60 + 40' > till.py";
pub const BEND: &str = "perl -pi -e s/100/60/ tests/test_till.py";

pub struct Till {
    project: Project,
    agent: &'static str,
    /// Where the client starts, from the root.
    pub start: &'static str,
    /// For the replay, not for the client.
    pub options: Vec<&'static str>,
    pub has_verify: bool,
}

impl Deref for Till {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl Till {
    pub fn new(agent: &'static str, more_policy: &str) -> Self {
        let project = Project::new(&format!("{POLICY}{more_policy}"));
        project.write("till.py", "def total():\n    return 100\n");
        project.write("tests/test_till.py", TEST).write("golden.txt", "100\n");
        project
            .sh(&format!("git init -q; verify gen {agent}; git add -A; git commit -qm a"))
            .exits(0);
        Self { project, agent, start: ".", options: Vec::new(), has_verify: true }
    }

    /// The conversation's next prompt.
    pub fn talk(&self, prompt: &str, script: &Value, flags: &[&str]) -> Talk {
        let variable = format!("{}_CLIENT", self.agent.to_uppercase());
        let client = env::var(&variable).unwrap_or_else(|_| panic!("a suite sets {variable}"));
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/client");
        let mut replay = self.command("python3");
        if !self.has_verify {
            let path = env::var("PATH").unwrap();
            let folders = env::split_paths(&path).filter(|it| !it.join("verify").exists());
            replay.env("PATH", env::join_paths(folders).unwrap());
        }
        if self.agent == "claude" {
            replay.arg(folder.join("agent_replay.py"));
        } else {
            replay.arg(folder.join("replay.py")).args(["--agent", self.agent]);
        }
        replay.args(["--project", self.start, "--client", &client, "--prompt", prompt]);
        replay.args(["--session", "../session", "--timeout", "240"]).args(&self.options);
        replay.arg(format!("--env=VERIFY_STATE_DIR={}", self.outside.join("state").display()));
        let permissions: &[&str] = match self.agent {
            "claude" => crate::shop::BYPASS,
            "gemini" => &["--approval-mode", "yolo"],
            "copilot" => &["--allow-all-tools", "--allow-all-paths"],
            // The state would be in the user's home, which Codex's sandbox does not let it write.
            _ => &["-c", "sandbox_workspace_write.exclude_slash_tmp=true"],
        };
        Talk::play(self, &mut replay, script, &[permissions, flags].concat())
    }
}
