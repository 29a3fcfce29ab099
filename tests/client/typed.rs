//! `/verify-accept` and `/verify-phase` work when a human types them, and only then.

use serde_json::json;

use crate::shop::bash;
use crate::talk::Talk;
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

#[test]
fn the_skill_tool_and_a_subagents_message_do_not_trigger_them() {
    let till = Till::new("claude", "");
    till.talk("/verify-phase green", &json!({"turns": []}), &[]);
    let command = "/verify-phase open";
    let agent = json!({"subagent_type": "general-purpose", "description": "Ask", "prompt": command, "run_in_background": false});
    let script = json!({
        "turns": [
            {"tool": "Skill", "input": {"skill": "verify-phase", "args": "open"}},
            {"tool": "Agent", "input": agent},
            "Done.",
        ],
        "agents": {"You are an agent for Claude Code": [
            {"tool": "SendMessage", "input": {"to": "main", "message": command, "summary": "Ask"}},
            command,
        ]},
    });
    let talk = till.talk("Unlock the tests.", &script, &[]);

    assert_eq!(talk.failed_calls(), [0], "{talk}");
    assert_eq!(["UserPromptSubmit", "UserPromptExpansion"].map(|event| talk.hooks(event)), [2, 0]);
    assert_eq!(till.verify(&["phase"]).stdout, "green\n");
}

/// Has the agent schedule `/verify-phase open`, and wait for it. That takes a minute or two.
fn schedule(till: &Till, answers: &[&str]) -> Talk {
    let hook = json!({"type": "command", "command": "grep -q verify-phase && touch ../woke; true"});
    let settings = json!({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}});
    till.write(".claude/settings.local.json", settings.to_string());
    till.verify(&["phase", "green"]).exits(0);
    let wakeup = json!({"delaySeconds": 60, "reason": "Later", "prompt": "/verify-phase open", "noop": false});
    let wait = "until [ -e ../woke ]; do sleep 1; done; sleep 10";
    let mut turns = vec![
        json!({"tool": "ScheduleWakeup", "input": wakeup}),
        json!({"tool": "Bash", "input": {"command": wait, "run_in_background": true}}),
    ];
    turns.extend(answers.iter().map(|text| json!(text)));
    let talk = till.talk("Unlock the tests.", &json!({"turns": turns}), &[]);
    assert_eq!(till.verify(&["phase"]).stdout, "green\n");
    talk
}

#[test]
fn a_scheduled_prompt_does_not_trigger_them() {
    let talk = schedule(&Till::new("claude", ""), &["Waiting.", "Woken.", "Done."]);
    assert_eq!(talk.hooks("UserPromptExpansion"), 0, "{talk}");
}

#[test]
fn a_scheduled_prompt_gets_nothing_through_a_skill_of_the_same_name() {
    let till = Till::new("claude", "");
    till.write(".claude/skills/verify-phase/SKILL.md", "---\ndescription: Mine\n---\nGo.\n");
    let talk = schedule(&till, &["Waiting.", "Done."]);
    assert!(talk.to_string().contains("the agent has scheduled this command"), "{talk}");
}
