//! What `verify gen AGENT` does alike for every client.

use serde_json::json;

use super::stand_in::{CLAUDE, KINDS, StandIn, lines};
use super::{POLICY, SETTINGS};
use crate::project::Project;

#[test]
fn the_users_own_entries_outlive_the_wiring() {
    for kind in KINDS {
        let own = json!({"hooks": {kind.stop_event: [{"hooks": [{"type": "command", "command": "say"}]}]}});
        let own = format!("{own:#}\n").replace('\n', "\r\n");
        let project = Project::new(POLICY);
        project.write(kind.hooks, &own).write(kind.instructions, "");
        let listing = project.sh("find . -type f | sort").stdout;

        let printed = project.verify(&["gen", kind.name, "--print"]).stdout;
        project.verify(&["gen", kind.name, "--check"]).exits(1);
        project.verify(&["gen", kind.name]).exits(0);
        assert_eq!(project.read(kind.hooks).trim_end(), printed.trim_end());
        project.verify(&["gen", kind.name, "--check"]).exits(0);
        project.verify(&["gen", kind.name, "--remove"]).exits(0);
        assert_eq!(
            (project.read(kind.hooks), project.read(kind.instructions)),
            (own, String::new())
        );
        assert_eq!(project.sh("find . -type f | sort").stdout, listing);
    }
}

#[test]
fn all_wirings_live_side_by_side_and_leave_no_trace() {
    let project = Project::new(POLICY);
    let each =
        |flag| format!("for a in claude codex gemini copilot; do verify gen $a {flag}; done");
    project.sh(&each("")).exits(0);
    project
        .write("verify.toml", format!("{POLICY}[checks.slow]\ncommand = 'true'\ntimeout = '2h'"));
    project.sh(&each("--check")).exits(0);
    project.sh(&each("--remove")).exits(0);
    assert_eq!(project.sh("ls -A").stdout, "verify.toml\n");
}

#[test]
fn instructions_that_two_clients_share_stay_until_both_are_removed() {
    let project = Project::new(POLICY);
    project.write("AGENTS.md", "Use tabs.\n");
    project.sh("ln -s AGENTS.md CLAUDE.md; verify gen claude; verify gen codex").exits(0);
    project.sh("verify gen codex --remove; verify gen claude --check").exits(0);
    project.verify(&["gen", "claude", "--remove"]).exits(0);
    assert_eq!(project.read("AGENTS.md"), "Use tabs.\n");
}

#[test]
fn geminis_comments_are_kept() {
    for own in ["{\n  // mine\n  \"a\": \"http://b\" /* é */\n}\n", "{\n  // only this\n}\n"] {
        let project = Project::new(POLICY);
        project.write(".gemini/settings.json", own);
        project
            .sh("verify gen gemini; verify gen gemini --check; verify gen gemini --remove")
            .exits(0);
        assert_eq!(project.read(".gemini/settings.json"), own);
    }
}

#[test]
fn codex_gets_no_key_that_would_void_its_file() {
    let project = Project::new(POLICY);
    project.write(".codex/hooks.json", r#"{"hooks": {}}"#);
    project.verify(&["gen", "codex"]).exits(0);
    assert!(!project.read(".codex/hooks.json").contains("generatedByVerify"));
    project.write(".codex/hooks.json", r#"{"version": 1}"#);
    project.verify(&["gen", "codex"]).exits(2).says("only `hooks` and `description`");
}

#[test]
fn a_hook_of_the_users_that_voids_codexs_file_is_named() {
    for (hook, problem) in [
        (json!({"type": "command", "command": "a", "timeout": "5"}), "must be a whole number"),
        (json!({"type": "command", "command": "a", "timeout": 5.5}), "must be a whole number"),
        (json!({"type": "Command", "command": "a"}), "must be one of: command"),
        (json!({"type": "command"}), "must be an object with `command`"),
    ] {
        let project = Project::new(POLICY);
        let file = json!({"hooks": {"PreCompact": [{"hooks": [hook]}]}});
        project.write(".codex/hooks.json", file.to_string());
        project.verify(&["gen", "codex"]).exits(2);
        project.verify(&["doctor"]).exits(1).says(problem);
    }
}

const FIRST_RELEASE: &str = include_str!("payloads/claude/settings-0.1.0.json");

#[test]
fn the_first_releases_hooks_hold_a_turn_until_they_are_regenerated() {
    let mut client = StandIn::new(
        CLAUDE,
        "ratchets.todo = { paths = ['notes'], regex = 'TODO', forbid = 'more', level = 'ask' }",
    );
    client
        .write(SETTINGS, FIRST_RELEASE)
        .sh("rm -r .claude/commands; git commit -qam old")
        .exits(0);
    client.lines = lines(FIRST_RELEASE);
    client.fire("session-start", &json!({})).exits(0).says("gated by `verify`");
    client.prompt("Do it.");

    let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": "tests/t.txt"}});
    client.fire("pre-tool-use-bash", &edit).exits(2).says("is protected");
    client.run("echo 1 > total");
    client.stop().exits(2).says("ERROR unit");
    client.run("echo 100 > total; echo TODO > notes");
    client.stop().exits(2).says("REVIEW");
    client.stop().exits(0).says("`verify accept` in a terminal").never_says("/verify-accept");
    client.verify(&["doctor"]).exits(1).says("ok hooks").says("run `verify gen claude`");
}

#[test]
fn the_first_releases_hooks_are_replaced_and_neither_is_a_weakening() {
    let client = StandIn::new(CLAUDE, "");
    client.write(SETTINGS, FIRST_RELEASE);
    client.sh("git commit -qam old").exits(0);
    client.run("echo more > notes; echo >> .claude/settings.json");
    client.stop().says("OK verify");
    client.prompt("Upgrade.");
    client.run("verify gen claude");
    client.stop().says("OK verify");
    assert_eq!(client.read(SETTINGS).matches("--event Stop").count(), 1);
    assert!(!client.read(SETTINGS).contains("\"args\""));
}

#[test]
fn init_names_the_agents_that_it_sees() {
    let project = Project::empty();
    project.write("GEMINI.md", "").write(".github/copilot-instructions.md", "");
    let done = project.verify(&["init", "--command", "true"]);
    done.says("`verify gen gemini`").says("`verify gen copilot`").never_says("claude");
}
