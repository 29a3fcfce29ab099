use super::shapes::NUMBERED;
use crate::reason::format::Step::{Ends, Runs};
use crate::reason::format::{Format, Frames, Kind, Rule};

/// Both list their failures in a common shape.
pub const RSPEC_AND_JASMINE: Format = Format {
    marks: &[Ends.at(
        &[" example, ", " examples, ", " spec, ", " specs, ", "No specs found"],
        r"^(?<total>\d+) (?:example|spec)s?, (?<failed>\d+) failures?(?:, (?<skipped>\d+) pending)?(?:, (?<errors>\d+) error)?|^No specs found$",
    )],
    rules: &[],
};

const FAILURE: Rule = Rule {
    until: r"^(?:bin/)?rails test |^\d+ (?:runs|tests), |^Finished in ",
    requires: r"\A.*\n\S+#.*:$",
    details: &[
        r"\A.*\n(?<test>\S+#.*?)(?: \[(?<file>[^\]]+):(?<line>\d+)\])?:\n(?<message>.+)\n(?<excerpt>(?s:.*?))(?:^ +\S+:\d+:in |^\s*$|\z)",
        r"^@@ .*\n(?: .*\n)*(?<more>(?:[-+].*\n){1,4})",
    ],
    frames: Frames::InnermostFirst(r"^ {4}(?<file>[^:\n]+):(?<line>\d+):in "),
    kind: Kind::AssertionIf(r"\A.*Failure:"),
    lines: 2000,
    ..Rule::TEST
};

pub const MINITEST: Format = Format {
    marks: &[
        Runs.at(&["# Running:"], r"^# Running:$"),
        // minitest-reporters and test-unit say `tests`.
        Ends.at(
            &[" assertions, "],
            r"^(?<total>\d+) (?:runs|tests), \d+ assertions, (?<failed>\d+) failures, (?<errors>\d+) errors, (?<skipped>\d+) (?:skips|pendings, (?<skipped2>\d+) omissions)",
        ),
    ],
    rules: &[
        Rule { cues: NUMBERED, head: r"^ *\d+\) (?:Failure|Error):$", ..FAILURE },
        // Rails prints each failure as it happens.
        Rule { cues: &["Failure:", "Error:"], head: r"^(?:Failure|Error):$", ..FAILURE },
    ],
};
