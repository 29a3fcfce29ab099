//! The validated policy and the decisions that follow from it. No I/O and no clock.

mod agent;
pub mod attribution;
pub mod baseline;
mod change;
mod check;
mod finding;
pub mod guard;
mod lazy_regex;
mod note;
mod old_failures;
mod outcome;
mod path;
mod pattern;
mod phase;
mod ratchet;
pub mod rerun;
mod rules;
mod select;
pub mod settings;
pub mod stop;
pub mod wildcard;

pub use agent::{AgentName, AgentPolicy, Verifier};
pub use change::{Change, Changes, ContentId, Contents, Entry, EntryKind, Permissions, Version};
pub use check::{Check, CheckKind, Command, Container, Modes, Rerun};
pub use finding::{Fact, Finding, Paths, Reader, RedFault, Rule, Verb, VerifierFault, name_some};
pub use lazy_regex::LazyRegex;
pub use note::{FileNote, Note};
pub use outcome::{CheckResult, Failure, FailureKind, Known, Mode, Outcome, Report, Status};
pub use path::RelPath;
pub use pattern::{Pattern, PatternError, PatternSet};
pub use phase::Phase;
pub use ratchet::{Forbid, Level, Ratchet, Region};
pub use rules::{Guard, KeyedSetting, Protect, Scope};
pub use select::{Select, SelectError};

/// The name of the policy file, whose folder is the project's root.
pub const POLICY_FILE: &str = "verify.toml";

/// The folder in the project that holds logs and other output. It ignores itself.
pub const WORK_FOLDER: &str = ".verify";

/// `verify.toml` with its presets merged in. Disabled checks and ratchets are gone.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    /// In the order declared.
    pub checks: Vec<Check>,
    pub protect: Protect,
    pub scope: Scope,
    pub ratchets: Vec<Ratchet>,
    pub budget: Budget,
    pub claude: AgentPolicy,
    pub codex: AgentPolicy,
    pub gemini: AgentPolicy,
    pub copilot: AgentPolicy,
    /// `verify.toml` and the preset files that it pulls in. They protect themselves.
    pub files: Vec<RelPath>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    /// Blocked stops per human prompt. With 0, `verify` only reports.
    pub attempts: u32,
    /// The bound written into the `/goal` text.
    pub turns: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self { attempts: 4, turns: 20 }
    }
}
