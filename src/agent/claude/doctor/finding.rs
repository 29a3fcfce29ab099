use std::fmt::{self, Display};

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
    pub topic: &'static str,
    text: String,
}

impl Finding {
    pub(super) fn new(level: Level, topic: &'static str, text: impl Display) -> Self {
        Self { level, topic, text: text.to_string() }
    }

    pub(super) fn sound(topic: &'static str, fact: impl Display) -> Self {
        Self::new(Level::Sound, topic, fact)
    }

    pub(super) fn advice(topic: &'static str, problem: impl Display, fix: impl Display) -> Self {
        Self::new(Level::Advice, topic, format!("{problem}; {fix}"))
    }

    pub(super) fn fault(topic: &'static str, problem: impl Display, fix: impl Display) -> Self {
        Self { level: Level::Fault, ..Self::advice(topic, problem, fix) }
    }

    /// `findings`, or else the one fact that their absence proves.
    pub(super) fn or_sound(findings: Vec<Self>, topic: &'static str, fact: &str) -> Vec<Self> {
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
