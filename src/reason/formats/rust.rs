use crate::reason::format::Step::{Answers, Between, Counts, Ends, Quotes, Runs, Starts};
use crate::reason::format::{Format, Frames, Kind, Rank, Rule};

const FRAMES: Frames =
    Frames::InnermostFirst(r"(?:panicked|^ +) at (?<file>[^:\n]+):(?<line>\d+):\d+");
/// `assert!` with a message prints only that, so errors are the panics that the library words.
const KIND: Kind = Kind::ErrorIf(concat!(
    r"panicked at .*\n *(?:called `|index out of|attempt to |not (?:yet )?implemented|internal error|explicit panic",
    r"|range (?:start|end) |byte index|slice index|(?:RefCell )?already (?:mutably )?borrowed|no entry found|capacity overflow",
    r"|.*: (?:Os|\w*Error|Custom) ?[{(])",
));
const MESSAGE: &str = r"panicked at .*\n(?<message>.+)\n(?<excerpt>(?s:.*?))(?:^ *(?:note: |stack backtrace:|thread '|FAILED$)|\z)";

/// The last of the chain that `anyhow` and its like print.
const CAUSE: &str = r"^ *Caused by:\n(?: +\d+: .*\n)*? +(?:\d+: )?(?<cause>.+)\n(?:\n|\z)";

/// What a thread says when it learns of another's panic.
macro_rules! passed_on {
    () => {
        r"Any \{ \.\. \}$|JoinError::Panic|^ *a scoped thread panicked"
    };
}

const PANIC: Rule = Rule {
    cues: &[" panicked at "],
    until: r"^ *(?:---- .* ----$|failures:$|test \S+ (?:- should panic )?\.\.\. |test result: |──|(?:TRY \d+ )?[A-Z]+ \[ +\d)",
    lines: 300,
    details: &[MESSAGE, r"^ *(?<more>expected substring: .*)"],
    frames: FRAMES,
    kind: KIND,
    ..Rule::TEST
};

pub const LIBTEST: Format = Format {
    marks: &[
        Starts.at(&["running "], r"^(?<doubtful>running) \d+ tests$"),
        // A test may run itself in a child process that exits at once.
        Runs.at(&["running 1 test"], r"^(?<doubtful>running) 1 test$"),
        Counts.at(&[" ... "], r"^test (?:(?<cleared>\S+)(?: - should panic)? \.\.\. ok$|\S+ \.\.\. )"),
        Between.at(&["  Running ", " Doc-tests "], r"^ +(?:Running \S.*\)|Doc-tests \S+)$"),
        // Cargo goes on to other targets, whose summaries may be green.
        Counts.at(
            &["target failed", "targets failed", "could not compile"],
            r"^error: (?<red>(?<went_on>\d+) targets? failed:$|could not compile )",
        ),
        Counts.at(&[" failed, to rerun "], r"^error: (?<stopped>test) failed, to rerun "),
        // A test binary that crashed.
        Counts.at(&["process didn't exit"], r"^  process didn't exit successfully: .*\((?<errors>signal)"),
        Quotes.at(&[" stdout ----"], r"^---- .* stdout ----$"),
        Answers.at(
            &["test result: "],
            r"^(?:\S.*)?test result: \w+\. (?<passed>\d+) passed; (?<failed>\d+) failed; (?<skipped>\d+) ignored",
        ),
    ],
    rules: &[
        Rule {
            head: r"thread '(?<test>[^']+)'(?: \(\d+\))? panicked at (?<file>[^:]+):(?<line>\d+)",
            // On one thread and with no capture, a test's verdict follows what it printed.
            unless: r"\A.*thread '(?:main|<unnamed>|tokio-[\w-]+)'|^ok\n\n?\z",
            follows: concat!(passed_on!(), "|^ *snapshot assertion for "),
            above: r"^ +Running (?:unittests \S+|(?<test_file>\S+)) \(",
            ..PANIC
        },
        // The test only passes on the panic of a thread that it started.
        Rule {
            head: r"thread '(?:<unnamed>|tokio-[\w-]+)'.* panicked at (?<file>[^:]+):(?<line>\d+)",
            requires: passed_on!(),
            details: &[MESSAGE, r"(?s:.*)thread '(?<test>[^']+)'"],
            ..PANIC
        },
        // insta prints its diff, then panics in its own code.
        Rule {
            cues: &[" Snapshot Summary "],
            head: r"━ (?<message>Snapshot) Summary ━",
            until: r"^ *(?:note: |stack backtrace:)",
            requires: r"^ *snapshot assertion for ",
            details: &[
                r"^ *Source: (?<file>[^:\n]+):(?<line>\d+)",
                r"│(?<more>-.*)",
                r"│(?<more>\+.*)",
                r"thread '(?<test>[^']+)'",
            ],
            kind: Kind::Assertion,
            ..PANIC
        },
        Rule { head: r"thread '.*panicked at (?<file>[^:]+):(?<line>\d+)", rank: Rank::Trace, ..PANIC },
        Rule {
            cues: &["(line "],
            head: r"^---- (?<file>\S+) - (?<test>.*?) ?\(line (?<line>\d+)\) stdout ----$",
            details: &[MESSAGE, r"^(?<message>(?:error|Error).*)"],
            frames: Frames::None,
            kind: Kind::AssertionIfMessage(r"\Aassertion"),
            ..PANIC
        },
        // A test that returns an error, or that should have panicked.
        Rule {
            cues: &[" stdout ----"],
            head: r"^ *---- (?<test>\S+) stdout ----$",
            unless: r" panicked at ",
            requires: r"^Error: |^ *note: test did not",
            details: &[r"^ *(?:note: )?(?<message>Error: .*|test did not panic as expected)(?: at (?<file>[^:]+):(?<line>\d+))?", CAUSE],
            kind: Kind::AssertionIf(r"^ *note: test did not"),
            ..PANIC
        },
        Rule {
            cues: &["has overflowed its stack"],
            head: r"thread '(?<test>[^']+)'(?: \(\d+\))? (?<message>has overflowed its stack)",
            rank: Rank::Test,
            ..Rule::LINE
        },
    ],
};

pub const NEXTEST: Format = Format {
    marks: &[
        Starts.at(&["  Starting "], r"^ +Starting \d+ tests? across "),
        Counts.at(&[" PASS ["], r"^ +TRY \d+ PASS \[.* (?<cleared>\S+)$"),
        Ends.at(
            &[" Summary ["],
            r" Summary \[.*\] (?<passed>\d+)(?<stopped>/\d+)? tests? run: (?:(?:(?<errors>\d+) (?:timed out|exec failed)|(?<faults>\d+) failed|(?<skipped>\d+) skipped|[^,]+)(?:, )?)*",
        ),
    ],
    rules: &[Rule {
        cues: &["FAIL [", "TIMEOUT [", "SEGV [", "ABRT ["],
        head: r"^ +(?<message>FAIL|TIMEOUT|SIG[A-Z]+) \[.*?\] (?:\(.*?\) )?\S+ (?<test>\S+)$",
        until: r"^ +[A-Z]+ \[|^──",
        details: &[r"^ +(?<more>Error: .*)", CAUSE],
        requires: r"\n ",
        rank: Rank::Listed,
        ..Rule::BLOCK
    }],
};

pub const RUSTFMT: Format = Format {
    marks: &[],
    rules: &[Rule {
        cues: &["Diff in "],
        head: r"^(?<message>Diff) in (?<file>.+?)(?::| at line )(?<line>\d+):$",
        until: r"^[^-+ ]",
        details: &[r"^(?<more>(?:[-+].*\n){1,4})"],
        ..Rule::BLOCK
    }],
};
