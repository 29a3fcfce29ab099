use std::fmt::{self, Display};
use std::path::Path;

use crate::agent::install::Settings;
use crate::engine::plain_line;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Sound,
    Advice,
    /// It would let a red turn through.
    Fault,
}

/// One line of the doctor's report.
#[derive(Debug)]
pub struct Finding {
    pub level: Level,
    pub topic: String,
    text: String,
}

impl Finding {
    pub(in crate::agent) fn new(level: Level, topic: &'static str, text: impl Display) -> Self {
        Self { level, topic: topic.to_owned(), text: text.to_string() }
    }

    pub(in crate::agent) fn sound(topic: &'static str, fact: impl Display) -> Self {
        Self::new(Level::Sound, topic, fact)
    }

    pub(in crate::agent) fn advice(
        topic: &'static str,
        problem: impl Display,
        fix: impl Display,
    ) -> Self {
        Self::new(Level::Advice, topic, format!("{problem}; {fix}"))
    }

    pub(in crate::agent) fn fault(
        topic: &'static str,
        problem: impl Display,
        fix: impl Display,
    ) -> Self {
        Self { level: Level::Fault, ..Self::advice(topic, problem, fix) }
    }

    /// Why the client cannot use `settings`, if so.
    pub(in crate::agent) fn unusable(settings: &Settings) -> Option<Self> {
        let fix = "mend it, or the client ignores the whole file";
        settings.fault.as_ref().map(|error| Self::fault("settings", error, fix))
    }

    /// A step of trust that the user has not taken. It is only advice if `user_folder` is absent,
    /// since this user may not use the client at all.
    pub(in crate::agent) fn untrusted(
        user_folder: &Path,
        problem: impl Display,
        fix: &str,
    ) -> Self {
        let level = if user_folder.exists() { Level::Fault } else { Level::Advice };
        Self { level, ..Self::advice("trust", problem, fix) }
    }

    /// `findings`, or if there are none, an `ok` line that states `fact`.
    pub(in crate::agent) fn or_sound(
        findings: Vec<Self>,
        topic: &'static str,
        fact: &str,
    ) -> Vec<Self> {
        if findings.is_empty() { vec![Self::sound(topic, fact)] } else { findings }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.level {
            Level::Sound => "ok",
            Level::Advice => "NOTE",
            Level::Fault => "ERROR",
        };
        write!(f, "{label} {}: {}", self.topic, plain_line(&self.text, usize::MAX))
    }
}
