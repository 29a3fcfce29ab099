//! `verify doctor` for the clients that ask for the human's trust.

use serde_json::json;

use super::POLICY;
use crate::project::Project;

fn wired(agent: &str) -> Project {
    let project = Project::new(POLICY);
    project.verify(&["gen", agent]).exits(0);
    project
}

#[test]
fn each_wiring_is_proven_and_named() {
    let project = Project::new(POLICY);
    let done =
        project.sh("for a in claude codex gemini copilot; do verify gen $a; done; verify doctor");
    for agent in ["claude", "codex", "gemini", "copilot"] {
        done.exits(0).says(&format!("ok {agent} hooks: in a trial"));
    }
}

#[test]
fn an_untrusted_folder_fails_for_a_user_of_that_client() {
    for (agent, file) in [("gemini", "trustedFolders.json"), ("copilot", "config.json")] {
        let project = wired(agent);
        project.verify(&["doctor"]).exits(0).says("NOTE trust:");
        let file = format!("../home/.{agent}/{file}");
        project.write(&file, "{}").verify(&["doctor"]).exits(1).says("does not trust this folder");
        let root = project.root.to_str().unwrap();
        let trust = json!({root: "TRUST_FOLDER", "trustedFolders": [root]});
        project.write(&file, format!("// the client's note\n{trust}"));
        project.verify(&["doctor"]).exits(0).says("ok trust:");
    }
}

#[test]
fn codex_needs_the_folder_trusted_and_then_each_hook() {
    let project = wired("codex");
    let file = "../home/.codex/config.toml";
    project.write(file, "").verify(&["doctor"]).exits(1).says("does not trust this folder");
    project.write(file, format!("projects.'{}'.trust_level = 'trusted'", project.root.display()));
    project.verify(&["doctor"]).exits(1).says("have not approved: SessionStart, ");
}

#[test]
fn settings_that_turn_hooks_off_are_named() {
    for (agent, file, text) in [
        ("codex", "../home/.codex/config.toml", "features.hooks = false"),
        ("codex", ".codex/hooks.json", "{"),
        ("gemini", "../home/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
        ("gemini", "system.json", r#"{"hooksConfig": {"disabled": ["verify"]}}"#),
        ("copilot", ".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
    ] {
        let project = wired(agent);
        project.write(file, text);
        let done = project.sh("GEMINI_CLI_SYSTEM_SETTINGS_PATH=$PWD/system.json verify doctor");
        done.exits(1).says("ERROR settings: ").says(file.trim_start_matches("../"));
    }
}

#[test]
fn a_client_that_is_seen_and_not_wired_is_named() {
    let project = wired("claude");
    project.write("GEMINI.md", "").verify(&["doctor"]).exits(0).says("run `verify gen gemini`");
}
