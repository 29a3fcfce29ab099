//! The plugin, enabled in the user's settings from this repository as its marketplace.

use serde_json::{Value, json};

use crate::shop::{bash, write};
use crate::till::{BREAK, FIX, Till};

/// The client's home lasts for one conversation, so its first turn installs the plugin.
fn with_plugin(start: &'static str, more_policy: &str) -> Till {
    let mut till = Till::new("claude", more_policy);
    till.start = start;
    let (client, repository) =
        (std::env::var("CLAUDE_CLIENT").unwrap(), env!("CARGO_MANIFEST_DIR"));
    let install = format!(
        "'{client}' plugin marketplace add '{repository}' && '{client}' plugin install verify-first@verify"
    );
    let talk = till.talk("Install it.", &json!({"turns": [bash(&install), "Done."]}), &[]);
    assert!(talk.failed_calls().is_empty(), "{talk}");
    till
}

#[test]
fn it_holds_the_client_from_a_subfolder() {
    let till = with_plugin("tests", "");
    let [to_break, to_fix] = [BREAK, FIX].map(|command| bash(&format!("(cd ..; {command})")));
    let turns = json!([write("../golden.txt", "60"), to_break, "Done.", to_fix, "Fixed."]);
    let talk = till.talk("Tidy the till.", &json!({"turns": turns}), &[]);

    talk.was_blocked_for(&["test_total"]).ends("OK verify");
    assert!(talk.result(0).contains("golden.txt is protected"), "{talk}");
    till.talk("/verify-phase green", &json!({"turns": []}), &[]);
    till.verify(&["phase"]).says("green");
}

#[test]
fn it_leaves_a_stop_to_the_projects_hooks_and_is_silent_without_a_policy() {
    let till = with_plugin(".", "budget.attempts = 2");
    let turns = json!([bash(BREAK), "Done.", "Done.", "Done."]);
    let talk = till.talk("Tidy the till.", &json!({"turns": turns}), &[]);
    talk.was_blocked_for(&["test_total"; 2]).ends("NOT VERIFIED");
    assert_eq!(talk.hooks("Stop"), 2 * 3, "{talk}");

    till.sh("verify gen claude --remove; rm verify.toml").exits(0);
    let talk = till.talk("Go on.", &json!({"turns": [bash("touch a"), "Done."]}), &[]);
    assert_eq!(talk.hooks("Stop"), 1, "{talk}");
    let is_silent = |hook: &Value| hook["exit_code"] == 0 && hook["stdout"] == "";
    assert!(talk.report["hooks"].as_array().unwrap().iter().all(is_silent), "{talk}");
}
