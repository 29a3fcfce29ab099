//! Shapes of output that many tools share.

use super::fallback::TEST_HEADING;
use crate::reason::format::{Format, Frames, Kind, Rank, Rule};

pub const NUMBERED: &[&str] =
    &["0) ", "1) ", "2) ", "3) ", "4) ", "5) ", "6) ", "7) ", "8) ", "9) "];
pub const NUMBERS_AFTER_SPACES: &[&str] =
    &["  1", "  2", "  3", "  4", "  5", "  6", "  7", "  8", "  9", "  :"];
pub const LINE_NUMBERS: &[&str] =
    &[":1", ":2", ":3", ":4", ":5", ":6", ":7", ":8", ":9", ":[", "): ", " 0:0 "];

/// `file:line`, `file(line)`, `file line N` or `file line:column`, anywhere in a line.
macro_rules! any_frame {
    () => {
        concat!(
            r#"(?:^|[\s(\['"=])(?:webpack://[^/\s]*/)?(?<file>(?:file://)?/[^:()\[\]'"\n]+?|[^\s:()\[\]'"=]+\.\w+)"#,
            r#"(?:(?::\[?| ?\(|['"]?[,:]? (?:on |at )?\(?[Ll]ine:? )(?<line>\d+)| (?<line2>\d+):\d|: .* \((?<line3>\d+):\d+\)$)"#,
        )
    };
}

pub const ANY_FRAMES: Frames = Frames::InnermostFirst(any_frame!());

/// `file:line:column:` and its variants at the start of a line, after at most a tool's name or tag.
macro_rules! placed {
    ($rest:literal) => {
        concat!(
            r"^\s*(?:[\w.-]+: |\[\w+\] )?(?<file>/(?:[^:()]|\([^:()]+\)/)+?|[^\s:()\[](?:[^:()]|\([^:()]+\)/)*?\.[A-Za-z]\w*|[A-Za-z][^\s:()]*)",
            r"(?::\[?|\()(?<line>\d+)(?:[:,.-] ?\d+)*[)\]]?",
            $rest,
        )
    };
}

/// A `line:column` below the name of its file.
const ROW: Rule = Rule {
    cues: LINE_NUMBERS,
    above: r"^(?<file>(?:[^\s\d]|\d+[^\d:]).*?):?$",
    under: r"\.\w+:?$|^\S+$",
    ..Rule::LINE
};

/// One that states no severity counts only below what is surely a file.
const PLAIN_ROW: Rule = Rule { under: r"\.[A-Za-z]\w*:?$", rank: Rank::Placed, ..ROW };

/// A message with an arrow to its place on the next line, then the code.
const ARROW: Rule = Rule {
    cues: &["--> ", "┌─ ", "╭─[", ",-["],
    head: r"^ *(?:--> |┌─ |╭─\[|,-\[)(?<file>[^:]+):(?<line>\d+)",
    until: r"^\S*[A-Za-z]|^$",
    details: &[r"\| [ |_-]*\^[-^]* (?<label>\S.*)"],
    above: r"^ *(?<message>\S.*)",
    ..Rule::BLOCK
};

pub const DIAGNOSTICS: Format = Format {
    marks: &[],
    rules: &[
        Rule { unless: r"\A *(?:warning|note|help|info)\b", ..ARROW },
        Rule { under: r"^ *warning", rank: Rank::Warning, ..ARROW },
        Rule { head: r"^ +(?<line>\d+):\d+ +(?:error|✖|×) +(?<message>.+)", ..ROW },
        Rule {
            head: r"^ +(?<line>\d+):\d+ +(?<message>(?:warning|⚠) .+)",
            rank: Rank::Warning,
            ..ROW
        },
        Rule { head: r"^ *(?<line>\d+):\d+(?:-\d+:\d+)?:? +(?<message>[A-Za-z].+)", ..PLAIN_ROW },
        Rule {
            cues: NUMBERS_AFTER_SPACES,
            head: r"^ +(?<line>\d+): +(?<message>[A-Za-z].+)",
            ..PLAIN_ROW
        },
        // An error inside a system header lies where the project uses it.
        Rule {
            cues: &["/include/"],
            head: r"^/(?:usr|opt|Library|Applications)/\S*include/\S+:\d+:\d+: (?<message>error: .*)",
            above: r"^(?<file>[^:]+):(?<line>\d+):\d+: +required from here$",
            under: r".",
            ..Rule::LINE
        },
        Rule {
            cues: LINE_NUMBERS,
            head: placed!(
                r"(?::| -)? ?(?<message>\[?(?:(?:[Ff]atal )?error|ERROR|FATAL)\b.*|fatal[:\]].*|(?:Fatal )?Error:.*|[EF](?:\d{4})?: .*|\s*\^ \w.*)"
            ),
            until: r"^\S.*[:(]\d+[:,)]",
            lines: 8,
            details: &[
                r"\A.*\n(?<more>(?:\S.*\n)*?.*  \[[a-z-]+\])$",
                r"\A.*\n(?<excerpt>(?:[ \t].*\n)+)",
            ],
            above: TEST_HEADING,
            ..Rule::LINE
        },
        Rule {
            cues: LINE_NUMBERS,
            head: placed!(r"(?::| -)? ?(?<message>\[?(?:\w*[Ww]arning|note|info|hint)\b.*)"),
            until: r"^\S",
            lines: 6,
            rank: Rank::Warning,
            ..Rule::LINE
        },
        // What a formatter or a generator would change, as a unified diff.
        Rule {
            cues: &["--- "],
            head: r"^--- (?:a/|old/)?(?<file>[^\t]+?)(?:\.orig|:before)?(?:\t.*| \(.*\))?$",
            until: r"^[^-+ @]",
            requires: r"\A.*\n\+\+\+ .*\n@@ ",
            details: &[r"^@@ -(?<line>\d+).*\n(?: .*\n)*(?<message>(?:[-+].*\n){1,6})"],
            rank: Rank::Placed,
            ..Rule::BLOCK
        },
        // A paragraph about one finding, with its place on a line of its own.
        Rule {
            cues: &["Location: ", "File: ", "  at ", "  in "],
            head: r"^ +(?:Location:|File:|at|in) (?<file>[^:()]+):(?<line>\d+)[:\d]*$",
            above: r"^(?<message>\S.*)",
            kind: Kind::Guess,
            rank: Rank::Placed,
            ..Rule::LINE
        },
        Rule {
            cues: &["::error "],
            head: r"^::error (?:.*,)?file=(?<file>[^,:]+)(?:.*?,line=(?<line>\d+))?.*?::(?:\S+:\d+:\d+: )?(?<message>.+?)(?:%0A|$)",
            rank: Rank::Placed,
            ..Rule::LINE
        },
        Rule {
            cues: LINE_NUMBERS,
            head: placed!(r"(?:: ?| - | +)(?<message>[^\s\d].*?)(?: (?:━)+)?$"),
            unless: r"\A.*?\d[)\]]?(?::| -)? ?\[?(?:\w*[Ww]arning|note|info|hint)\b|\A\s+(?:at |from |\S+\d )|\A[^:]+:\d+:in [`'][^']*'$|\A\S+\.go:1: : # ",
            until: r"^ *(?:\d* *(?:\||│)|\^|from )|:\d+:",
            lines: 4,
            // The head may only announce the message.
            details: &[r"\A.*(?::|Failure|━)\n\s*(?<excerpt>(?:.+\n)+)"],
            kind: Kind::Guess,
            rank: Rank::Placed,
            ..Rule::LINE
        },
    ],
};

pub const TRACES: Format = Format {
    marks: &[],
    rules: &[
        // Failed tests as a numbered list, each with its message and its stack.
        Rule {
            cues: NUMBERED,
            head: r"^ *\d+\) (?:\S+:\d+ › )?(?<suite>\S.*?)(?::| (?:─)+)? *$",
            unless: r"\A *\d+\) (?:Skipped|Failure:|Error:$)|^ +\d+ (?:passing|failing)|^Pending:|^There w\w+ \d+ (?:risky|skipped|incomplete|warning|PHPUnit)|triggered .*:$|\A\d.*::",
            above: r"^\S.*:$|^Pending: ",
            until: r"^Failures:$|^Finished in |^\d+ (?:runs|specs?|examples?|tests?), |^FAILURES",
            requires: r"\.[A-Za-z]\w*:\d+|^ {5}\w*Error: ",
            details: &[
                r"\A.*\n(?<test>(?: {7,}.*\n)*? {7,}.*):\n",
                r"\A.*\n(?:(?: {7,}.*\n)*? {7,}.*:\n)?\s*(?:Message:|Failure/Error:.*)?(?<excerpt>(?s:.*?))(?:^\s*(?:at |# |Stack:|stacktrace:|\d+\) )|\z)",
            ],
            // A place in the head, or alone below it, is where the test is declared.
            frames: Frames::InnermostFirst(concat!(
                r"\A.*(?:\n +\S+:\d+$)?|^ +Shared Example Group: .*|",
                any_frame!()
            )),
            kind: Kind::Guess,
            lines: 300,
            rank: Rank::Listed,
            ..Rule::LINE
        },
        // Tcl's stack, below its message.
        Rule {
            cues: &["    while executing", "    invoked from within"],
            head: r"^    (?:while executing|invoked from within)$",
            // A further frame follows a quoted command, or a place.
            above: r"^(?<message>\S.*)|^    \(",
            under: r#"^[^\s"]"#,
            frames: Frames::InnermostFirst(r#"^    \(file "(?<file>.+)" line (?<line>\d+)\)$"#),
            rank: Rank::Trace,
            ..Rule::BLOCK
        },
        // An exception with its stack. Node puts the place of a syntax error above it.
        Rule {
            cues: &["Error", "Exception"],
            head: r#"^[# ]*(?:Uncaught |Exception in thread ".*?" )?(?<message>[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?:: .*)?)$"#,
            until: r"^[# ]*Node\.js v|^# Subtest",
            requires: r"^[#\s]+at \S",
            above: r"(?:^|: |^# )(?<file>(?:file://)?/[^:]+):(?<line>\d+)$|\b[Ff]ile: (?<file2>\S+)$",
            details: &[
                r"\A.*(?:[:\[{]|:\d+)\n(?<excerpt>(?s:.*?))^[#\s]+at ",
                r"(?s:.*)^(?:Caused by|  \[cause\]): (?<cause>.+)",
            ],
            frames: ANY_FRAMES,
            kind: Kind::Guess,
            rank: Rank::Trace,
            ..Rule::BLOCK
        },
    ],
};

const FINDING: Rule = Rule {
    cues: &[" SC1", " SC2", " SC3"],
    above: r"^In (?<file>.+) line (?<line>\d+):$",
    ..Rule::LINE
};

pub const SHELLCHECK: Format = Format {
    marks: &[],
    rules: &[
        Rule { head: r"^\s*\^-*\^? (?<message>SC\d+ \(error\): .*)", ..FINDING },
        // Any finding fails the check.
        Rule {
            head: r"^\s*\^-*\^? (?<message>SC\d+\b.*)",
            unless: r"\(error\)",
            rank: Rank::Placed,
            ..FINDING
        },
    ],
};
