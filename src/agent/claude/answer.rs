use serde_json::{Value, json};

use super::{user_settings, wiring};
use crate::agent::{Answer, Environment, Event, Hook, Reply};
use crate::config;

pub(super) fn answer(hook: &Hook, mut reply: Reply, environment: &Environment) -> Answer {
    let file = user_settings(environment);
    if matches!(hook.event, Event::Stop { .. })
        && config::read_file(&file).is_ok_and(|settings| wiring::disables_hooks(&settings))
    {
        let file = file.display();
        let line = format!("{file} sets disableAllHooks, so later sessions will not be verified");
        reply = reply.with_notice(&line);
    }
    // Exit code 2 blocks even if the JSON is lost.
    let objection = match &reply {
        Reply::Deny(reason) | Reply::Block { reason, .. } => Some(reason.clone()),
        _ => None,
    };
    Answer { json: json(&reply), objection }
}

/// The client drops the whole answer if a field is null.
fn json(reply: &Reply) -> Option<Value> {
    Some(match reply {
        Reply::Nothing => return None,
        Reply::Notice(text) => json!({"systemMessage": text}),
        Reply::Brief(text) => {
            json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}})
        }
        Reply::Deny(reason) => json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }}),
        Reply::Block { reason, notice: None } | Reply::Done(reason) => {
            json!({"decision": "block", "reason": reason})
        }
        Reply::Block { reason, notice: Some(notice) } => {
            json!({"decision": "block", "reason": reason, "systemMessage": notice})
        }
        // A terminal shows both fields; `claude -p` passes on only the message.
        Reply::Halt(text) => json!({
            "continue": false,
            "stopReason": "`verify status` says what to do next",
            "systemMessage": text,
        }),
    })
}
