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
    r"|(?i:\b(?:\d+|no|without) (?:\w+ )?(?:errors?|fail\w*)\b|\b(?:errors?|fail\w*)[:=] ?\d+(?:$|[, ]))",
    r"|^\W*(?i:warn|info|debug|note)|\[(?i:info|debug)\]|\b(?:INFO|DEBUG)\b|^FAIL(?:ED|URES)?!?$",
);

const SENTENCE: Rule = Rule {
    unless: NO_CAUSE,
    until: r"^$",
    lines: 4,
    details: &[r"\A.*(?::\n(?<more>(?s:.+))|\n(?<more2>(?:[ \t]+.*\n)+))"],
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
            unless: r#"^ +File "|^In .*:$|(?i:warning)"#,
            rank: Rank::Placed,
            ..Rule::LINE
        },
        Rule {
            cues: &["rror", "RROR", "atal", "ATAL", "FAIL", "✗", "✘", "✖", "×"],
            head: r"^(?<message>(?:.*[\s\[:])?(?:(?:\w*[Ee]rror|[Ff]atal)(?:\[\w+\])?[:\]]|(?:ERROR|FATAL|FAIL|FAILED|FAILURE)\b).*|\s*(?:✗|✘|✖|×) .+)",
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
