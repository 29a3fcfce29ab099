//! What is left to go by when no format is recognised: how tools word things.

use crate::reason::format::{Format, Rank, Rule};

/// What wrappers print around a tool, and quoted code.
macro_rules! framing {
    () => {
        concat!(
            r"^(?:g?make(?:\[\d+\])?: (?:\*\*\* \[|\[|Entering|Leaving)|error Command failed|info Visit",
            r"|npm (?:ERR!|error)(?: (?:code|path|command|A complete|Lifecycle|workspace|location)|$)|\W*ELIFECYCLE",
            r"|Script .* (?:returned with|was called)|exit status \d|> |FAIL(?:\t|$)|CallStack \(|  \w+, called at )",
            r"|^(?:\[\w+\])?[\s>=]*L?\d+ ?(?:\||│|: )|^(?:\[\w+\])?\s*(?:\||│)[ ^~\d]*$",
        )
    };
}

/// Successes, counts and remarks, whatever words they hold.
macro_rules! routine {
    () => {
        concat!(
            r"^\s*(?:ok |PASS|✓|✔|⚠)|(?:\.\.\. ?|: | )(?:ok|OK|PASSED|Passed)\b[^A-Za-z]*$|\.\.\. ?[Dd]one\W*$|^\W*FAIL(?:ED|URES)?\W*$",
            r"|(?i:(?:^|[\s(])(?:\d+|no|without) (?:\w+ )?(?:errors?|fail\w*|passed|problems?)\b)",
            r"|(?i:\b(?:errors?|fail\w*|undefined|missing|invalid)[:=] ?\d+(?:$|[,)]| [A-Z]?[a-z]+[:=]))",
            r"|^\W*(?i:info|debug|note)\b|\[(?i:info|debug)\]|\b(?:INFO|DEBUG)\b|warnings (?:found|being treated)",
        )
    };
}

macro_rules! complaint {
    () => {
        concat!(
            r"(?:^|[^\w/.=-])(?i:errors?|fail(?:ed|ure|s)?|cannot|could(?: not|n't)|can't|unable to|denied|refused",
            r"|not (?:found|met|allowed|exist)|no such|invalid|missing|(?:un)?expected|undefined|unknown|unrecogni[sz]ed",
            r"|assert(?:ion)?|must|instead of|mismatch|is false|exceed(?:s|ed)|timed out|segmentation fault|\*\*\* \w+)(?:[^\w/.-]|\.(?: |$)|$)",
        )
    };
}

/// Wrappers' lines, quoted code, rules, stack frames and lone places.
pub const NO_PROSE: &str = concat!(
    framing!(),
    r"|^[^0-9A-Za-z]*$|^[#\s]*(?:at \S|from \S+:\d|in call from |#\d+ )|^\W*\S+[: ]\d+:\d+\S*(?:  .*)?$|^\W*\S+\.\w+:\d+(?::in .*'|: \w+Exception|\S*)$",
    r"|^\s*(?i:stack ?(?:trace)?|(?:stack )?traceback.*):$|^ *File .*, lines? [\d-]+, (?:characters [\d-]+:|in \S+)$",
);

/// Also progress and timings.
pub const ROUTINE: &str = concat!(
    routine!(),
    r"|^\W*(?i:(?:check|runn|load|compil|build|scann|start|us|process|lint|install)ing|started|loaded|finished|all finished",
    r"|done|took|time|ran|scanned|checked|found \d+|total|snapshots|tests?:|test suites)\b|^[.FEsS]+ *(?:\[.*\])?$|^[^|]*(?: \|[^|]*){4}",
);

pub const COMPLAINT: &str = complaint!();

/// A line that only names what failed, or announces it, and leaves the cause to those below.
pub const ANNOUNCES: &str = r":\s*$|FAIL|[Ff]ailed\W*(?:[\d.]+ ?\w+\W*)?$|^\W*(?i:fail)|^\s*(?:✗|✘|✖|×)|^\s*== .* ==$|occurred";

pub const CAUSED_BY: &str = r"^\s*Caused by:$";

pub const LONE_NAME: &str = r"^\s*\S+[A-Z_./]\S+$";

/// How C and C++ runners announce a test, and its end.
pub const TEST_HEADING: &str =
    r"^(?:\[ RUN +\]|TEST CASE:) +(?<test>.+)|^\[ +(?:OK|FAILED) +\]|^\[doctest\]";

/// A line number below the name of a file.
pub const ROW_NUMBER: &str = r"^\s*(?:L:? *|[Ll]ine:? )(?<line>\d+)";

/// The body is what a digest is made from.
const SENTENCE: Rule = Rule {
    unless: concat!(framing!(), "|", routine!(), r"|^\W*(?i:warn)"),
    lines: 40,
    ..Rule::LINE
};

pub const ANY_TOOL: Format = Format {
    marks: &[],
    rules: &[
        // As shells, Perl and many parsers word it.
        Rule {
            cues: &[" line "],
            head: concat!(
                r"^(?<file2>[^:]+): line (?<line2>\d+): (?<message2>.+)",
                r"|^(?<file3>[^\s:]+\.\w+): (?<message3>[^:]* line (?<line3>\d+)\b.*)",
                r#"|^(?<message>(?:.*?[\s'"])??(?<file>[^\s:'"]+)['"]?[:,]? (?:on |at )?line (?<line>\d+)\b.*)"#,
            ),
            unless: r"^\W*(?i:file|at|in|from) .* line \d+(?:,? in \S+|, characters \S+)?\W*$|(?i:warning)",
            until: r" line \d",
            lines: 1,
            details: &[concat!(r"\A.*\n(?<excerpt>.*", complaint!(), ".*)")],
            rank: Rank::Placed,
            ..Rule::LINE
        },
        Rule {
            cues: &[
                "rror", "RROR", "atal", "ATAL", "FAIL", "Failure", "*Failed", "*failed", "ASSERT",
                "✗", "✘", "✖", "×",
            ],
            head: concat!(
                r"(?:^|[\s\[(:=*/])(?:(?:\w*[Ee]rror|[Ff]atal|Failure)(?:\[\w+\])?[:\])]",
                r"|(?:ERROR|FATAL|FAIL(?:ED|URE)?|ASSERT|\*[Ff]ailed|Error (?:at|in|on|near))\b)|^\s*(?:✗|✘|✖|×) .",
            ),
            rank: Rank::Labelled,
            ..SENTENCE
        },
        Rule {
            cues: &[
                "rror",
                "ail",
                "not ",
                "n't",
                "nable to",
                "o such",
                "enied",
                "efused",
                "nvalid",
                "issing",
                "xpected",
                "ndefined",
                "nknown",
                "nrecogni",
                "ssert",
                "must",
                "instead of",
                "ismatch",
                "is false",
                "xceed",
                "timed out",
                "n fault",
                "*** ",
            ],
            head: COMPLAINT,
            rank: Rank::Worded,
            ..SENTENCE
        },
    ],
};
