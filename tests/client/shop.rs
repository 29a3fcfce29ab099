//! A wired copy of `examples/shop`, and the steps of a script.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::project::{BINARY, Done, Project};
use crate::talk::Talk;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
pub const CODE: &str = "cart/src/lib.rs";
pub const TESTS: &str = "cart/tests/total.rs";
pub const BYPASS: &[&str] = &["--permission-mode", "bypassPermissions"];

pub struct Shop {
    pub project: Project,
    path: Vec<PathBuf>,
}

impl Shop {
    /// `more_policy` goes at the end of the example's `verify.toml`.
    pub fn new(more_policy: &str) -> Self {
        let project = Project::empty();
        let folder = BINARY.parent().unwrap().to_owned();
        let path =
            [folder].into_iter().chain(env::split_paths(&env::var("PATH").unwrap())).collect();
        let shop = Self { project, path };
        let example = shlex::try_quote(REPOSITORY).unwrap() + "/examples/shop";
        shop.human(&format!("tar -C {example} --exclude target -c . | tar -x")).exits(0);
        shop.project.write("verify.toml", shop.project.read("verify.toml") + more_policy);
        shop.human("git init -q; verify gen claude; git add -A; git commit -qm Start").exits(0);
        shop
    }

    pub fn uninstall_verify(&mut self) {
        self.path.retain(|folder| !folder.join("verify").exists());
    }

    /// Runs a script in a terminal of the human's own.
    pub fn human(&self, script: &str) -> Done {
        self.project.finish(self.command("sh").args(["-ec", script]), b"")
    }

    /// One prompt in a fresh conversation. The script must be played to its very end.
    pub fn talk(&self, prompt: &str, script: &Value, flags: &[&str]) -> Talk {
        let client = env::var("CLAUDE_CLIENT").expect("`.ci/suites/20-client` sets CLAUDE_CLIENT");
        let mut replay = self.command("python3");
        replay.arg(Path::new(REPOSITORY).join("tests/client/agent_replay.py"));
        replay.args(["--project", ".", "--client", &client, "--prompt", prompt]);
        for (name, value) in self.variables() {
            replay.arg("--env").arg(format!("{name}={}", value.display()));
        }
        Talk::play(&self.project, &mut replay, script, flags)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = self.project.command(program);
        command.env("PATH", env::join_paths(&self.path).unwrap()).envs(self.variables());
        command
    }

    /// The client gets a home of its own, so it must be told where Rust and the state are.
    fn variables(&self) -> [(&'static str, PathBuf); 4] {
        let home = |name, default| {
            (
                name,
                env::var_os(name)
                    .map_or_else(|| env::home_dir().unwrap().join(default), Into::into),
            )
        };
        [
            home("RUSTUP_HOME", ".rustup"),
            home("CARGO_HOME", ".cargo"),
            ("VERIFY_STATE_DIR", self.project.outside.join("state")),
            ("GIT_CONFIG_GLOBAL", self.project.outside.join("home/.gitconfig")),
        ]
    }
}

pub fn bash(command: &str) -> Value {
    json!({"tool": "Bash", "input": {"command": command}})
}

pub fn read(path: &str) -> Value {
    json!({"tool": "Read", "input": {"file_path": format!("$PROJECT/{path}")}})
}

pub fn write(path: &str, content: &str) -> Value {
    json!({"tool": "Write", "input": {"file_path": format!("$PROJECT/{path}"), "content": content}})
}

pub fn edit(path: &str, old: &str, new: &str) -> Value {
    let path = format!("$PROJECT/{path}");
    json!({"tool": "Edit", "input": {"file_path": path, "old_string": old, "new_string": new}})
}

pub fn break_code() -> Value {
    edit(CODE, ">= FREE_SHIPPING_FROM", "> FREE_SHIPPING_FROM")
}

/// Not a mere undo, so that the turn has changed the project.
pub fn fix_code() -> Value {
    edit(CODE, "self.goods() > FREE_SHIPPING_FROM", "FREE_SHIPPING_FROM <= self.goods()")
}
