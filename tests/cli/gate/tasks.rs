//! Work that goes on in the background.

use serde_json::{Value, json};

use super::client::{BREAK, Client, TWEAK};

fn running(kind: &str) -> Value {
    json!({"background_tasks": [{"id": "t", "type": kind, "status": "running"}]})
}

#[test]
fn a_running_subagent_keeps_the_turn_open_and_spends_no_attempt() {
    let client = Client::new("[budget]\nattempts = 1\n");
    client.bash(BREAK);
    client.hook("Stop", running("subagent")).exits(0).says("NOT VERIFIED yet");
    assert_eq!(client.runs(), 0);
    client.stop().exits(2).says("attempt 1 of 1");
}

#[test]
fn a_running_shell_excuses_nothing() {
    let client = Client::new("");
    client.bash(BREAK);
    client.hook("Stop", running("shell")).exits(2);
}

#[test]
fn what_changes_while_a_background_shell_runs_is_in_doubt() {
    let client = Client::new("");
    client.bash_as(
        TWEAK,
        client.call("Bash", &json!({"command": "serve", "run_in_background": true})),
    );
    client.hook("Stop", running("shell")).exits(0).says("OK verify");
    client.prompt();
    client.sh("echo '# reviewed' >> check.sh").exits(0);
    client.stop().exits(2).says("check.sh is protected and changed; its author is in doubt");
}

#[test]
fn once_it_has_ended_changes_are_the_humans_again() {
    let client = Client::new("");
    client.bash_as(
        TWEAK,
        client.call("Bash", &json!({"command": "build", "run_in_background": true})),
    );
    client.stop().exits(0).says("OK verify");
    client.sh("echo '# reviewed' >> check.sh").exits(0);
    client.prompt();
    client.bash(TWEAK);
    client.stop().exits(0).says("OK verify");
}

#[test]
fn a_notification_does_not_refill_the_budget() {
    let client = Client::new("[budget]\nattempts = 1\n");
    client.bash(BREAK);
    client.stop().exits(2);
    client.hook("UserPromptSubmit", json!({"prompt": "<task-notification>\n</task-notification>"}));
    client.stop().exits(0).says("NOT VERIFIED");
}

#[test]
fn a_formatter_hook_that_rewrites_an_edited_file_approves_nothing() {
    let client =
        Client::new("[ratchets.quiet]\npaths = [\"src\"]\nregex = \"noqa\"\nforbid = \"more\"\n");
    let hooks =
        json!({"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "format"}]}]}});
    client.write(".claude/settings.local.json", hooks.to_string());
    client.write_tool("src/notes", "x  # noqa");
    client.sh("sleep 0.02; echo 'x # noqa' > src/notes").exits(0);
    client.stop().exits(2).says("quiet: src/notes: 1 more like `noqa`");
}

#[test]
fn a_subagents_call_outlasts_a_prompt_but_not_the_next_stop() {
    let client = Client::new("");
    let mut call = client.call("Bash", &json!({"command": "make"}));
    call["agent_id"] = "a".into();
    client.hook("PreToolUse", call).exits(0);
    client.prompt();
    client.sh("echo '# unsure' >> check.sh").exits(0);
    client.stop().exits(2).says("its author is in doubt");
    client.sh("echo '# reviewed' >> check.sh").exits(0);
    client.bash(TWEAK);
    client.stop().exits(0).says("OK verify");
}

#[test]
fn the_task_of_a_client_that_died_claims_nothing() {
    let client = Client::new("");
    client.bash(TWEAK);
    // `find` stands for the client, and ends with the hook.
    let hook = r"find . -maxdepth 0 -exec verify hook claude \;";
    client.hook_through(hook, "Stop", running("shell")).says("OK verify");
    client.sh("echo '# reviewed' >> check.sh").exits(0);
    client.prompt();
    client.bash(TWEAK);
    client.stop().exits(0).says("OK verify");
}
