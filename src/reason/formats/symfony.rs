use crate::reason::format::{Format, Frames, Rank, Rule};

/// Symfony's console, which Doctrine's and Composer's commands use too.
pub const CONSOLE: Format = Format {
    marks: &[],
    rules: &[
        Rule {
            cues: &["  ERROR  in "],
            head: r"^  ERROR  in (?<file>.+?)(?: \(line (?<line>\d+)\))? *$",
            until: r"^$",
            details: &[r"^ +>> (?<message>[^\s\d].*)", r"^ +>> .* at line (?<line>\d+)"],
            ..Rule::BLOCK
        },
        Rule {
            cues: &["[FAIL] The "],
            head: r"^ ?\[FAIL\] (?<message>The .+)",
            until: r"^$",
            details: &[r"^ ?\* (?<more>.+)"],
            ..Rule::BLOCK
        },
        Rule {
            cues: &[" [ERROR] "],
            head: r"^ \[ERROR\] ",
            until: r"^ {0,8}\S|^ *$",
            details: &[r"\A \[ERROR\] (?<wrapped>(?s:.+))"],
            rank: Rank::Boxed,
            ..Rule::BLOCK
        },
        Rule {
            cues: &[" line "],
            head: r"^In \S+ line \d+:$",
            frames: Frames::InnermostFirst(r"\AIn (?<file>\S+) line (?<line>\d+)"),
            until: r"^$",
            requires: r"\A.*\n +\n  \S",
            details: &[r"\A.*\n +\n(?:  \[[\w\\]+(?: \(\d+\))?\] +\n)?(?<boxed>(?s:.+))"],
            rank: Rank::Boxed,
            ..Rule::BLOCK
        },
    ],
};
