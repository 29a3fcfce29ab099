//! What is left to go by when no format is recognised.

use super::shapes::ANY_FRAMES;
use crate::reason::format::{Format, Kind, Rank, Rule};

macro_rules! sign_off {
    () => {
        r"^(?:g?make(?:\[\d+\])?: (?:\*\*\* \[|\[|Entering|Leaving)|npm (?:ERR!|error) (?:code|path|command|A complete|Lifecycle|workspace|location|$)|error Command failed|info Visit| ?.?ELIFECYCLE|Script .* (?:returned with|was called)|exit status \d|> |[ -/:-@\[-`{-~]*$)"
    };
}

/// What wrappers print around a tool.
pub const SIGN_OFF: &str = sign_off!();

/// Sign-offs, successes, counts and quoted code, whatever words they hold.
const NO_CAUSE: &str = concat!(
    sign_off!(),
    r"|^\s*(?:ok |PASS|✓|✔|⚠|\d* *(?:\||│))|(?:\.\.\. ?|: | )(?:ok|OK|PASSED|Passed)\b[^A-Za-z]*$",
    r"|(?i:\b(?:\d+|no|without) (?:\w+ )?(?:errors?|fail\w*)\b|\b(?:errors?|fail\w*|undefined|missing|invalid)[:=] ?\d+(?:$|[, ]))",
    r"|^\W*(?i:warn|info|debug|note)|\[(?i:info|debug)\]|\b(?:INFO|DEBUG)\b|^FAIL(?:ED|URES)?!?$",
);

/// Sign-offs, rules, stack frames, quoted code and lone places.
pub const NO_PROSE: &str = concat!(
    sign_off!(),
    r"|^[^0-9A-Za-z]*$|^[\s>]*\d+ ?(?:[:|]|│)|^[#\s]*(?:at |from |#\d+ )|^\W*\S+:\d+\S*$|(?i)^\s*(?:stack|traceback)",
);

const SENTENCE: Rule = Rule {
    unless: NO_CAUSE,
    lines: 40,
    details: &[
        // A line that only names what failed, or announces it, leaves the cause to those below.
        r"\A(?:.*(?::|FAIL.*|[Ff]ailed\W*(?:[\d.]+ ?\w+\W*)?)|\W*(?i:fail).*|\s*(?:✗|✘|✖|×).*)\n(?<excerpt>(?s:.+))",
        r"\A.*\n(?<excerpt>(?:[ \t]+.*\n)+)",
    ],
    above: r"\S",
    frames: ANY_FRAMES,
    kind: Kind::Guess,
    ..Rule::LINE
};

pub const ANY_TOOL: Format = Format {
    marks: &[],
    rules: &[
        // As shells, Perl and many parsers word it.
        Rule {
            cues: &[" line "],
            head: r#"^(?<message>(?:.*?[\s'"])??(?<file>[^\s:'"]+)['"]?[:,]? (?:on |at )?line (?<line>\d+)\b.*)"#,
            unless: r#"^\W*(?i:file|at|in|from) .* line \d+(?:, in \S+)?\W*$|(?i:warning)"#,
            rank: Rank::Placed,
            ..Rule::LINE
        },
        Rule {
            cues: &["rror", "RROR", "atal", "ATAL", "FAIL", "*Failed", "✗", "✘", "✖", "×"],
            head: r"^(?<message>(?:.*[\s\[:=*])?(?:(?:\w*[Ee]rror|[Ff]atal)(?:\[\w+\])?[:\]]|(?:ERROR|FATAL|FAIL|FAILED|FAILURE|\*Failed|Error (?:at|in|on|near))\b).*|\s*(?:✗|✘|✖|×) .+)",
            rank: Rank::Labelled,
            ..SENTENCE
        },
        Rule {
            cues: &[
                "rror",
                "ail",
                "annot",
                "ould not",
                "ouldn't",
                "an't",
                "nable to",
                "not found",
                "o such",
                "enied",
                "efused",
                "nvalid",
                "issing",
                "xpected",
                "ndefined",
                "ssert",
                "fault",
                "*** ",
            ],
            head: concat!(
                r"^(?<message>(?:.*[^\w/.=-])?(?i:error|fail(?:ed|ure|s)?|cannot|could(?: not|n't)|can't|unable to|not found|no such",
                r"|denied|refused|invalid|missing|(?:un)?expected|undefined|assertion|segmentation fault|\*\*\* \w+)(?:[^\w/.-].*|\.(?: .*)?)?)$",
            ),
            rank: Rank::Worded,
            ..SENTENCE
        },
    ],
};
