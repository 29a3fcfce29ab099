use serde_json::Value;

use super::{Environment, Hook, Payload, Reply};

/// One agent's client. It translates, and decides nothing.
pub trait Client {
    /// `None` for an event that is nothing to the gate.
    fn translate(&self, payload: &Payload, environment: &Environment) -> Option<Hook>;

    fn answer(&self, hook: &Hook, reply: Reply, environment: &Environment) -> Answer;
}

/// What a hook's process gives back.
#[derive(Debug, Default)]
pub struct Answer {
    /// For standard output.
    pub json: Option<Value>,
    /// For standard error. The exit code is then 2.
    pub objection: Option<String>,
}

impl From<Value> for Answer {
    fn from(json: Value) -> Self {
        Self { json: Some(json), objection: None }
    }
}
