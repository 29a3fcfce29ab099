//! Test runners outside the built-in presets. Most list their failures in a common shape, so
//! only their summaries need a word here.

use super::fallback::TEST_HEADING;
use super::shapes::ANY_FRAMES;
use crate::reason::format::Step::{Counts, Ends, Starts};
use crate::reason::format::{Format, Frames, Kind, Rule};

/// Tools that run another in a package's folder.
pub const WRAPPERS: Format = Format {
    marks: &[
        Counts.at(&["Entering directory"], r"^(?:\S+: )?Entering directory [`'](?<runs_in>.+)'$"),
        Counts.at(
            &["npm error path ", "npm ERR! path ", "Directory: /", "command ("],
            r"^(?:npm \S+ path|Directory:) (?<ran_in>/.+)|command \((?<ran_in2>/.+?)\) .* exited",
        ),
    ],
    rules: &[],
};

pub const MOCHA: Format = Format {
    marks: &[
        Ends.at(&[" passing ("], r"^  (?<passed>\d+) passing \(\d+\w+\)$"),
        Counts.at(
            &[" failing", " pending"],
            r"^  (?:(?<failed>\d+) failing|(?<skipped>\d+) pending)$",
        ),
    ],
    rules: &[],
};

pub const CTEST: Format = Format {
    marks: &[Ends.at(
        &["% tests passed", "No tests were found"],
        r"^\d+% tests passed(?:, (?<red>\d+) tests failed)? out of (?<uncounted>)\d+$|^No tests were found!!!$",
    )],
    rules: &[],
};

/// Reports for a machine, printed in the place of a summary.
pub const OTHER_REPORTERS: Format = Format {
    marks: &[Counts.at(
        &["</testsuite", "##teamcity[", r#""stats": {"#, r#""summary_line":"#],
        r#"(?<spoke></testsuites?>|^##teamcity\[testSuiteFinished|^  "stats": \{|"summary_line":)"#,
    )],
    rules: &[],
};

pub const GOOGLETEST: Format = Format {
    marks: &[
        Starts.at(&["=] Running "], r"^\[=+\] Running \d+ tests? from "),
        Ends.at(&[" ran. ("], r"\[=+\] (?<total>\d+) tests? from .* ran\."),
        Counts.at(&["[  SKIPPED ] "], r"^\[  SKIPPED \] (?<skipped>\d+) tests?"),
    ],
    rules: &[Rule {
        cues: &[": Failure"],
        head: r"^(?:(?<file>.+):(?<line>\d+)|unknown file): Failure$",
        until: r"^\[ |: Failure$",
        details: &[r"\A.*\n(?<message>(?s:.+))"],
        above: TEST_HEADING,
        kind: Kind::ErrorIf(r"\Aunknown file"),
        lines: 20,
        ..Rule::TEST
    }],
};

pub const CATCH2: Format = Format {
    marks: &[],
    rules: &[Rule {
        cues: &["-------------------------------------------------------------------------------"],
        head: r"^-{79}$",
        until: r"^={79}$",
        stacks: true,
        requires: r"\A.*\n[^-].*\n(?: .*\n)*-{79}\n.*\n\.{79}\n\n.*: FAILED:$",
        details: &[
            r"\A.*\n(?<test>.+)(?s:.*?)^(?<file>.+):(?<line>\d+): FAILED:\n(?<message>(?:.+\n)+)",
        ],
        kind: Kind::ErrorIf(r"\A(?:.+\n)+\n(?:.+\n)*due to (?:unexpected|a fatal)"),
        lines: 20,
        ..Rule::TEST
    }],
};

/// Perl's `Test::More`, whose harness shows only these comments.
pub const TEST_MORE: Format = Format {
    marks: &[],
    rules: &[Rule {
        cues: &["#   Failed test "],
        head: r"^ *#   Failed test (?:'(?<test>.*)'|at .*)$",
        until: r"^ *(?:[^# ]|$|# Looks like)",
        details: &[
            r"(?s:.*)line \d+\.\n *#(?<message>.*)(?:\n *#(?<more>.*))?(?:\n *#(?<more2>.*))?",
        ],
        frames: ANY_FRAMES,
        kind: Kind::Assertion,
        lines: 20,
        ..Rule::TEST
    }],
};

pub const BUSTED: Format = Format {
    marks: &[],
    rules: &[Rule {
        cues: &["Failure -> ", "Error -> "],
        head: r"^(?:Failure|Error) -> (?<test_file>\S+) @ \d+$",
        until: r"^$",
        details: &[r"\A.*\n(?<test>.*)\n(?:\S+:\d+: )?(?<message>(?s:.*))"],
        frames: Frames::InnermostFirst(r"^(?<file>\S+):(?<line>\d+): "),
        kind: Kind::AssertionIf(r"\AFailure"),
        lines: 20,
        ..Rule::TEST
    }],
};
