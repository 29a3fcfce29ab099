use crate::reason::format::Step::{Answers, Counts, Ends, Reports, Runs};
use crate::reason::format::{Format, Frames, Kind, Rule};

const FRAMES: Frames = Frames::InnermostFirst(concat!(
    r"^ +(?:at .*? \(|at (?:async )?|❯ (?:[^/\n]* )?|File: )(?<file>(?:file://)?[^:\n]+):(?<line>\d+):\d+\)?(?: \{)?$",
    r"|SyntaxError: (?<file2>[^:\n]+): .*\((?<line2>\d+):\d+\)$|^ +(?<file3>/[^:\n]+):(?<line3>\d+)$",
));

pub const JEST: Format = Format {
    marks: &[
        Runs.at(&["process.exit called"], r"^ +● +process\.exit called"),
        Counts.at(&["Test Suites: "], r"^Test Suites: .*\d+ failed, .*(?<stopped>\d+ of) \d+ total$"),
        Counts.at(&[" threshold"], r"^(?<faults>Jest: .*overage threshold|ERROR: Coverage for .* threshold)"),
        // `--json`, which Vitest prints too.
        Ends.at(
            &[r#""numPassedTests":"#],
            r#"^\{"num.*?(?:"numFailedTests":(?<failed>\d+),"numPassedTestSuites":\d+,)?"numPassedTests":(?<passed>\d+)(?:,"numFailedTests":(?<failed2>\d+))?.*?"numPendingTests":(?<skipped>\d+)"#,
        ),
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
            r"^    \w*Error: (?<file>/[^:\n]+): (?s:.*?)^ +> (?<line>\d+) \|",
            r"\A.*\n\s*(?<message>.+)\n(?<excerpt>(?s:.*?))(?:^ +(?:at |>? *\d+ \|)|\z)",
            r"^    Cause:\n\s*(?<cause>.+)",
            r"^ +(?<more>(?:Expected[\w ]*|Snapshot): .*)",
            r"^ +(?<more>Received[\w ]*(?::| function) .*)",
            // Of a mock's calls, the one that an arrow marks, or else the first.
            r"^    (?<more>Received)\n(?:(?:.+\n)*? +->)?(?: +(?<more2>\d+: .*)|(?:.*\n)*?(?<more3>(?: +[-+] .*\n){1,4}))",
            r"^ +(?<more>Expected value .*:\n.*\n +Received:\n.*)",
            r"^    \+ Received .*\n\n?(?:      .*\n|    @@.*\n)*(?<more>(?:    [-+].*\n){1,4})",
        ],
        above: r"^ ?FAIL +(?:.* )??(?<test_file>\S+\.\w+)(?: \(.*\))?$",
        frames: FRAMES,
        kind: Kind::AssertionIfMessage(r"\A(?:Error: )?(?:expect[.(]|assert[.(]|AssertionError)"),
        ..Rule::TEST
    }],
};

const VITEST_ERROR: Rule =
    Rule { until: r"^⎯", lines: 5000, stacks: true, frames: FRAMES, ..Rule::TEST };

pub const VITEST: Format = Format {
    marks: &[
        Runs.at(&[" RUN  v"], r"^ RUN  v\d\S*(?: (?<runs_in>/.+))?"),
        Answers.at(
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
            head: r"^ FAIL  +(?:.*? )??(?<test_file>\S+\.\w+)(?: > (?<test>.+)| \[ .* \])$",
            details: &[
                r"\A(?: FAIL .*\n)+(?<message>.+?)(?: // Object\.is equality)?$",
                r"\A(?: FAIL .*\n)+.*(?:…|\.\.\.|mismatched|called with).*\n(?s:.*?)^(?:\+ Received|Received:)\n(?:(?:  |@@|$).*\n)*(?<more>(?:[-+].*\n){1,4})",
                r"^Caused by: (?<cause>.*)",
                r"\A(?: FAIL .*\n)+(?:[^A\s].*|\S.*[:\[{])\n(?<excerpt>(?s:.*?))(?:^ ❯ |^  Plugin: |\z)",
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

const CANCELLED: &str = "test did not finish before its parent";

const NOT_OK: Rule = Rule {
    cues: &["not ok "],
    head: r"^ *not ok \d+ (?:- )?(?<test>.*)",
    // A suite says no more than its tests, and a file that crashed no more than its trace.
    unless: r"\A.*# (?i:todo)|^ +failureType: 'subtestsFailed'|^  exitCode: \d|^ +fileName: |\A.*# time=",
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
    follows: CANCELLED,
    kind: NODE_ASSERTION,
    lines: 2000,
    ..Rule::TEST
};

/// The Test Anything Protocol, and the summary that both reporters of `node --test` print.
pub const TAP: Format = Format {
    marks: &[
        Reports.at(&["ok "], r"^(?:not )?ok \d+ .*# (?i:skip|todo)|^(?<red>not )?ok (?<passed>)\d+(?: |$)"),
        Counts.at(&["# fail ", "ℹ fail "], r"^(?:#|ℹ) fail +(?<faults>\d+)$"),
        Ends.at(&["Files="], r"^Files=\d+, Tests=(?<total>\d+), "),
        Ends.at(&["# tests ", "ℹ tests ", "1..0"], r"^(?:#|ℹ) tests +(?<total>\d+)$|^1\.\.0$"),
        Counts.at(
            &["# skipped ", "ℹ skipped ", "# todo ", "ℹ todo ", "# cancelled ", "ℹ cancelled ", "  error: 'test failed'"],
            r"^(?:#|ℹ) (?:(?:skipped|todo) (?<skipped>\d+)|cancelled (?<errors>\d+))$|^  (?<errors2>error): 'test failed'$",
        ),
    ],
    rules: &[
        // node-tap reports each assertion, below the name of its test.
        Rule {
            requires: r"^ +fileName: ",
            unless: r"\A.*# (?i:todo)",
            follows: r"\A.*# time=",
            above: r"^ *# Subtest: (?<suite>.+)",
            details: &[r"^ +fileName: (?<file>.+)\n +lineNumber: (?<line>\d+)", r"^ +@@ .*\n(?<message>(?: +.+\n){1,4})"],
            kind: Kind::AssertionIf(r"^ +(?:compare|diff|pattern): "),
            ..NOT_OK
        },
        NOT_OK,
        Rule {
            cues: &["test at "],
            head: r"^test at (?<file>.+):(?<line>\d+):\d+$",
            unless: r"^  'test failed'$|\A.*\n⚠",
            details: &[r"\A.*\n✖ (?<test>.+?)(?: \([\d.]+ms\))?\n(?<message>.+)\n(?<excerpt>(?s:.*?))(?:^ +at |\z)"],
            frames: FRAMES,
            follows: CANCELLED,
            kind: NODE_ASSERTION,
            lines: 300,
            ..Rule::TEST
        },
        // The dot reporter.
        Rule {
            cues: &["✖ "],
            head: r"^✖ (?<test>.+?)(?: \([\d.]+ms\))?$",
            above: r"^Failed tests:$",
            under: r"^Failed",
            unless: r"^  '(?:test|\d+ subtests?) failed'$",
            details: &[r"\A.*\n(?<message>.+)\n(?<excerpt>(?s:.*?))(?:^ +at |\z)"],
            frames: FRAMES,
            follows: CANCELLED,
            kind: NODE_ASSERTION,
            lines: 300,
            ..Rule::TEST
        },
    ],
};

/// All of AVA's failures stand between two rules, with no head of their own. The first is read.
pub const AVA: Format = Format {
    marks: &[
        Ends.at(
            &[" passed", " failed"],
            r"^  (?:(?<passed>\d+) tests? passed|(?<failed>\d+) tests? failed|(?<errors>\d+) hooks? failed)$",
        ),
        Reports.at(&[" known failure"], r"^  (?<passed>\d+) known failures?$"),
        Reports.at(&[" skipped", " todo"], r"^  (?<skipped>\d+) tests? (?:skipped|todo)$"),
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

/// Bun prints the error first, then the name of its test.
pub const BUN: Format = Format {
    marks: &[
        Runs.at(&["bun test v"], r"^bun test v\d"),
        Ends.at(
            &[" pass", "No tests found!", " matched 0 tests"],
            r"^ +(?<passed>\d+) pass$|^No tests found!$|^error: regex .* matched 0 tests",
        ),
        Counts.at(
            &[" fail", " skip", " todo", " error"],
            r"^ (?:(?<failed>\d+) fail|(?<skipped>\d+) (?:skip|todo)|(?<errors>\d+) errors?)$",
        ),
        Ends.at(&["Bailed out after "], r"^(?<stopped>Bailed) out after (?<faults>\d+) failure"),
    ],
    rules: &[
        Rule {
            // An error of any name follows the caret that ends the quoted code.
            cues: &["rror: ", "rror (", " ^"],
            head: r"^(?:error: |\w*Error\b| +\^$)",
            until: r"^-{20,}$|^\(pass\) |^ *\d+ \| |^ +\d+ pass$|^\S+\.[cm]?[jt]sx?:$",
            requires: r"^\(fail\) ",
            details: &[
                r"\A(?: +\^\n)?(?:error: )?(?<message>.+)\n(?<excerpt>(?s:.*?))(?:^ +at |^\(fail\) |^- Expected  -)",
                r"^\(fail\) (?<test>.+?)(?: \[[\d.]+m?s\])?$",
            ],
            kind: Kind::AssertionIfMessage(r"\A(?:expect[.(]|AssertionError)"),
            ..BUN_FAILURE
        },
        Rule {
            cues: &["# Unhandled error"],
            head: r"^# Unhandled error between tests$",
            until: r"^\((?:pass|fail)\) |^ +\d+ pass$|^\S+\.[cm]?[jt]sx?:$",
            details: &[r"^(?:error: )?(?<message>[A-Za-z].*)"],
            ..BUN_FAILURE
        },
        Rule {
            cues: &["(fail) "],
            head: r"^\(fail\) (?<test>.+?)(?: \[[\d.]+m?s\])?$",
            requires: r"^  \^ ",
            details: &[r"^  \^ (?<message>.+)"],
            lines: 1,
            ..BUN_FAILURE
        },
    ],
};

const BUN_FAILURE: Rule = Rule {
    above: r"^(?<test_file>\S+\.[cm]?[jt]sx?):$",
    under: r".",
    frames: FRAMES,
    lines: 2000,
    ..Rule::TEST
};

pub const DENO: Format = Format {
    marks: &[
        Runs.at(&["running "], r"^running \d+ tests? from \S"),
        Ends.at(
            &[" failed"],
            r"^(?:ok|FAILED) \| (?<passed>\d+) passed[^|]*\| (?<failed>\d+) failed[^|]*(?:\| (?<skipped>\d+) ignored)?",
        ),
    ],
    rules: &[
    // `deno fmt --check`
    Rule {
        cues: &["from /"],
        head: r"^from (?<file>/.+):$",
        until: r"^$",
        requires: r"\A.*\n *\d+ \| [-+]",
        details: &[r"\A.*\n *(?<line>\d+) \| (?<message>.+)(?:\n *\d+ \| (?<more>.+))?"],
        ..Rule::BLOCK
    },
    Rule {
        cues: &[" => ", " (uncaught error)"],
        head: r"^(?:(?<test>\S.*) => (?<file>\S+):(?<line>\d+):\d+|(?<test_file>\S+) \(uncaught error\))$",
        until: r"^ FAILURES $|^FAILED \| ",
        requires: r"\A.*\nerror: ",
        details: &[r"\A.*\nerror: (?<message>.+)\n(?<excerpt>(?s:.*?))(?:^ +at |\z)"],
        frames: FRAMES,
        kind: Kind::AssertionIfMessage(r"\AAssertionError"),
        lines: 2000,
        ..Rule::TEST
    }],
};

/// Its warnings, which `!` marks in place of `×`, have a common shape.
pub const BIOME: Format = Format {
    marks: &[],
    rules: &[Rule {
        cues: &[" ━━━"],
        head: r"^(?<file>[^\s:][^:]*?\.\w+)(?::(?<line>\d+):\d+)? (?<message>[a-z][\w/]*) .*━$",
        until: r"^\S",
        requires: r"\A.*\n\s*(?:×|✖) ",
        details: &[
            r"\A.*\n\s*(?:×|✖) (?<label>.+)",
            r"following content:\n(?s:.*?)│ (?<more>(?:\+ |[^- ]).*)",
        ],
        ..Rule::BLOCK
    }],
};

pub const ESLINT_JSON: Format = Format {
    marks: &[],
    rules: &[Rule {
        cues: &[r#""messages":[{"ruleId""#],
        head: r#""filePath":"(?<file>[^"]+)","messages":\[\{.*?"message":"(?<message>(?:[^"\\]|\\.)*)","line":(?<line>\d+)"#,
        ..Rule::LINE
    }],
};
