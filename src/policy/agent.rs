//! The coding agents, and what a policy says for each.

use super::{Policy, RelPath};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AgentName {
    Claude,
    Codex,
    Gemini,
    Copilot,
}

impl AgentName {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot];

    /// Its table in a policy, and its word on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
        }
    }

    /// Whether its client can limit a subagent's turns.
    pub fn has_max_turns(self) -> bool {
        matches!(self, Self::Claude | Self::Gemini)
    }

    pub fn default_model(self) -> &'static str {
        if self == Self::Claude { "sonnet" } else { Verifier::INHERIT }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AgentPolicy {
    /// Whether the Stop hook runs the fast checks only.
    pub fast_stop: bool,
    pub verifier: Verifier,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verifier {
    pub model: String,
    pub max_turns: u32,
    pub spec: Option<RelPath>,
    pub required: bool,
}

impl Verifier {
    /// As a `model`: that of the conversation.
    pub const INHERIT: &str = "inherit";
}

impl Default for Verifier {
    fn default() -> Self {
        let model = AgentName::Claude.default_model().to_owned();
        Self { model, max_turns: 15, spec: None, required: false }
    }
}

impl Policy {
    /// Whether some agent's turns need the verifier's `PASS`.
    pub fn requires_verifier(&self) -> bool {
        AgentName::ALL.into_iter().any(|name| self.agent(name).verifier.required)
    }

    pub fn agent(&self, name: AgentName) -> &AgentPolicy {
        match name {
            AgentName::Claude => &self.claude,
            AgentName::Codex => &self.codex,
            AgentName::Gemini => &self.gemini,
            AgentName::Copilot => &self.copilot,
        }
    }
}
