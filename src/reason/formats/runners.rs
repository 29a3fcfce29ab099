//! Test runners outside the built-in presets. Most list their failures in a common shape, so
//! only their summaries need a word here.

use super::shapes::ANY_FRAMES;
use crate::reason::format::Step::{Counts, Ends, Starts};
use crate::reason::format::{Format, Frames, Kind, Rule};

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

pub const RSPEC_AND_JASMINE: Format = Format {
    marks: &[Ends.at(
        &[" example, ", " examples, ", " spec, ", " specs, "],
        r"^(?<total>\d+) (?:example|spec)s?, (?<failed>\d+) failures?(?:, (?<skipped>\d+) pending)?(?:, (?<errors>\d+) error)?",
    )],
    rules: &[],
};

pub const MINITEST: Format = Format {
    marks: &[Ends.at(
        &[" runs, "],
        r"^(?<total>\d+) runs, \d+ assertions, (?<failed>\d+) failures, (?<errors>\d+) errors, (?<skipped>\d+) skips",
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
        above: r"^\[ RUN +\] (?<test>\S+)",
        kind: Kind::ErrorIf(r"\Aunknown file"),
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
        kind: Kind::ErrorIf(""),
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
