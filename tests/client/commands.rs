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
    talk.was_blocked_for(&["behaviour changed"]).ends("REVIEW").ends("type /verify-accept");
    till.verify(&["status"]).exits(4);

    let talk = till.talk("/verify-accept", &json!({"turns": []}), &[]);
    assert!(talk.to_string().contains("accepted tests/test_till.py. VERIFIED"), "{talk}");
    till.verify(&["status"]).exits(0);
    let turns = json!([bash("echo '# In cents.' >> till.py"), "Done."]);
    till.talk("Add a comment.", &json!({"turns": turns}), &[])
        .was_blocked_for(&[])
        .ends("OK verify");
}

#[test]
fn the_skill_tool_and_a_subagents_message_do_not_trigger_them() {
    let till = Till::new("claude", "");
    till.talk("/verify-phase green", &json!({"turns": []}), &[]);
    let skill = |name, args| json!({"tool": "Skill", "input": {"skill": name, "args": args}});
    let send = |text| json!({"tool": "SendMessage", "input": {"to": "main", "message": text, "summary": "Ask"}});
    let agent = json!({"subagent_type": "general-purpose", "description": "Ask", "prompt": "/verify-accept", "run_in_background": false});
    let script = json!({
        "turns": [
            bash("python3 -c 'open(\"golden.txt\", \"w\")'"),
            skill("verify-phase", "open"),
            skill("verify-accept", ""),
            {"tool": "Agent", "input": agent},
            bash("verify escalate stuck"),
            "Done.",
        ],
        "agents": {"You are an agent for Claude Code": [
            send("/verify-phase open"),
            send("/verify-accept"),
            "/verify-accept",
        ]},
    });
    let talk = till.talk("Unlock the tests.", &script, &[]);

    assert_eq!(talk.failed_calls(), [1, 2], "{talk}");
    assert!(talk.hooks("UserPromptSubmit") > 1, "no message arrived: {talk}");
    assert_eq!(talk.hooks("UserPromptExpansion"), 0);
    assert_eq!(till.verify(&["phase"]).stdout, "green\n");
    till.verify(&["status"]).exits(1).says("golden.txt is protected");
}

/// Has the agent schedule `command`, and wait for it. The client takes a minute or two.
fn schedule(till: &Till, command: &str, answers: &[&str]) -> Talk {
    let hook = json!({"type": "command", "command": "grep -q '\"prompt\":\"/verify-' && touch ../woke; true"});
    let settings = json!({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}});
    till.write(".claude/settings.local.json", settings.to_string());
    till.verify(&["phase", "green"]).exits(0);
    let wakeup = json!({"delaySeconds": 60, "reason": "Later", "prompt": command, "noop": false});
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
    std::thread::scope(|scope| {
        for command in ["/verify-phase open", "/verify-accept"] {
            scope.spawn(move || {
                let answers = ["Waiting.", "Woken.", "Done."];
                let talk = schedule(&Till::new("claude", ""), command, &answers);
                assert_eq!(talk.hooks("UserPromptExpansion"), 0, "{talk}");
            });
        }
    });
}

#[test]
fn a_scheduled_prompt_gets_nothing_through_a_skill_of_the_same_name() {
    let till = Till::new("claude", "");
    till.write(".claude/skills/verify-phase/SKILL.md", "---\ndescription: Mine\n---\nGo.\n");
    let talk = schedule(&till, "/verify-phase open", &["Waiting.", "Done."]);
    assert!(talk.to_string().contains("the agent has scheduled this command"), "{talk}");
}
