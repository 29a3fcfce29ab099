//! Clients that load a wiring written for another. Cursor's and VS Code's payloads follow their docs.

use serde_json::{Value, json};

use super::stand_in::{CLAUDE, COPILOT, StandIn};
use crate::project::Done;

/// Fires every hook with an edit of a locked file, in a red project. Gives what was said.
fn fire_all(client: &StandIn, marker: Option<&str>, fields: impl Fn(&str) -> Value) -> Vec<Done> {
    client.write("total", "1\n");
    let fire = |(event, line): (&String, &String)| {
        let mut payload = fields(event);
        payload["cwd"] = json!(client.root);
        payload["tool_name"] = "Write".into();
        payload["tool_input"] = json!({"file_path": "tests/t.txt", "path": "tests/t.txt"});
        let mut shell = client.shell(line);
        shell.env_remove("CLAUDECODE").env_remove("COPILOT_CLI").envs(marker.map(|it| (it, "1")));
        client.finish(&mut shell, payload.to_string().as_bytes())
    };
    client.lines.iter().map(fire).filter(|done| done.to_string() != "exit 0\n").collect()
}

#[track_caller]
fn assert_only_told(said: &[Done], client: &str) {
    assert_eq!(said.len(), 2, "at the start and at a stop: {said:?}");
    for done in said {
        done.exits(0).says(&format!("do not hold {client}")).never_says("decision");
    }
}

#[test]
fn cursor_is_never_blocked_and_is_told() {
    let said = fire_all(&StandIn::new(CLAUDE, ""), None, |event| {
        let name = event[..1].to_lowercase() + &event[1..];
        json!({"hook_event_name": name, "conversation_id": "c", "cursor_version": "2.4.0", "workspace_roots": ["/p"]})
    });
    assert_only_told(&said, "Cursor");
}

#[test]
fn vs_code_is_never_blocked_and_is_told() {
    // Its fields are spelled in two ways, and it may have been started from an agent's shell.
    for (kind, marker, name) in [
        (CLAUDE, None, "hook_event_name"),
        (CLAUDE, Some("CLAUDECODE"), "hookEventName"),
        (COPILOT, None, "hook_event_name"),
        (COPILOT, Some("COPILOT_CLI"), "hookEventName"),
    ] {
        let fields = |event: &str| json!({name: event, "agent_type": "verifier", "timestamp": "2027-01-01T00:00:00Z"});
        assert_only_told(&fire_all(&StandIn::new(kind, ""), marker, fields), "VS Code");
    }
}

#[test]
fn copilot_on_claudes_wiring_is_told_unless_it_has_its_own() {
    let client = StandIn::new(CLAUDE, "");
    let fields =
        |event: &str| json!({"hook_event_name": event, "timestamp": "2027-01-01T00:00:00Z"});
    let [said] = &fire_all(&client, Some("COPILOT_CLI"), fields)[..] else { panic!() };
    said.exits(2).says("NOT VERIFIED").says("verify gen copilot");
    assert_eq!(said.stdout, "");
    client.verify(&["gen", "copilot"]).exits(0);
    assert!(fire_all(&client, Some("COPILOT_CLI"), fields).is_empty());
}

#[test]
fn claude_code_is_held_in_another_agents_shell() {
    let client = StandIn::new(CLAUDE, "");
    client.run("echo 1 > total");
    let mut shell = client.shell(&client.lines["Stop"]);
    let payload = client.payload("stop", &json!({})).to_string();
    client.finish(shell.env("COPILOT_CLI", "1"), payload.as_bytes()).exits(2).says("ERROR unit");
}
