use crate::reason::format::Step::{Counts, Ends, Runs};
use crate::reason::format::{Format, Frames, Kind, Rank, Rule};

const FRAMES: Frames =
    Frames::InnermostLast(r#"^[ |E]*File "(?<file>[^"\n]+)", line (?<line>\d+)"#);
/// The first line in the margin after the last frame, and the lines that continue it.
const EXCEPTION: &str = r#"(?s:.*)^  File ".*\n(?:[ \t].*\n)*(?<message>\S.*\n(?:.+\n){0,4})"#;

pub const UNITTEST: Format = Format {
    marks: &[
        Runs.at(&[") ... "], r"^test\S* \([\w.]+\) \.\.\. "),
        Ends.at(&["Ran "], r"^Ran (?<total>\d+) tests? in [\d.]+s$"),
        Counts.at(
            &["OK (", "FAILED (", "RAN ("],
            r"^(?:OK|FAILED|NO TESTS RAN) \((?:(?:errors=(?<errors>\d+)|skipped=(?<skipped>\d+)|[a-z ]+=\d+)(?:, )?)+\)$",
        ),
    ],
    rules: &[Rule {
        cues: &["FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "],
        head: r"^(?:FAIL|ERROR|(?<message>UNEXPECTED SUCCESS)): \S+ \([^\s()]+\)(?: [\[(].*)?$",
        until: r"^={70}$|^Ran \d+ test|^Std(?:out|err):$",
        details: &[
            r"\A\w+: (?<test>\S+) \(unittest\.loader\.",
            r"\A[\w ]+: (?<test>.+)",
            EXCEPTION,
            r"^-{70}\n(?<message>\w.*)",
        ],
        frames: FRAMES,
        kind: Kind::AssertionIf(r"\AFAIL: "),
        ..Rule::TEST
    }],
};

pub const TRACEBACK: Format = Format {
    marks: &[],
    rules: &[Rule {
        cues: &["Traceback (most"],
        head: r"Traceback \(most recent call last\):$",
        lines: 400,
        until: r"^$",
        details: &[r#"(?s:.*)^  File ".*\n(?:[ \t].*\n)*(?<message>\S.*)"#],
        frames: FRAMES,
        kind: Kind::AssertionIfMessage(r"\AAssertionError"),
        rank: Rank::Trace,
        ..Rule::LINE
    }],
};
