use crate::reason::format::Step::{Counts, Ends, Reports};
use crate::reason::format::{Format, Frames, Kind, Rule};

const FAILURE: Rule = Rule {
    frames: Frames::InnermostFirst(r"^ +at (?:.* in )?(?<file>/[^:\n]+):(?:line )?(?<line>\d+)$"),
    kind: Kind::AssertionIfMessage(r"\A(?:[\w.]*Assert|Expected\b|[\w.]*Should)|\bExpected:"),
    lines: 2000,
    ..Rule::TEST
};

/// `dotnet test`, on either of its two test platforms.
pub const DOTNET_TEST: Format = Format {
    marks: &[
        // The words are in the user's language; their order is fixed.
        Ends.at(
            &[".dll ("],
            r"^\S[^!]*! +[-:] [^:]+: +(?<failed>\d+), [^:]+: +(?<passed>\d+), [^:]+: +(?<skipped>\d+), [^:]+: +\d+, ",
        ),
        Ends.at(
            &["Test summary: "],
            r"^Test summary: total: \d+, failed: (?<failed>\d+), succeeded: (?<passed>\d+), skipped: (?<skipped>\d+)",
        ),
        Reports.at(&["No test is ", "No test matches "], r"^No test (?:is available in|matches the given) "),
        // These give each count a line.
        Reports.at(&["Total tests: ", "Test run summary: "], r"^Total tests: \d+$|^Test run summary: (?:(?<red>Failed)|Passed|Zero)"),
        Counts.at(
            &["Passed: ", "Failed: ", "Skipped: ", "  succeeded: ", "  failed: ", "  skipped: "],
            r"^(?: {5}Passed|  succeeded): (?<passed>\d+)$|^(?: {5}Failed|  failed): (?<failed>\d+)$|^(?: {4}Skipped|  skipped): (?<skipped>\d+)$",
        ),
        Counts.at(&["Test Run Aborted", ": error "], r"^(?<stopped>Test Run Aborted|.*: error [A-Z]+\d+: .*proj\]$)"),
    ],
    rules: &[
        Rule {
            cues: &["  Failed "],
            head: r"^  Failed (?<test>.+?)(?: \[[^\[]*\])?$",
            until: r"^  (?:Passed|Skipped) |^  Standard Output|^\[xUnit|^Failed! |^Test Run ",
            requires: r"\A.*\n  Error Message:",
            details: &[r"\A.*\n.*\n(?<message>(?s:.*?))(?:^  Stack Trace:|\z)"],
            ..FAILURE
        },
        Rule {
            cues: &["failed "],
            head: r"^failed (?<test>.+) \((?:\d+m?s? ?)+\)$",
            until: r"^\S",
            details: &[r"\A.*\n(?<message>(?s:.*?))(?:^  from |^ +at |\z)"],
            ..FAILURE
        },
    ],
};
