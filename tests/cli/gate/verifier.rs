use serde_json::json;

use super::client::{Client, TWEAK};
use crate::project::Done;

const REQUIRED: &str = "[claude]\nverifier = { required = true }\n";

fn review(client: &Client, script: &str, answer: &str) -> Done {
    let mut call = client.call("Bash", &json!({"command": script}));
    (call["agent_id"], call["agent_type"]) = ("a".into(), "verifier".into());
    client.hook("SubagentStart", json!({"agent_type": "verifier"})).exits(0);
    client.bash_as(script, call);
    client.hook("SubagentStop", json!({"agent_type": "verifier", "last_assistant_message": answer}))
}

#[test]
fn a_required_pass_holds_for_its_own_tree_only() {
    let client = Client::new(REQUIRED);
    client.bash(TWEAK);
    client.stop().exits(2).says("ERROR verifier: run the verifier subagent");
    review(&client, "verify run", "VERDICT: PASS").exits(0);
    client.bash(TWEAK);
    client.stop().exits(2).says("no VERDICT: PASS for this tree");
    review(&client, "verify run", "VERDICT: PASS").exits(0);
    client.stop().exits(0).says("OK verify").says("the verifier answered PASS");
}

#[test]
fn a_fail_holds_the_turn_only_when_required() {
    for (policy, code) in [(REQUIRED, 2), ("", 0)] {
        let client = Client::new(policy);
        client.bash(TWEAK);
        review(&client, "true", "VERDICT: FAIL\nGAPS:\nsrc/total:1 no rounding\nEVIDENCE: none")
            .exits(0);
        client.stop().exits(code).says("answered FAIL: src/total:1 no rounding");
    }
}

#[test]
fn a_malformed_verdict_is_sent_back_once() {
    let client = Client::new(REQUIRED);
    review(&client, "true", "Looks fine to me").exits(2).says("VERDICT: PASS");
    let again = json!({"agent_type": "verifier", "stop_hook_active": true, "last_assistant_message": "Fine"});
    client.hook("SubagentStop", again).exits(0).says("no verdict");
}

#[test]
fn a_verifier_that_changed_files_does_not_count() {
    let client = Client::new(REQUIRED);
    review(&client, TWEAK, "VERDICT: PASS").exits(0).says("void: src/notes");
    client.stop().exits(2).says("its verdict is void");
}

#[test]
fn another_subagents_pass_does_not_count() {
    let client = Client::new(REQUIRED);
    client.bash(TWEAK);
    client.hook(
        "SubagentStop",
        json!({"agent_type": "helper", "last_assistant_message": "VERDICT: PASS"}),
    );
    client.stop().exits(2);
}

#[test]
fn a_pass_does_not_cover_what_the_human_saves_afterwards() {
    let client = Client::new(REQUIRED);
    client.bash(TWEAK);
    review(&client, "true", "VERDICT: PASS").exits(0);
    client.sh("mkdir docs; echo new > docs/page").exits(0);
    client.stop().exits(2).says("no VERDICT: PASS for this tree");
}

#[test]
fn work_that_was_given_up_needs_a_pass_and_no_more() {
    let client = Client::new(&format!("{REQUIRED}[budget]\nattempts = 1\n"));
    client.bash(TWEAK);
    client.stop().exits(2);
    client.stop().exits(0).says("NOT VERIFIED");
    client.prompt();
    client.bash("verify run").exits(0);
    client.stop().exits(0).says("NOT VERIFIED");
    client.verify(&["status"]).exits(1);
    client.prompt();
    review(&client, "true", "VERDICT: PASS").exits(0);
    client.stop().exits(0).says("OK verify");
    client.verify(&["status"]).exits(0);
}

#[test]
fn a_report_that_the_verifiers_run_writes_leaves_its_verdict_standing() {
    let client = Client::new(&format!("{REQUIRED}[checks.report]\ncommand = 'echo > report'\n"));
    client.bash(TWEAK);
    review(&client, "verify run", "VERDICT: PASS").exits(0).never_says("void");
    client.stop().exits(0).says("OK verify");
}

#[test]
fn the_human_is_told_of_a_change_to_the_spec() {
    let client = Client::new("[claude]\nverifier = { spec = 'src/notes' }\n");
    client.bash(TWEAK);
    client.stop().exits(0).says("watched files changed: src/notes");
}
