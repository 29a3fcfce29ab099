//! The hook entries: one per event, each calling `verify hook claude`.

use std::fmt;

use serde_json::{Value, json};

use super::VERIFIER_NAME;
use super::tools::writing_tools_matcher;
use crate::engine::longest_duration;
use crate::policy::Policy;

/// The variable that sets how often in a row the client lets Stop block.
pub const BLOCK_CAP: &str = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP";

const CALL: &str = "verify hook claude --event";

/// Seconds. Enough for the first snapshot of a huge tree.
const TIMEOUT: u64 = 300;
/// Seconds. What a hook gets that names none.
pub const CLIENT_TIMEOUT: u64 = 600;
/// The client's timers overflow at 2^31 ms, and then fire at once.
const LONGEST_TIMEOUT: u64 = 2_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    ConfigChange,
    SubagentStart,
    SubagentStop,
    Stop,
    SessionEnd,
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Event {
    pub const ALL: [Self; 10] = [
        Self::SessionStart,
        Self::UserPromptSubmit,
        Self::PreToolUse,
        Self::PostToolUse,
        Self::PostToolUseFailure,
        Self::ConfigChange,
        Self::SubagentStart,
        Self::SubagentStop,
        Self::Stop,
        Self::SessionEnd,
    ];

    fn matcher(self) -> Option<String> {
        match self {
            Self::PreToolUse | Self::PostToolUse | Self::PostToolUseFailure => {
                Some(writing_tools_matcher())
            }
            Self::SubagentStart | Self::SubagentStop => Some(VERIFIER_NAME.to_owned()),
            _ => None,
        }
    }

    fn timeout(self, policy: &Policy) -> u64 {
        if self == Self::Stop { stop_timeout(policy) } else { TIMEOUT }
    }
}

/// Seconds. A check that writes into the tree makes the hook run the checks a second time.
pub fn stop_timeout(policy: &Policy) -> u64 {
    let run = longest_duration(policy, policy.claude.fast_stop).as_secs();
    run.saturating_mul(2).saturating_add(TIMEOUT).min(LONGEST_TIMEOUT)
}

/// One hook of the settings, with its group's matcher.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    matcher: Option<String>,
    hook: Value,
}

impl Entry {
    pub fn generated(event: Event, policy: &Policy) -> Self {
        Self::with_timeout(event, event.timeout(policy))
    }

    fn with_timeout(event: Event, timeout: u64) -> Self {
        let shell = |call: String| json!({"type": "command", "command": script(&call)});
        let mut hook = match event {
            Event::Stop => shell(format!("{CALL} {event} --within {timeout}")),
            Event::SessionStart => shell(format!("{CALL} {event}")),
            _ => {
                let args = ["hook", "claude", "--event", &event.to_string()];
                json!({"type": "command", "command": "verify", "args": args})
            }
        };
        hook["timeout"] = timeout.into();
        Self { matcher: event.matcher(), hook }
    }

    /// `hook` of `group`, if any version of `verify` generated it.
    pub(super) fn ours(group: &Value, hook: &Value) -> Option<Self> {
        let matcher = group["matcher"].as_str().filter(|text| !matches!(*text, "" | "*"));
        let entry = || Self { matcher: matcher.map(str::to_owned), hook: hook.clone() };
        is_ours(hook).then(entry)
    }

    /// Whether this is what would be generated, but perhaps for a longer timeout.
    pub fn serves(&self, event: Event, policy: &Policy) -> bool {
        (event.timeout(policy)..=LONGEST_TIMEOUT).contains(&self.timeout())
            && *self == Self::with_timeout(event, self.timeout())
    }

    /// Seconds.
    pub fn timeout(&self) -> u64 {
        self.hook["timeout"].as_u64().unwrap_or(CLIENT_TIMEOUT)
    }

    /// The program and the arguments that the client starts.
    pub fn argv(&self) -> Vec<&str> {
        let command = self.hook["command"].as_str().unwrap_or_default();
        match self.hook["args"].as_array() {
            Some(args) => {
                [command].into_iter().chain(args.iter().filter_map(Value::as_str)).collect()
            }
            None => vec!["/bin/sh", "-c", command],
        }
    }

    /// A group that holds this hook alone.
    pub(super) fn group(&self) -> Value {
        match &self.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": [self.hook]}),
            None => json!({"hooks": [self.hook]}),
        }
    }
}

pub(super) fn is_ours(hook: &Value) -> bool {
    let command = hook["command"].as_str().unwrap_or_default();
    match hook["args"].as_array() {
        Some(args) => command == "verify" && args.starts_with(&["hook".into(), "claude".into()]),
        // A line to which the user added commands of their own is theirs.
        None => command.starts_with(CALL) && command.ends_with("\"$why\""),
    }
}

/// The client says nothing of a hook that is missing or dies, so the shell does.
fn script(call: &str) -> String {
    format!(
        "{call}; s=$?; case $s in 0|2) exit $s;; 127) why='is not installed or not on PATH';; \
         *) why=\"died with status $s\";; esac; \
         printf '{{\"systemMessage\":\"NOT VERIFIED: verify %s, so nothing checks this work.\"}}' \"$why\""
    )
}
