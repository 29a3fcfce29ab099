//! A project with a Compose file, whose containers go when the test ends.

use std::ops::Deref;
use std::process::Command;

use crate::project::{Done, Project};

pub const MOUNTED: &str = "volumes: ['.:/app']";

pub struct Stack(Project);

impl Stack {
    /// Compose names a project after its folder, so each has its own. It also needs quoting.
    pub fn empty() -> Self {
        let mut project = Project::empty();
        let unique = project.outside.file_name().unwrap().to_str().unwrap();
        let root = project.outside.join(format!("shop é$x {unique}"));
        std::fs::rename(&project.root, &root).unwrap();
        project.root = root;
        Self(project)
    }

    /// One busybox service, `app`, with the further `keys`. All checks run in it by default.
    pub fn stopped(keys: &str, policy: &str) -> Self {
        let stack = Self::empty();
        stack.write("compose.yaml", compose_file(keys));
        stack.policy(policy);
        stack
    }

    pub fn up(keys: &str, policy: &str) -> Self {
        let stack = Self::stopped(keys, policy);
        stack.sh("docker compose up -d").exits(0);
        stack
    }

    pub fn policy(&self, policy: &str) -> &Self {
        self.write("verify.toml", format!("[defaults]\ncontainer = 'app'\n{policy}"));
        self
    }

    /// The variables must name the suite's own engine: no test may reach the machine's.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.command("sh");
        for name in ["DOCKER_HOST", "DOCKER_CONFIG"] {
            command.env(name, std::env::var(name).expect("run .ci/suites/50-containers"));
        }
        command.args(["-ec", script]);
        command
    }

    pub fn sh(&self, script: &str) -> Done {
        self.finish(&mut self.shell(script), b"")
    }

    pub fn run(&self) -> Done {
        self.sh("verify run")
    }

    /// Runs, word for word, the Compose command that `done` advises.
    pub fn follow(&self, done: &Done) {
        let advice = done.stdout.split('`').find(|part| part.contains("docker compose"));
        let advice = advice.unwrap_or_else(|| panic!("no command in {done}"));
        self.sh(&advice.replace("[SANDBOX]", self.outside.to_str().unwrap())).exits(0);
    }
}

pub fn compose_file(keys: &str) -> String {
    format!(
        "services:\n  app: {{ image: local/busybox, command: sleep 600, init: true, \
         network_mode: none, working_dir: /app, stop_grace_period: 0s, {keys} }}\n"
    )
}

impl Deref for Stack {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        let list =
            "docker ps -a --format '{{.ID}} {{.Label \"com.docker.compose.project.working_dir\"}}'";
        let ours = format!("grep -F '{}' | cut -d' ' -f1", self.outside.display());
        self.sh(&format!("{list} | {ours} | xargs -r docker rm --force --volumes"));
    }
}
