//! The hook entries: one for each event. They do not follow the policy, since a client may ask for
//! the human's trust again whenever one changes.

use serde_json::{Value, json};

use super::line;
use super::shape::Shape;
use crate::policy::AgentName;

/// Seconds. Enough for the first snapshot of a huge tree.
const TIMEOUT: u64 = 300;
/// Seconds. The checks have time limits of their own, so this one only has to outlast them.
pub const STOP_TIMEOUT: u64 = 86_400;

/// The JSON file that holds a client's hooks.
#[derive(Debug)]
pub struct HookFile {
    pub agent: AgentName,
    pub path: &'static str,
    pub events: &'static [HookEvent],
    /// What it must look like, or the client ignores all of it.
    pub shape: &'static Shape,
    pub allows_comments: bool,
    /// Whether the client puts up with a key of ours at the top.
    pub allows_own_key: bool,
    /// Adds what the client wants in an entry, given the timeout in seconds.
    pub finish_entry: fn(&mut Value, u64),
    /// Shell commands that lead from where a hook starts to the project's root.
    pub enter_root: &'static str,
    /// Shell commands that show `$m` to the human, if the client ignores `systemMessage`.
    pub tell_first: &'static str,
}

#[derive(Debug, Clone, Copy)]
pub struct HookEvent {
    pub name: &'static str,
    pub role: Role,
    pub matcher: Option<fn() -> String>,
    /// Whether exit code 2 is one of our answers.
    pub may_exit_2: bool,
    /// Seconds. [`STOP_TIMEOUT`] for an event that may run the checks.
    pub timeout: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Start,
    Prompt,
    BeforeTool,
    AfterTool,
    Stop,
    Other,
}

impl HookEvent {
    pub const fn new(name: &'static str, role: Role) -> Self {
        let timeout = if matches!(role, Role::Stop) { STOP_TIMEOUT } else { TIMEOUT };
        Self { name, role, matcher: None, may_exit_2: false, timeout }
    }

    pub const fn matching(self, matcher: fn() -> String) -> Self {
        Self { matcher: Some(matcher), ..self }
    }

    pub const fn with_exit_2(self) -> Self {
        Self { may_exit_2: true, ..self }
    }

    /// A matcher under which a tool that we have never heard of counts as one that writes.
    pub fn all_tools_but(read_only: &[&str]) -> String {
        format!("^(?!({})$)", read_only.join("|"))
    }
}

impl HookFile {
    /// For [`Self::finish_entry`].
    pub fn timeout_in_seconds(entry: &mut Value, seconds: u64) {
        entry["timeout"] = seconds.into();
    }

    pub fn event(&self, role: Role) -> &HookEvent {
        self.events.iter().find(|event| event.role == role).expect("a client has every role")
    }

    pub fn entry(&self, event: &HookEvent) -> Entry {
        let within = (event.timeout == STOP_TIMEOUT).then_some(STOP_TIMEOUT);
        let mut hook = json!({"type": "command", "command": line::line(self, event, within)});
        (self.finish_entry)(&mut hook, event.timeout);
        Entry { matcher: event.matcher.map(|matcher| matcher()), hook }
    }

    /// Whether this or any earlier version generated `hook`.
    pub fn is_ours(&self, hook: &Value) -> bool {
        let command = hook["command"].as_str().unwrap_or_default();
        match hook["args"].as_array() {
            Some(args) => {
                command == "verify"
                    && args.starts_with(&["hook".into(), self.agent.as_str().into()])
            }
            None => line::is_ours(self, command),
        }
    }

    /// `hook` of `group`, if it is ours.
    pub(super) fn our_entry(&self, group: &Value, hook: &Value) -> Option<Entry> {
        let matcher = group["matcher"].as_str().filter(|text| !matches!(*text, "" | "*"));
        let entry = || Entry { matcher: matcher.map(str::to_owned), hook: hook.clone() };
        self.is_ours(hook).then(entry)
    }

    /// Whether `text` calls our hook, be it valid or not.
    pub fn is_called_in(&self, text: &[u8]) -> bool {
        memchr::memmem::find(text, self.call().as_bytes()).is_some()
    }

    pub(super) fn call(&self) -> String {
        format!("verify hook {}", self.agent.as_str())
    }
}

/// One hook of the settings, with its group's matcher.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    matcher: Option<String>,
    hook: Value,
}

impl Entry {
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
