use super::shapes::{NUMBERED, NUMBERS_AFTER_SPACES};
use crate::reason::format::Step::{Answers, Runs, Starts};
use crate::reason::format::{Format, Frames, Kind, Rank, Rule};

const FRAMES: Frames = Frames::InnermostFirst(
    r"^(?: |│)*(?:Location: )?(?<file>[^:\n]+):(?<line>\d+)$|^#\d+ (?<file2>[^(\n]+)\((?<line2>\d+)\)",
);

/// An entry of one of the lists that end a run.
const ENTRY: Rule = Rule {
    cues: NUMBERED,
    head: r"^\d+\) (?:(?:\w+\\)*(?<test>\w+::.+|\w*Test|Error|Warning)$|(?<file>[^:]+):(?<line>\d+)$|(?<message>.+))",
    until: r"^--$|^(?:FAILURES|ERRORS|WARNINGS)!$|^OK, but|^Tests: \d|^There w\w+ \d+ .*:$",
    details: &[
        r"\A.*\n(?<message>.+)",
        r"\A.*\n[\w\\]+: .*\n(?<more>(?:[^-\n].*\n){1,3})",
        r"\A.*\n.+\n(?<more>HTTP/.*|(?:[A-Z][\w\\]+:? .*\n){1,2})",
        r"^(?<more>Failed asserting .*)(?:\n(?: .*\n)*(?<more2>[)\]] .+))?",
        r"^.*?' (?:\[\S+\]\(length: \d+\) )?(?<more>(?:does not )?(?:contains?|match(?:es)?|(?:start|end)s? with) .+)",
        r"^@@ @@\n(?: .*\n)*(?<more>(?:[-+].*\n){1,4})",
        r"^Caused by\n(?<cause>.+)",
    ],
    above: r"^There w\w+ \d+ .*:$|^\d+ tests? triggered .*:$",
    frames: FRAMES,
    ..Rule::TEST
};

pub const PHPUNIT: Format = Format {
    marks: &[
        // `--version` prints the banner too, but not the runtime.
        Runs.at(&["by Sebastian"], r"^PHPUnit \d\S* by Sebastian"),
        Starts.at(&["Runtime: "], r"^Runtime: {2,}PHP \d"),
        Answers.at(&["OK (", "No tests executed"], r"^OK \((?<total>\d+) tests?, |^No tests executed!"),
        Answers.at(
            &[", Assertions: "],
            concat!(
                r"^Tests: (?<total>\d+), Assertions: (?:0|(?<some>)\d+)(?:, (?:Errors: (?<errors>\d+)",
                r"|Failures: (?<failed>\d+)|Skipped: (?<skipped>\d+)|Incomplete: (?<skipped2>\d+)|[\w ]+: \d+))*",
            ),
        ),
        // Pest and `artisan test` print their results through Collision.
        Answers.at(
            &["  Tests:  ", "No tests found."],
            concat!(
                r"^  Tests: +(?:(?:(?<failed>\d+) failed|(?<passed>\d+) passed|(?<passed2>\d+) deprecated|(?<passed3>\d+) warnings?",
                r"|(?<passed4>\d+) notices?|(?<passed5>\d+) risky|(?<skipped>\d+) skipped|(?<skipped2>\d+) incompleted?",
                r"|(?<skipped3>\d+) todos?|(?<stopped>\d+) pending|\d+ [a-z]+)(?:, )?)+(?: \(\d+ assertions?.*\))? *$|^ +INFO +No tests found\.",
            ),
        ),
    ],
    rules: &[
        Rule {
            cues: &["  FAILED  "],
            head: r"^ +FAILED  (?<test>\S+ ?(?:>|…).*?)(?: +(?<label>[A-Z]\w*(?:Error|Exception)|Error|Exception))? *$",
            until: r"^  (?:─)+ *$|^  Tests: ",
            details: &[r"\A.*\n\s*(?<message>.+)\n(?<excerpt>(?s:.*?))(?:^  at |^#\d|\z)"],
            frames: Frames::InnermostFirst(r"^  (?:at|\d+) +(?<file>[^:\n]+):(?<line>\d+)$"),
            kind: Kind::AssertionIf(r"\A.*(?:AssertionFailedError|ExpectationFailed\w+) *$|\A.*\n(?s:.*?)Failed asserting |\A.*\n  Expected "),
            ..Rule::TEST
        },
        Rule { under: r"\d failures?:", kind: Kind::Assertion, unless: r"\A\d+\) \w+\([\w.]+\)$", ..ENTRY },
        Rule { under: r"\d (?:PHPUnit )?errors?:", ..ENTRY },
        Rule { under: r"warning|risky|notice", rank: Rank::Issue, ..ENTRY },
        Rule { under: r".", unless: r"\d (?:failures?|errors?):$", rank: Rank::Warning, ..ENTRY },
        Rule {
            cues: &[" ✘ "],
            head: r"^ ✘ (?<test>.+?)(?: +[\d.]+ ms)?$",
            until: r"^ ?\S|^$",
            requires: r"^ +(?:│|├)",
            details: &[
                r"^ +(?:│|├) (?<message>\S.*)(?:\n +(?:│|├) (?<more>[A-Z][a-z].*))?",
                r"@@ @@\n(?:.*\n)*? +(?:│|┊) +(?<more>-.*)\n(?:.*\n)*? +(?:│|┊) +(?<more2>\+.*)",
                r"Caused by.*\n +(?:│|├) (?<cause>.+)",
            ],
            frames: Frames::InnermostFirst(r"^ +(?:│|╵) (?<file>[^:\n]+):(?<line>\d+)$"),
            kind: Kind::ErrorIf(r"\A.*\n(?: +(?:│|┐) *\n)* +(?:│|├) [\w\\]*(?:Error|Exception)\w*: "),
            ..Rule::TEST
        },
        Rule {
            cues: &["error occurred inside"],
            head: r"^An error occurred inside PHPUnit",
            details: &[r"^Message: +(?<message>.+)"],
            frames: FRAMES,
            ..Rule::BLOCK
        },
    ],
};

pub const PHP: Format = Format {
    marks: &[],
    rules: &[Rule {
        cues: &["Fatal error: ", "Parse error: "],
        head: r"(?:Fatal|Parse) error: +(?<message>.+) in (?<file>.+?)(?: on line |:)(?<line>\d+)$",
        until: r"^$|^(?:PHP )?(?:Fatal|Parse) error: .*\d$",
        details: &[r"Premature end .* running (?:\w+\\)*(?<test>\S+)\.$"],
        frames: Frames::InnermostFirst(
            r"\A.* in (?<file>.+?)(?: on line |:)(?<line>\d+)$|^#\d+ (?<file2>[^(\n]+)\((?<line2>\d+)\)",
        ),
        ..Rule::BLOCK
    }],
};

/// Its `raw` and `github` formats are common shapes.
pub const PHPSTAN: Format = Format {
    marks: &[],
    rules: &[
        Rule {
            cues: NUMBERS_AFTER_SPACES,
            head: r"^  :?(?<line>\d+) {2,}\S",
            until: r"^ {0,4}\S|^$|^ +(?:[^ -~]|at )",
            details: &[r"\A +\S+(?<message>(?s:.*?))(?:^  :?\d|\z)"],
            above: r"^  Line {2,}(?<file>.+?)(?: \(in context of .*)? *$|^ \[(?:ERROR|OK)\]",
            under: r"^  Line",
            ..Rule::BLOCK
        },
        Rule {
            cues: &["     Error  "],
            head: r"^ {5}Error +$",
            until: r"^$",
            details: &[r"\A.*\n -- -+ *\n(?<message>(?: {5}.*\n)+)"],
            requires: r"\A.*\n -- -",
            ..Rule::BLOCK
        },
        Rule { cues: &["?:?:"], head: r"^\?:\?:(?<message>.+)", rank: Rank::Placed, ..Rule::LINE },
        Rule {
            cues: &["{\"totals\":"],
            head: r#"^\{"totals":.*?"files":\{"(?<file>[^"]+)":.*?"message":"(?<message>(?:[^"\\]|\\.)*)","line":(?<line>\d*)"#,
            ..Rule::LINE
        },
    ],
};

pub const PINT: Format = Format {
    marks: &[],
    rules: &[Rule {
        cues: &["  ⨯ ", "  ! "],
        head: r"^  (?:⨯|!) (?<file>\S.*?\.php) +(?<message>\S.*)",
        ..Rule::LINE
    }],
};

const SNIFF: Rule = Rule {
    until: r"^ *\d|^-|^$",
    details: &[
        r"\A.*\n +\| +\| +(?<more>.+)(?:\n +\| +\| +(?<more2>.+))?(?:\n +\| +\| +(?<more3>.+))?",
    ],
    above: r"^FILE: (?:\.\.\.[^/]*/)?(?<file>.+)",
    ..Rule::BLOCK
};

pub const PHPCS: Format = Format {
    marks: &[],
    rules: &[
        Rule {
            cues: &["| ERROR "],
            head: r"^ *(?<line>\d+) \| ERROR +\| (?:\[.\] )?(?<message>.+)",
            ..SNIFF
        },
        Rule {
            cues: &["| WARNING "],
            head: r"^ *(?<line>\d+) \| WARNING \| (?:\[.\] )?(?<message>.+)",
            rank: Rank::Warning,
            ..SNIFF
        },
    ],
};
