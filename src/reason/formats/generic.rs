//! What tools of every kind have in common.

use crate::reason::format::{Format, Kind, Rank, Rule};

/// What wrappers print after the tool has spoken.
pub const SIGN_OFF: &str = r"^(?:g?make(?:\[\d+\])?: |npm (?:ERR!|error) |[\W_]*$)";

const LINE_NUMBERS: &[&str] = &[":1", ":2", ":3", ":4", ":5", ":6", ":7", ":8", ":9"];

pub const ANY: Format = Format {
    marks: &[],
    rules: &[
        Rule {
            cues: LINE_NUMBERS,
            head: r"^(?<file>[^\s:]+):(?<line>\d+)(?::\d+)?:? (?<message>(?:fatal )?error\b.*)",
            ..Rule::LINE
        },
        Rule {
            cues: LINE_NUMBERS,
            head: r"^(?<file>[^\s:]+):(?<line>\d+)(?::\d+)?:? ?(?<message>.+)",
            rank: Rank::Placed,
            ..Rule::LINE
        },
        Rule {
            cues: &["rror", "RROR", "ail", "AIL"],
            head: r"^(?<message>.*\b(?i:error|fail(?:ed|ure)?)\b.*)",
            unless: SIGN_OFF,
            kind: Kind::Guess,
            rank: Rank::Worded,
            ..Rule::LINE
        },
    ],
};
