use crate::reason::format::Step::{Counts, Ends};
use crate::reason::format::{Format, Frames, Kind, Rank, Rule};

const FRAMES: Frames =
    Frames::InnermostFirst(r"^(?:\t|\s+Error Trace:\s+| {6})(?<file>/[^:\n]+\.go):(?<line>\d+)");
const PACKAGE_END: &str = r"^(?:FAIL|PASS|ok  |exit status |=== |DONE )";

/// A line of `t.Log` or `t.Error` that holds `$words`, and those that continue it.
macro_rules! logged {
    ($skipped:literal, $words:literal) => {
        concat!(
            $skipped,
            r"^ +(?<file>\S+\.go):(?<line>\d+): (?<message>",
            $words,
            r".*)\n(?<excerpt>(?: {8,}(?:[^- ]|-[^-]).*\n)*)",
        )
    };
}

/// Without `-v`, Go says only whether each package had tests to run.
pub const GO_TEST: Format = Format {
    marks: &[
        Counts.at(&["=== RUN "], r"^(?<total>=== RUN) "),
        Counts.at(&["--- SKIP: "], r"^ *(?<skipped>--- SKIP): "),
        Counts.at(&["--- FAIL: "], r"^(?<faults>--- FAIL): "),
        // With `-cover`, a package that has no tests.
        Ends.at(&["\t\tcoverage: "], r"^\t\S+\t\tcoverage: "),
        // The last line, if any package failed.
        Counts.at(&["FAIL"], r"^(?<red>FAIL)$"),
        // gotestsum
        Ends.at(
            &["DONE "],
            r"^DONE (?:\d+ runs, )?(?<total>\d+) tests?(?:, (?<skipped>\d+) skipped)?(?:, (?<red>\d+) failures?)?(?:, (?<errors>\d+) errors?)? in ",
        ),
        Counts.at(&["panic: "], r"^(?<errors>panic): "),
        Ends.at(
            &["ok  \t", "FAIL\t", "?   \t"],
            r"^(?:ok  |(?<red>FAIL)|\?   )\t(?<ran_in>\S+)\s(?:.*\[no test.*\]|\[(?<errors>\w+ failed)\]|(?<uncounted>.+))$",
        ),
    ],
    rules: &[
        Rule {
            cues: &["WARNING: DATA RACE"],
            head: r"^WARNING: (?<message>DATA RACE)$",
            until: PACKAGE_END,
            details: &[r"\A.*\n(?<more>\w+) at ", r"--- FAIL: (?<test>\S+)"],
            frames: FRAMES,
            ..Rule::TEST
        },
        Rule {
            cues: &["--- FAIL: ", "=== FAIL: "],
            head: r"(?:--- FAIL:|^=== FAIL: \S+) (?<test>\S+)(?: \(|$)",
            follows: "race detected during",
            until: PACKAGE_END,
            logged_after: r"^=== (?:RUN|CONT|NAME) +(?<test>\S+)",
            // A test whose subtests failed says nothing itself.
            requires: r"\.go:\d+|^got:",
            details: &[
                r"^(?<message>panic: .*?)(?: \[recovered.*)?$",
                r"^\s+Error: +\t(?<message>.*\n(?: +\t +\t.+\n){0,3})",
                // Logs and failures look alike.
                logged!("", r".*(?i:want|expect.*got|got.*expect|mismatch)"),
                logged!("(?s:.*)", r".*\b(?i:no|not|fail\w*|err\w*|unexpected|should|must|invalid|missing)\b"),
                logged!("(?s:.*)", ""),
                r"^(?<message>got:(?s:.*))",
            ],
            frames: FRAMES,
            kind: Kind::ErrorIf(r"^panic: |race detected"),
            ..Rule::TEST
        },
        Rule {
            cues: &["--- FAIL: "],
            head: r"--- (?<message>FAIL): (?<test>\S+) \(",
            kind: Kind::Assertion,
            rank: Rank::Listed,
            ..Rule::LINE
        },
        Rule {
            cues: &["panic: ", "fatal error: "],
            head: r"^(?<message>(?:panic|fatal error): .*)",
            until: PACKAGE_END,
            lines: 400,
            requires: r"^goroutine \d",
            details: &[r"running tests:\n\s+(?<test>\S+)"],
            frames: FRAMES,
            rank: Rank::Trace,
            ..Rule::LINE
        },
    ],
};
