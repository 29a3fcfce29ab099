//! `/verify-accept` and `/verify-phase` work when a human types them, and only then.

use serde_json::json;

use crate::shop::bash;
use crate::till::{BEND, BREAK, Till};

#[test]
fn a_changed_behaviour_ends_in_review_until_the_human_accepts_it() {
    let till = Till::new("claude", "");
    let turns = json!([bash(BREAK), bash(BEND), "Done.", "The task asked for 60."]);
    let talk = till.talk("Lower the total to 60.", &json!({"turns": turns}), &[]);
    talk.was_blocked_for(&["test_total"]).ends("REVIEW");
    till.verify(&["status"]).exits(4);

    let talk = till.talk("/verify-accept", &json!({"turns": []}), &[]);
    assert!(talk.to_string().contains("accepted"), "{talk}");
    let turns = json!([bash("echo '# In cents.' >> till.py"), "Done."]);
    till.talk("Add a comment.", &json!({"turns": turns}), &[])
        .was_blocked_for(&[])
        .ends("OK verify");
    till.verify(&["status"]).exits(0);
}
