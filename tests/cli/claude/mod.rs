//! `verify gen claude` and `verify doctor`.

mod generate;
mod shell;
mod shell_helpers;
mod texts;

use crate::project::Project;

const SETTINGS: &str = ".claude/settings.json";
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
