//! The plugin, enabled in the user's settings from this repository as its marketplace.

use serde_json::json;

use crate::shop::{bash, write};
use crate::till::{BREAK, FIX, Till};

fn with_plugin(more_policy: &str) -> Till {
    Till::new("claude", more_policy)
}

const PLUGIN: &[&str] = &["--plugin-dir", concat!(env!("CARGO_MANIFEST_DIR"), "/plugin")];

#[test]
fn it_holds_the_client_from_a_subfolder() {
    let mut till = with_plugin("");
    till.start = "tests";
    let [to_break, to_fix] = [BREAK, FIX].map(|command| bash(&format!("(cd ..; {command})")));
    let turns = json!([write("../golden.txt", "60"), to_break, "Done.", to_fix, "Fixed."]);
    let talk = till.talk("Tidy the till.", &json!({"turns": turns}), PLUGIN);

    talk.was_blocked_for(&["test_total"]).ends("OK verify");
    assert!(talk.result(0).contains("golden.txt is protected"), "{talk}");
    till.talk("/verify-phase green", &json!({"turns": []}), PLUGIN);
    till.verify(&["phase"]).says("green");
}

#[test]
fn beside_the_projects_hooks_a_stop_is_judged_once() {
    let till = with_plugin("budget.attempts = 2");
    let turns = json!([bash(BREAK), "Done.", "Done.", "Done."]);
    let talk = till.talk("Tidy the till.", &json!({"turns": turns}), PLUGIN);
    talk.was_blocked_for(&["test_total"; 2]).ends("NOT VERIFIED");
}
