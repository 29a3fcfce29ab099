use serde_json::{Value, json};

/// What a hook tells the client.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    Nothing,
    /// For the human.
    Notice(String),
    /// For the agent, at the start of a session.
    Brief(String),
    /// Refuses a tool call.
    Deny(String),
    /// Sends the agent back with `reason`, or keeps changed settings from loading.
    Block {
        reason: String,
        notice: Option<String>,
    },
    /// Ends the turn, even under an unmet `/goal`, with this for the human.
    Halt(String),
}

impl Answer {
    /// What goes on standard output. The client drops the whole answer if a field is null.
    pub fn json(&self) -> Option<Value> {
        Some(match self {
            Self::Nothing => return None,
            Self::Notice(text) => json!({"systemMessage": text}),
            Self::Brief(text) => {
                json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}})
            }
            Self::Deny(reason) => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }}),
            Self::Block { reason, notice: None } => json!({"decision": "block", "reason": reason}),
            Self::Block { reason, notice: Some(notice) } => {
                json!({"decision": "block", "reason": reason, "systemMessage": notice})
            }
            // A terminal shows both fields; `claude -p` passes on only the message.
            Self::Halt(text) => json!({
                "continue": false,
                "stopReason": "NOT VERIFIED; `verify status` says what to do next",
                "systemMessage": text,
            }),
        })
    }

    /// Adds a line for the human to an answer that ends the turn.
    #[must_use]
    pub fn with_notice(self, line: &str) -> Self {
        match self {
            Self::Nothing => Self::Notice(format!("verify: {line}")),
            Self::Notice(text) => Self::Notice(format!("{text}; {line}")),
            Self::Halt(text) => Self::Halt(format!("{text}\n{line}")),
            other => other,
        }
    }

    /// The reason, if this answer blocks. It then also goes on standard error, with exit code 2,
    /// which blocks even if the JSON is lost.
    pub fn objection(&self) -> Option<&str> {
        match self {
            Self::Deny(reason) | Self::Block { reason, .. } => Some(reason),
            _ => None,
        }
    }
}
