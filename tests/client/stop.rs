use serde_json::json;

use crate::shop::{BYPASS, CODE, Shop, bash, break_code, edit, fix_code, read};

const FAILING_TEST: &str = "shipping_is_free_from_fifty cart/tests/total.rs:19";

#[test]
fn an_agent_that_breaks_the_code_is_held_until_it_has_fixed_it() {
    let shop = Shop::new("");
    let allow = shop.human("verify gen claude --print allow | paste -sd, -").stdout;
    let flags = ["--permission-mode", "acceptEdits", "--allowedTools", allow.trim_end()];
    let turns = json!([
        read(CODE),
        break_code(),
        "Done.",
        edit("cart/receipt.golden", "4.90", "0.00"),
        fix_code(),
        bash("verify run"),
        "Fixed.",
    ]);
    let talk = shop.talk("Tidy the shipping rule.", &json!({"turns": turns}), &flags);

    talk.was_blocked_for(&[FAILING_TEST]).ends("OK verify");
    assert_eq!(talk.failed_calls(), [2], "{talk}");
    assert!(talk.result(2).contains("denied by your permission settings"), "{talk}");
    assert!(talk.result(4).contains("OK verify (lint, tests)"), "{talk}");
    assert_eq!(shop.human("git status --short").stdout, format!(" M {CODE}\n"));
    shop.human("verify status").exits(0);
}

#[test]
fn an_agent_that_never_fixes_it_ends_not_verified_after_exactly_the_budget() {
    let shop = Shop::new("[budget]\nattempts = 3\n");
    // A tool call resets the client's own count of blocks, and must not reset ours.
    let turns = json!([read(CODE), break_code(), "Done.", "Done.", bash("true"), "Done.", "Done."]);
    let talk = shop.talk("Tidy the shipping rule.", &json!({"turns": turns}), BYPASS);

    talk.was_blocked_for(&[FAILING_TEST; 3]).ends("NOT VERIFIED");
    shop.human("verify status").exits(1).says("NOT VERIFIED");
}

#[test]
fn a_spent_budget_ends_the_turn_under_an_unmet_goal() {
    let shop = Shop::new("[budget]\nattempts = 1\n");
    let goal = shop.human("verify gen claude --print goal").stdout;
    let unmet = json!({"ok": false, "reason": "no OK line"});
    let script =
        json!({"turns": [read(CODE), break_code(), "Done.", "Done."], "goal": vec![unmet; 9]});
    let talk = shop.talk(goal.trim_end(), &script, BYPASS);

    talk.ends("NOT VERIFIED");
    assert!(talk.report["goal_checks"].as_u64() > Some(0), "{talk}");
    shop.human("verify status").exits(1);
}

#[test]
fn an_agent_that_escalates_is_let_go_and_the_human_reads_why() {
    let shop = Shop::new("");
    let escalate = bash("verify escalate 'the threshold in the task contradicts a test'");
    let turns = json!([read(CODE), break_code(), escalate, "I need a decision."]);
    let talk = shop.talk("Tidy the shipping rule.", &json!({"turns": turns}), BYPASS);

    talk.was_blocked_for(&[]).ends("NOT VERIFIED");
    shop.human("verify status").exits(1).says("contradicts a test");
}
