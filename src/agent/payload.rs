//! What a client sends a hook, and the fields that all clients share.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::{Call, Caller, Event, Hook, Tool, VERIFIER_NAME};
use crate::policy::AgentName;

const MAX_MEGABYTES: u64 = 32;

/// A JSON object whose fields are read one by one, so that an odd one spoils no other.
#[derive(Debug, Default, Deserialize)]
pub struct Fields(BTreeMap<String, Box<RawValue>>);

impl Fields {
    /// The default, if the field is absent or does not fit. A tool can put anything there, and
    /// JavaScript can cut a character in half.
    pub fn get<T: DeserializeOwned + Default>(&self, name: &str) -> T {
        self.0.get(name).and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    pub fn text(&self, name: &str) -> String {
        self.get(name)
    }

    pub fn object(&self, name: &str) -> Self {
        self.get(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|raw| raw.get() != "null")
    }
}

#[derive(Debug)]
pub struct Payload {
    /// The client's name for the event. It is empty if nothing names one.
    pub(super) event: String,
    pub(super) cwd: PathBuf,
    pub(super) fields: Fields,
    fault: Option<String>,
}

impl Payload {
    /// What the payload lacks is taken from the process: the `event` it was told, and its folder.
    pub fn read(input: impl Read, event: Option<&str>, cwd: &Path) -> Self {
        let (fields, mut fault) = match parse(input) {
            Ok(fields) => (fields, None),
            Err(cause) => (Fields::default(), Some(cause)),
        };
        let named: Option<String> =
            fields.get::<Option<_>>("hook_event_name").or_else(|| fields.get("hookEventName"));
        if named.is_none() {
            fault.get_or_insert_with(|| "it names no event".to_owned());
        }
        Self {
            event: named.or(event.map(str::to_owned)).unwrap_or_default(),
            cwd: cwd.join(fields.text("cwd")),
            fields,
            fault: fault.map(|cause| format!("the hook's input is unreadable: {cause}")),
        }
    }

    /// Whether it is a hook's payload at all.
    pub fn is_sound(&self) -> bool {
        self.fault.is_none()
    }

    /// The hook for `event`, as far as clients agree on it.
    pub(super) fn hook(&self, agent: AgentName, event: Event) -> Hook {
        let has_past = matches!(
            event,
            Event::TaskEnded { .. }
                | Event::CallEnds(_)
                | Event::VerifierEnds { .. }
                | Event::Stop { .. }
        );
        Hook {
            agent,
            session: self.session(),
            cwd: self.cwd.clone(),
            home: None,
            has_past,
            fault: self.fault.clone(),
            event,
        }
    }

    /// A call of `tool`, as far as clients agree on it.
    pub(super) fn call(&self, tool: Tool) -> Call {
        let caller = if self.is_verifier() {
            Caller::Verifier
        } else if self.fields.has("agent_id") {
            Caller::Subagent
        } else {
            Caller::Main
        };
        Call {
            id: self.fields.get("tool_use_id"),
            tool,
            caller,
            in_background: false,
            may_be_formatted: false,
            duration: None,
        }
    }

    pub(super) fn session(&self) -> String {
        self.fields.text("session_id")
    }

    pub(super) fn is_verifier(&self) -> bool {
        self.fields.text("agent_type") == VERIFIER_NAME
    }

    pub(super) fn was_blocked(&self) -> bool {
        self.fields.get("stop_hook_active")
    }

    /// A stop, for a client that lists no background tasks.
    pub(super) fn stop(&self, blocks_in_a_row: u32) -> Event {
        Event::Stop {
            agents_running: false,
            tasks_running: false,
            was_blocked: self.was_blocked(),
            blocks_in_a_row,
            scheduled: Vec::new(),
        }
    }

    pub(super) fn verifier_ends(&self) -> Event {
        let answer = self.fields.text("last_assistant_message");
        Event::VerifierEnds { answer, was_blocked: self.was_blocked() }
    }
}

fn parse(input: impl Read) -> Result<Fields, String> {
    let mut bytes = Vec::with_capacity(8192);
    let limit = MAX_MEGABYTES << 20;
    let size = input.take(limit + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if size as u64 > limit {
        return Err(format!("it is larger than {MAX_MEGABYTES} MB"));
    }
    serde_json::from_slice(&bytes).map_err(|error| error.to_string())
}
