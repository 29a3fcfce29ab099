use crate::reason::format::Step::{Counts, Ends, Runs};
use crate::reason::format::{Format, Frames, Kind, Rank, Rule};

const FRAMES: Frames = Frames::InnermostFirst(concat!(
    r"^ +(?:at .*\(|at (?:async )?|❯ (?:\S+ )??|File: )(?<file>(?:file://)?/[^():\n]+|[^\s():]+):(?<line>\d+):\d+\)?(?: \{)?$",
    r"|SyntaxError: (?<file2>[^:\n]+): .*\((?<line2>\d+):\d+\)$|^ +(?<file3>/[^:\n]+):(?<line3>\d+)$",
));

pub const JEST: Format = Format {
    marks: &[
        Runs.at(&["process.exit called"], r"^ +● +process\.exit called"),
        Ends.at(
            &[" total", "No tests found"],
            r"^Tests: +(?:(?:(?<failed>\d+) failed|(?<skipped>\d+) skipped|(?<skipped2>\d+) todo|(?<passed>\d+) passed), )*\d+ total$|^No tests found, exiting",
        ),
    ],
    rules: &[Rule {
        cues: &["  ● "],
        head: r"^  ● (?:Test suite failed to run|(?<test>\S.*))$",
        unless: r"\A  ● (?:Console$|Cannot log after)",
        until: r"^ ?(?:PASS|FAIL) |^Test Suites: |^Summary of all|^  ● |^  console\.",
        details: &[
            r"\A  ● Test suite failed(?s:.*?)^    (?<message>\w*Error: .*)",
            r"\A.*\n\s*(?<message>.+)",
            r"^ +(?<more>(?:Expected[\w ]*|Snapshot): .*)",
            r"^ +(?<more>Received[\w ]*(?::| function) .*)",
            r"^ +(?<more>Expected value .*:\n.*\n +Received:\n.*)",
            r"^    \+ Received .*\n\n(?:      .*\n|    @@.*\n)*(?<more>(?:    [-+].*\n){1,4})",
        ],
        above: r"^ ?FAIL +(?:\S+ +)??(?<test_file>\S+\.\w+)(?: \(.*\))?$",
        frames: FRAMES,
        kind: Kind::AssertionIfMessage(r"\A(?:Error: )?(?:expect[.(]|assert[.(]|AssertionError)"),
        ..Rule::TEST
    }],
};

const VITEST_ERROR: Rule =
    Rule { until: r"^⎯", lines: 5000, stacks: true, frames: FRAMES, ..Rule::TEST };

pub const VITEST: Format = Format {
    marks: &[
        Runs.at(&[" RUN  v"], r"^ RUN  v\d"),
        Ends.at(
            &["  Tests  ", "No test files found"],
            concat!(
                r"^ +Tests  (?:(?:(?<failed>\d+) failed|(?<passed>\d+) passed|(?<passed2>\d+) expected fail|(?<skipped>\d+) skipped",
                r"|(?<skipped2>\d+) todo|no tests)(?: \| )?)+(?: +\(\d+\))?$|^No test files found",
            ),
        ),
        Counts.at(&["  Errors  "], r"^ +Errors  (?<errors>\d+) error"),
    ],
    rules: &[
        Rule {
            cues: &[" FAIL  "],
            head: r"^ FAIL  +(?:\S+ +)??(?<test_file>\S+\.\w+)(?: > (?<test>.+)| \[ .* \])$",
            details: &[
                r"\A(?: FAIL .*\n)+(?<message>.+?)(?: // Object\.is equality)?$",
                r"\A(?: FAIL .*\n)+.*(?:…|\.\.\.|mismatched).*\n(?s:.*?)^\+ Received\n\n(?:  .*\n|@@.*\n)*(?<more>(?:[-+].*\n){1,4})",
            ],
            kind: Kind::AssertionIfMessage(r"\A(?:AssertionError|Error: (?:expect\(|Snapshot ))"),
            ..VITEST_ERROR
        },
        Rule {
            cues: &["⎯ Unhandled ", "⎯ Uncaught ", "⎯ Startup "],
            head: r"^(?:⎯)+ (?:Unhandled (?:Rejection|Error)|Uncaught Exception|Startup Error) ",
            details: &[r"\A.*\n(?<message>.+)"],
            ..VITEST_ERROR
        },
    ],
};

const NODE_ASSERTION: Kind = Kind::AssertionIf(
    r"ERR_ASSERTION|AssertionError|^ +operator: (?:[^e]|eq)|' failed|Failed test|^ +severity: .*\n +actual *: [^u]",
);

/// The Test Anything Protocol, and the summary that both reporters of `node --test` print.
pub const TAP: Format = Format {
    marks: &[
        Ends.at(&["ok "], r"^(?:not )?ok \d+(?: .*# (?i:skip|todo).*|(?<passed>)(?: .*)?)$"),
        Counts.at(&["# fail ", "ℹ fail "], r"^(?:#|ℹ) fail +(?<red>\d+)$"),
        Ends.at(&["Files="], r"^Files=\d+, Tests=(?<total>\d+), "),
        Ends.at(&["# tests ", "ℹ tests ", "1..0"], r"^(?:#|ℹ) tests +(?<total>\d+)$|^1\.\.0$"),
        Counts.at(
            &["# skipped ", "ℹ skipped ", "# todo ", "ℹ todo ", "# cancelled ", "ℹ cancelled ", "  exitCode: "],
            r"^(?:#|ℹ) (?:(?:skipped|todo) (?<skipped>\d+)|cancelled (?<errors>\d+))$|^  (?<errors2>exitCode): \d",
        ),
    ],
    rules: &[
        Rule {
            cues: &["not ok "],
            head: r"^ *not ok \d+ (?:- )?(?<test>.*)",
            // A suite says no more than its tests, and a file that crashed no more than its trace.
            unless: r"\A.*# (?i:todo)|^ +failureType: 'subtestsFailed'|^  exitCode: \d",
            until: r"^ *(?:\.\.\.$|(?:not )?ok \d|# Subtest|1\.\.\d|# tests )",
            details: &[
                r"^ +location: '(?<file>[^:\n]+):(?<line>\d+)",
                r"^ +error: \|-\n(?<message>(?s:.*?))^ +(?:code|name|stack): ",
                r#"^ +(?:error|message): ['"]?(?<message>.*?)['"]?$"#,
                r"^ +(?<message>operator: .*\n +expected:(?s:.*?))^ +(?:at|stack): ",
                r"^ +severity: .*\n(?<more> +actual *: .*\n +expected: .*)",
                r"^# \(in test file .*\n#(?<message>.*)(?:\n#(?<more>.*))?",
                r"^ *#(?<message>.+)(?:\n *#(?<more>.+))?(?:\n *#(?<more2>.+))?(?:\n *#(?<more3>.+))?",
            ],
            frames: Frames::InnermostFirst(concat!(
                r"^ {4,}(?:.*\(|async )?(?<file>(?:file://)?/[^():\n]+):(?<line>\d+):\d+\)?$",
                r"|^#.* (?<file2>\S+?),? line (?<line2>\d+)",
            )),
            kind: NODE_ASSERTION,
            lines: 2000,
            ..Rule::TEST
        },
        Rule {
            cues: &["test at "],
            head: r"^test at (?<file>.+):(?<line>\d+):\d+$",
            unless: r"^  'test failed'$|\A.*\n⚠",
            details: &[r"\A.*\n✖ (?<test>.+?)(?: \([\d.]+ms\))?\n(?<message>(?s:.*?))(?:^ +at |\z)"],
            frames: FRAMES,
            kind: NODE_ASSERTION,
            lines: 300,
            rank: Rank::Test,
            ..Rule::LINE
        },
    ],
};

/// All of AVA's failures stand between two rules, with no head of their own. The first is read.
pub const AVA: Format = Format {
    marks: &[
        Ends.at(
            &[" passed", " failed"],
            r"^  (?:(?<passed>\d+) tests? passed|(?<failed>\d+) tests? failed)$",
        ),
        Counts.at(&[" skipped"], r"^  (?<skipped>\d+) tests? skipped$"),
    ],
    rules: &[Rule {
        cues: &["  ─"],
        head: r"^  ─$",
        requires: r"^  (?:› file://)?[^\s:]+:\d+(?::\d+)?$|^ +at ",
        details: &[
            r"\A.*\n\n  (?<test>.+)",
            r"\A(?:.*\n){1,4}?  (?:› file://)?(?<file>[^\s:]+):(?<line>\d+)$",
            r"^  › file://(?<file>[^\s:]+):(?<line>\d+):\d+$",
            r"^  (?<message>\w*Error: .*|Difference.*:|Value (?:is|must) .*:|Function (?:returned|threw).*:)$",
            r"^  (?:Difference|Value).*:\n\n(?:    .*\n)*?(?<more>(?:  [-+] .*\n){1,4}|  \S.*)",
        ],
        frames: FRAMES,
        kind: Kind::ErrorIf(
            r"^  (?:Error thrown in test|Rejected promise returned by test|Uncaught exception)",
        ),
        ..Rule::TEST
    }],
};
