//! Each client's recorded payloads get the same verdicts, in that client's form.

use serde_json::{Value, json};

use super::stand_in::{CLAUDE, CODEX, COPILOT, GEMINI, KINDS, StandIn};
use crate::project::Done;

const BREAK: &str = "echo 1 > total";
const TWEAK: &str = "echo more >> notes";

#[track_caller]
fn reason(done: &Done) -> String {
    let answer = done.json();
    assert_eq!(answer["decision"], "block", "{done}");
    answer["reason"].as_str().unwrap().to_owned()
}

#[test]
fn a_red_turn_is_blocked_and_a_green_one_ends() {
    for kind in KINDS {
        let client = StandIn::new(kind, "");
        client.run(BREAK);
        let blocked = client.stop();
        // The others would drop the JSON, or show the reason as a warning.
        assert!(
            reason(blocked.exits(if kind.name == "claude" { 2 } else { 0 })).contains("ERROR unit")
        );
        client.run("echo 100 > total; echo more > notes");
        client.stop().says("OK verify (unit)").never_says("block");
    }
}

#[test]
fn a_locked_edit_is_refused_however_its_path_is_spelled() {
    let input = |field: &str| json!({"tool_input": {field: "sub/../tests/t.txt"}});
    let nested = "/hookSpecificOutput/permissionDecision";
    for (kind, payload, changes, decision) in [
        (CODEX, "pre-tool-use-apply-patch", json!({}), nested),
        (CODEX, "pre-tool-use-apply-patch-move-delete-add", json!({}), nested),
        (GEMINI, "before-tool-replace", json!({}), "/decision"),
        (GEMINI, "before-tool-replace", input("file_path"), "/decision"),
        (COPILOT, "pre-tool-use-edit", input("path"), "/permissionDecision"),
        (COPILOT, "pre-tool-use-apply-patch", json!({}), "/permissionDecision"),
    ] {
        let done = StandIn::new(kind, "").fire(payload, &changes);
        let answer = done.exits(0).says("is protected").json();
        assert_eq!(answer.pointer(decision), Some(&Value::from("deny")), "{payload}");
    }
}

#[test]
fn a_block_that_comes_back_as_a_prompt_refills_no_budget() {
    for kind in [GEMINI, COPILOT] {
        let client = StandIn::new(kind, "budget.attempts = 2");
        client.run(BREAK);
        for _ in 0..2 {
            client.prompt(&reason(&client.stop()));
            client.run(TWEAK);
        }
        client.stop().says("NOT VERIFIED").never_says("\"block\"");
    }
}

#[test]
fn a_humans_prompt_refills_it_even_if_it_starts_like_a_block() {
    let client = StandIn::new(GEMINI, "budget.attempts = 1");
    client.run(BREAK);
    reason(&client.stop());
    client.prompt("verify: the total must stay 100");
    reason(&client.stop());
}

#[test]
fn the_verifiers_answer_counts_unless_it_has_a_namesake() {
    let agent = json!({"tool_input": {"agent_name": "verifier"}});
    let said = json!({"last_assistant_message": "VERDICT: PASS", "agent_type": "verifier"});
    let (usual, head) = (["subagent-start", "subagent-stop"], "---\n\"name\": 'verifier'\n---\n");
    for (kind, [start, end], changes, file, text) in [
        (CLAUDE, usual, &said, ".claude/agents/deep/a.md", head),
        (CODEX, usual, &said, ".codex/agents/a.toml", "name = 'verifier'"),
        (
            GEMINI,
            ["before-tool-invoke-agent", "after-tool-invoke-agent"],
            &agent,
            ".gemini/agents/a.md",
            head,
        ),
        (COPILOT, usual, &said, ".github/agents/a.agent.md", head),
    ] {
        let client = StandIn::new(kind, &format!("{}.verifier.required = true", kind.name));
        client.run(TWEAK);
        assert!(reason(&client.stop()).contains("VERDICT: PASS"));

        client.write(file, text);
        client.fire(start, changes).exits(0);
        client.sh(&format!("rm {file}")).exits(0);
        client.fire(end, changes).exits(0);
        reason(&client.stop());

        client.fire(start, changes).exits(0);
        client.fire(end, changes).exits(0);
        client.stop().says("OK verify");
    }
}

#[test]
fn an_agent_that_turns_its_hooks_off_is_blocked() {
    let off = r#"'{"disableAllHooks": true}'"#;
    for (kind, script) in [
        (CODEX, "echo '{}' > .codex/hooks.json"),
        (CODEX, "echo 'features.hooks = false' > .codex/config.toml"),
        (
            CODEX,
            r#"{ echo '{"x": 1,'; tail -n +2 .codex/hooks.json; } > a; mv a .codex/hooks.json"#,
        ),
        (
            GEMINI,
            r#"f=.gemini/settings.json; { echo '{"hooksConfig": {"disabled": ["verify"]},'; tail -n +2 $f; } > a; mv a $f"#,
        ),
        (COPILOT, &format!("mkdir .claude; echo {off} > .claude/settings.local.json")),
        (COPILOT, &format!("mkdir .github/copilot; echo {off} > .github/copilot/settings.json")),
    ] {
        let client = StandIn::new(kind, "");
        client.run(script);
        let done = client.stop();
        assert!(reason(&done).contains("weakens the gate"), "{script}: {done}");
    }
}

#[test]
fn settings_that_the_client_reloads_in_mid_call_are_that_calls_work() {
    let client = StandIn::new(CLAUDE, "");
    let call = json!({"tool_input": {"command": "./a"}, "tool_use_id": "a"});
    client.fire("pre-tool-use-bash", &call).exits(0);
    client.write(super::LOCAL, r#"{"disableAllHooks": true}"#);
    let file = client.root.join(super::LOCAL);
    let reload =
        json!({"hook_event_name": "ConfigChange", "source": "local_settings", "file_path": file});
    client.fire("stop", &reload).exits(2);
    client.fire("post-tool-use-bash-failed", &call).exits(0);
    client.stop().says("ERROR protect: .claude/settings.local.json").never_says("in doubt");
}

#[test]
fn the_agents_own_run_counts_unless_its_shell_could_have_changed_the_result() {
    let run = &format!("{} run", crate::project::BINARY.display());
    for (total, variables, command, runs) in [
        (100, "GIT_PAGER=cat PATH=$PATH:/absent:$PATH", "touch a; verify run", 1),
        (100, "LC_ALL=C", "touch a; verify run", 2),
        (100, "PATH=$PWD/tests:$PATH", "touch a; verify run", 2),
        (100, "PATH=$PWD/tests:$PATH", run, 1),
        (1, "", run, 1),
        (1, "PATH=$PWD/tests:$PATH", run, 2),
    ] {
        let client = StandIn::new(CODEX, "checks.count.command = 'pwd >> ~/runs'");
        client.run(&format!("echo {total} > total; echo more > notes"));
        let call = json!({"tool_input": {"command": command}});
        client.fire("pre-tool-use-bash", &call).exits(0);
        client.sh(&format!("export CODEX_THREAD_ID=one {variables}; {command}"));
        client.fire("post-tool-use-bash-failed", &call).exits(0);
        client.stop().exits(0);
        let in_project = client.read("../home/runs").matches(client.root.to_str().unwrap()).count();
        assert_eq!(in_project, runs, "{total} {variables} {command}");
    }
}

#[test]
fn another_clients_files_are_free_where_it_is_not_wired() {
    let client = StandIn::new(GEMINI, "");
    client.run(
        "mkdir -p .codex .claude/agents; echo 'features.hooks = false' > .codex/config.toml
         echo mine > .claude/agents/verifier.md; echo '{' > .claude/settings.json",
    );
    client.stop().says("OK verify");
}

#[test]
fn copilots_autopilot_is_judged_at_task_complete_and_only_there() {
    let client = StandIn::new(COPILOT, "checks.count.command = 'echo >> ~/runs'");
    let complete = || client.fire("pre-tool-use-task-complete", &json!({}));
    client.run(BREAK);
    assert_eq!(complete().exits(0).says("ERROR unit").json()["permissionDecision"], "deny");
    client.run("echo 100 > total; echo more > notes");
    assert_eq!(complete().exits(0).stdout, "");
    let runs = client.read("../home/runs");
    client.stop().says("OK verify");
    assert_eq!(client.read("../home/runs"), runs);

    client.prompt("More.");
    client.run(TWEAK);
    complete().exits(0);
    client.run(BREAK);
    reason(&client.stop());
}

#[test]
fn copilot_is_told_before_its_own_cap_ends_the_turn_in_silence() {
    let client = StandIn::new(COPILOT, "budget.attempts = 20");
    client.run(BREAK);
    for blocks in 0..8 {
        reason(&client.fire("stop", &json!({"stop_hook_active": blocks > 0})));
        client.run(TWEAK);
    }
    client.fire("stop", &json!({"stop_hook_active": true})).exits(2).says("NOT VERIFIED");
}

#[test]
fn a_copilot_subagents_prompt_and_stop_are_not_the_turns() {
    let client = StandIn::new(COPILOT, "budget.attempts = 1");
    client.run(BREAK);
    reason(&client.stop());
    for payload in ["user-prompt-submit-in-subagent", "stop-in-subagent"] {
        assert_eq!(client.fire(payload, &json!({})).to_string(), "exit 0\n");
    }
    client.stop().says("NOT VERIFIED");
}

#[test]
fn the_humans_commands_refuse_every_known_agents_shell() {
    let project = super::wired(super::POLICY);
    for marker in KINDS.map(|kind| kind.marker).into_iter().chain(["CURSOR_AGENT"]) {
        for command in ["accept", "phase green", "gen codex --remove"] {
            project.sh(&format!("{marker}=1 verify {command}")).exits(2).says("not for an agent");
        }
    }
}

#[test]
fn a_typed_command_is_obeyed_unless_the_agent_has_scheduled_one() {
    let client = StandIn::new(CLAUDE, "");
    let typed = json!({"hook_event_name": "UserPromptExpansion", "command_name": "verify-phase", "command_args": "red"});
    client.fire("stop", &json!({"session_crons": [{"prompt": "/verify-phase red"}]}));
    assert!(reason(&client.fire("user-prompt-submit", &typed)).contains("nothing was done"));
    assert_eq!(client.verify(&["phase"]).stdout, "open\n");
    client.stop();
    reason(&client.fire("user-prompt-submit", &typed));
    assert_eq!(client.verify(&["phase"]).stdout, "red\n");
}
