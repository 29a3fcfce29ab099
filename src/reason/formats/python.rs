use crate::reason::format::Step::{Aborts, Answers, Counts, Ends, Quotes, Runs, Starts};
use crate::reason::format::{Format, Frames, Kind, Rank, Rule};

const FRAME: &str = r#"^(?:INTERNALERROR>)?[ |]*File "(?<file>[^"\n]+)", line (?<line>\d+)"#;
const FRAMES: Frames = Frames::InnermostLast(FRAME);
pub const PYTEST_FRAMES: Frames = Frames::InnermostLast(
    r#"^(?<file>[^\s:>][^:\n]*):(?<line>\d+):(?: |$)|^[ E|]*[Ff]ile "?(?<file2>[^"\n]+?)"?, line (?<line2>\d+)"#,
);
/// The first line in the margin after the last frame, and the lines that continue it.
const EXCEPTION: &str =
    r#"(?s:.*)^  File ".*\n(?:[ \t].*\n)*(?<message>\S.*)\n(?<excerpt>(?s:.*))"#;
/// The last member of an exception group.
const GROUPED: &str = r#"(?s:.*)^ +\|   File ".*\n(?: +\|  .*\n)* +\| (?<message>\S.*)"#;
const ASSERTION: Kind = Kind::AssertionIfMessage(
    r"\A(?:assert\b|AssertionError|Failed: |\[XPASS|Expected(?::| nothing)|contains \d+ failed sub)",
);

macro_rules! summary {
    () => {
        concat!(
            r"(?:(?:, )?(?:(?<failed>\d+) failed|(?<passed>\d+) passed|(?<skipped>\d+) skipped",
            r"|(?<passed2>\d+) xfailed|(?<passed3>\d+) xpassed|(?<errors>\d+) errors?|\d+ (?:deselected|warnings?)",
            r"|no tests ran|\S+ tests? collected(?: \(.*\))?)|, \d+ [a-z ]+)+ in \d+\.\d+ ?s",
        )
    };
}

/// What pytest prints of one test, below its name.
const SECTION: Rule = Rule {
    cues: &["_ "],
    until: r"^=+ .* =+$|^-+ Captured ",
    details: &[
        r"^E +(?<message>(?:Syntax|Indentation|Tab)Error: .*)",
        r"(?s:.*)^(?:[^E\n].*)?\nE +(?<message>.*)\n(?<excerpt>(?:E(?: .*)?\n)*)",
        r"^E +(?<cause>\S.*)\n(?:E.*\n)*\n(?:.*\n\n)?The above exception was the direct cause",
        GROUPED,
        EXCEPTION,
        r"^(?<message>(?:\[XPASS|Failed: |worker ).*|Expected.*\n(?:.+\n){1,4})",
        r"\A.*\n(?:\[gw\d+\] .*\n)?(?<message>.+)(?<excerpt>(?s:.*))",
    ],
    frames: PYTEST_FRAMES,
    ..Rule::TEST
};

const FAILED: Rule = Rule { head: r"^_+ (?<test>[^_\s].*?) _+$", kind: ASSERTION, ..SECTION };

pub const PYTEST: Format = Format {
    marks: &[
        Aborts.at(
            &["outcomes.Exit", "! KeyboardInterrupt"],
            r"^!+ (?:_pytest\.outcomes\.Exit|KeyboardInterrupt)",
        ),
        Counts.at(&["rootdir: "], r"^rootdir: (?<runs_in>[^,]+)"),
        Starts.at(&["= test session starts ="], r"^=+ test session starts =+$"),
        Quotes.at(&["- Captured "], r"^-+ Captured .* -+$"),
        Counts.at(&["FAILED "], r"^FAILED [^:]+\.py::(?<names>.+?)(?: - |$)"),
        Counts.at(&["! stopping after ", "! xdist."], r"^!+ (?<stopped>stopping after |xdist\.)"),
        Counts.at(&["FAIL Required "], r"^(?<faults>FAIL) Required test coverage"),
        // With `-qq`, no summary follows.
        Counts.at(&["[100%]"], r"(?<spoke>\[100%\])$"),
        // A run of over a minute adds its time in brackets, as in `61.52s (0:01:01)`.
        Answers.at(&["s =", ") ="], concat!("^=+ ", summary!())),
        Ends.at(
            &[
                " in 0", " in 1", " in 2", " in 3", " in 4", " in 5", " in 6", " in 7", " in 8",
                " in 9",
            ],
            concat!("^", summary!()),
        ),
        // A plugin may word the summary its own way.
        Ends.at(&["s =", ") ="], r"^(?<uncounted>=+ .* in \d+\.\d+s.* =+)$"),
        // pytest-sugar and pytest-pretty give each count a line.
        Ends.at(&["Results ("], r"^Results \([\d.]+s(?: \(.*\))?\):$"),
        Counts.at(
            &["passed", "failed", " skipped", " error"],
            r"^ {3,}(?:(?<passed>\d+) (?:x?passed|xfailed)|(?<failed>\d+) failed|(?<skipped>\d+) skipped|(?<errors>\d+) errors?)$",
        ),
    ],
    rules: &[
        Rule {
            head: r"^_+ ERROR (?:collecting (?<test_file>.+?)|at \w+ of (?<test>.+?)) _+$",
            ..SECTION
        },
        Rule { above: r"^=+ .* =+$", under: r"= FAILURES =", ..FAILED },
        // The heading may be cut off.
        Rule { requires: r"^E  |^Traceback", ..FAILED },
        // `--tb=line` leaves the names to the list that follows.
        Rule {
            cues: &[".py:"],
            head: r"^(?<file>/.+?\.py):(?<line>\d+): (?<message>.+)",
            above: r"^[=_]+ .* [=_]+$",
            under: r"= FAILURES =",
            kind: ASSERTION,
            rank: Rank::Test,
            ..Rule::LINE
        },
        Rule {
            cues: &["FAILED ", "ERROR "],
            head: r"^(?:FAILED|ERROR) (?<test_file>[^:]+?\.py)(?:::(?<test>.+?))?(?: - (?<message>.*))?$",
            kind: ASSERTION,
            rank: Rank::Listed,
            ..Rule::LINE
        },
        Rule {
            cues: &["while loading conftest"],
            head: r"^\w+ while loading conftest",
            details: &[r"(?s:.*)^E +(?<message>.+)"],
            frames: PYTEST_FRAMES,
            ..Rule::BLOCK
        },
    ],
};

pub const UNITTEST: Format = Format {
    marks: &[
        Runs.at(&[") ... "], r"^test\S* \([\w.]+\) \.\.\. "),
        // A skipped class or subtest counts among the skipped, yet not among those that ran.
        Counts.at(&["... ok", ".s", "s."], r"(?<some>\.\.\. ok|^[sx]*\.[.sx]*)$"),
        Ends.at(&["Ran "], r"^Ran (?<total>\d+) tests? in [\d.]+s$"),
        Counts.at(
            &["OK (", "FAILED (", "RAN ("],
            r"^(?:OK|(?<red>FAILED)|NO TESTS RAN) \((?:(?:failures=(?<faults>\d+)|unexpected successes=(?<faults2>\d+)|errors=(?<errors>\d+)|skipped=(?<skipped>\d+)|[a-z ]+=\d+)(?:, )?)+\)$",
        ),
    ],
    rules: &[Rule {
        cues: &["FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "],
        head: r"^(?:FAIL|ERROR|(?<message>UNEXPECTED SUCCESS)): \S+ \([^\s()]+\)(?: [\[(].*)?$",
        until: r"^={70}$|^Ran \d+ test|^Std(?:out|err):$",
        requires: r"^-{70}$|\AUNEXPECTED",
        details: &[
            r"\A\w+: (?<test>\S+) \(unittest\.loader\.",
            r"\A[\w ]+: (?<test>.+)",
            r"^(?<message>AssertionError: Failed doctest)(?s:.*?)^Failed example:\n(?<excerpt>(?s:.*))",
            GROUPED,
            EXCEPTION,
            r"^-{70}\n(?<message>\w.*)",
        ],
        frames: FRAMES,
        kind: Kind::AssertionIf(r"\AFAIL: "),
        ..Rule::TEST
    }],
};

const TEST_FRAME: &str = r"line \d+,? in (?<test>test_\w+)$";

const TRACE: Rule = Rule {
    lines: 400,
    // Of a chain of exceptions, the last one counts.
    unless: r"^(?:The above exception|During handling of)",
    details: &[
        TEST_FRAME,
        GROUPED,
        r#"(?s:.*)^  File ".*\n(?:[ \t].*\n)*(?<message>\S.*\n(?:[ \t].*\n){0,4})"#,
        r#"(?s:.*)^INTERNALERROR>   File ".*\n(?:INTERNALERROR>  .*\n)*INTERNALERROR> (?<message>\S.*)"#,
        r#"(?s:.*)^ +File ".*\n(?: *   .*\n)* *(?<message>\S.*)"#,
    ],
    frames: FRAMES,
    kind: ASSERTION,
    rank: Rank::Trace,
    ..Rule::LINE
};

pub const TRACEBACK: Format = Format {
    marks: &[],
    rules: &[
        Rule {
            cues: &["Traceback (most"],
            head: r"Traceback \(most recent call last\):$",
            ..TRACE
        },
        // The stacks that a crash or a time limit prints.
        Rule {
            cues: &["Fatal Python error: ", "Timeout (0:"],
            head: r"(?<message>Fatal Python error: .+|Timeout \(0:.*\)!)$",
            details: &[TEST_FRAME],
            frames: Frames::InnermostFirst(FRAME),
            ..TRACE
        },
        Rule {
            cues: &["+ Timeout +"],
            head: r"\+ (?<message>Timeout) \++$",
            details: &[TEST_FRAME],
            ..TRACE
        },
        // A script that does not compile has no heading, and some runners drop it.
        Rule {
            cues: &["  File \""],
            head: r#"^  File "[^"]+", line \d+(?:, in .*)?$"#,
            under: r"^(?:\S.*[^:]|\S|[^T\s].*:)?$",
            requires: r"^[\w.]*(?:Error|Exception)\b",
            above: r"^\S|^ +File ",
            until: r"^$",
            ..TRACE
        },
    ],
};
