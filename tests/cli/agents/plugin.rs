//! The plugin's hooks, as Claude Code starts them.

use std::path::Path;

use serde_json::{Value, json};

use super::stand_in::{CLAUDE, StandIn, lines};
use super::{POLICY, settings, wired};
use crate::project::Done;

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/plugin");
const HOOKS: &str = include_str!("../../../plugin/hooks/hooks.json");

fn fire(client: &StandIn, start: &Path, name: &str) -> Done {
    let payload = client.payload(
        name,
        &json!({"cwd": start, "tool_input": {"command": "make"}, "tool_use_id": "a"}),
    );
    let mut shell = client.shell(&lines(HOOKS)[payload["hook_event_name"].as_str().unwrap()]);
    shell.current_dir(start).env("CLAUDE_PROJECT_DIR", start).env("CLAUDE_PLUGIN_ROOT", PLUGIN);
    shell
        .env("CLAUDE_PLUGIN_DATA", client.outside.join("data"))
        .env("CLAUDE_CODE_SESSION_ID", "one");
    client.finish(&mut shell, payload.to_string().as_bytes())
}

/// The answer to a stop after `script`, for a client that started in `folder`.
fn turn(client: &StandIn, folder: &str, script: &str) -> Done {
    let start = client.root.join(folder);
    fire(client, &start, "pre-tool-use-bash").exits(0);
    client.sh(script).exits(0);
    fire(client, &start, "post-tool-use-bash-failed").exits(0);
    fire(client, &start, "stop")
}

#[test]
fn it_holds_a_client_that_started_in_a_subfolder_whatever_the_agent_deletes() {
    for script in ["echo 1 > total", "echo 1 > total; rm -r .claude verify.toml"] {
        turn(&StandIn::new(CLAUDE, ""), "tests", script).exits(2).says("ERROR ");
    }
}

#[test]
fn it_is_silent_beside_the_projects_hooks_and_where_nothing_is_wired() {
    for (before, folder) in [
        ("true", "."),
        ("rm -r .claude", "tests"),
        ("rm verify.toml", "tests"),
        ("cp verify.toml tests", "tests"),
    ] {
        let client = StandIn::new(CLAUDE, "");
        client.sh(before).exits(0);
        assert_eq!(turn(&client, folder, "echo 1 > total").to_string(), "exit 0\n", "{before}");
    }
}

#[test]
fn it_blocks_nothing_in_a_client_that_gives_it_no_folder_or_session() {
    let client = StandIn::new(CLAUDE, "");
    for line in lines(HOOKS).values() {
        let done = client.finish(client.shell(line).env("CLAUDE_PLUGIN_ROOT", PLUGIN), b"{}");
        assert_eq!(done.to_string(), "exit 0\n");
    }
}

#[test]
fn it_offers_the_typed_command_from_a_subfolder() {
    let client = StandIn::new(CLAUDE, "budget.attempts = 0");
    turn(&client, "tests", "echo two > tests/t.txt").exits(0).says("type /verify-accept");
}

#[test]
fn it_has_the_generated_events_matchers_and_timeouts() {
    let without_commands = |mut hooks: Value| {
        for groups in hooks.as_object_mut().unwrap().values_mut() {
            let command = groups[0]["hooks"][0]["command"].take();
            let (_, flags) = command.as_str().unwrap().rsplit_once(['\'', '"']).unwrap();
            groups[0]["flags"] = flags.replace(" verify hook claude --event", "").into();
        }
        hooks
    };
    let of_plugin = serde_json::from_str::<Value>(HOOKS).unwrap()["hooks"].take();
    let generated = settings(&wired(POLICY))["hooks"].take();
    assert_eq!(without_commands(of_plugin), without_commands(generated));
}
