//! One prompt, played by a real client against a scripted model.

use std::fmt;
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;

use crate::project::Project;

const VERDICTS: [&str; 4] = ["OK verify", "OK red", "REVIEW", "NOT VERIFIED"];

/// What a replay reports.
#[derive(Deserialize)]
pub struct Talk {
    turns: usize,
    overrun: usize,
    pub stop_feedback: Vec<String>,
    tool_calls: Vec<Call>,
    #[serde(skip)]
    pub report: Value,
}

#[derive(Deserialize)]
struct Call {
    result: Option<String>,
    is_error: Option<bool>,
}

impl Talk {
    /// Runs `replay`, whose model must play `script` to its very end.
    pub fn play(project: &Project, replay: &mut Command, script: &Value, flags: &[&str]) -> Self {
        let file = project.outside.join("script.json");
        std::fs::write(&file, script.to_string()).unwrap();
        replay.arg("--script").arg(file).arg("--").args(flags);
        let report = project.finish(replay, b"").exits(0).json();
        let talk = Self { report: report.clone(), ..serde_json::from_value(report).unwrap() };
        let scripted = script["turns"].as_array().unwrap().len();
        assert_eq!((talk.turns, talk.overrun), (scripted, 0), "{talk}");
        talk
    }

    /// What the model was sent for the tool call at `index`.
    pub fn result(&self, index: usize) -> &str {
        self.tool_calls[index].result.as_deref().unwrap_or_default()
    }

    /// Asserts that the last notice to the human that speaks of a verdict gives this one.
    #[track_caller]
    pub fn ends(&self, verdict: &str) -> &Self {
        let notices = self.report["system_messages"].as_array().unwrap().iter();
        let mut notices = notices.filter_map(Value::as_str);
        let last = notices
            .rfind(|text| VERDICTS.iter().any(|word| text.contains(word)))
            .unwrap_or_default();
        assert!(last.contains(verdict), "no {verdict:?} at the end of {self}");
        assert_eq!(last.contains("NOT VERIFIED"), verdict.contains("NOT VERIFIED"), "{self}");
        self
    }

    /// Asserts one blocked stop for each of `reasons`, which it must hold.
    #[track_caller]
    pub fn was_blocked_for(&self, reasons: &[&str]) -> &Self {
        assert_eq!(self.stop_feedback.len(), reasons.len(), "{self}");
        for (feedback, reason) in self.stop_feedback.iter().zip(reasons) {
            assert!(feedback.contains(reason), "no {reason:?} in {feedback:?}");
        }
        self
    }

    /// How many hooks ran for `event`.
    pub fn hooks(&self, event: &str) -> usize {
        self.report["hooks"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|hook| hook["event"] == event)
            .count()
    }

    /// The positions of the tool calls that failed or were refused.
    pub fn failed_calls(&self) -> Vec<usize> {
        (0..self.tool_calls.len())
            .filter(|&index| self.tool_calls[index].is_error == Some(true))
            .collect()
    }
}

impl fmt::Display for Talk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.report)
    }
}
