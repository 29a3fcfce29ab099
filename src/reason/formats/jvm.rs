use crate::reason::format::Step::{Counts, Ends, Reports};
use crate::reason::format::{Format, Frames, Kind, Rank, Rule};

const FRAMES: Frames = Frames::InnermostFirst(
    r"(?:^\s+at \S.*\(| at )(?<file>[\w$]+\.(?:java|kt|groovy|scala)):(?<line>\d+)\)?$",
);
/// The exception on the line below the head, and the lines that continue its message.
const EXCEPTION: &str = r"\A.*\n\s*(?<message>.+?)(?: at [\w$]+\.\w+:\d+)?\n(?<excerpt>(?s:.*?))(?:^\s+at |^\s*Caused by: |\z)";
const CAUSE: &str = r"(?s:.*)^\s*Caused by: (?<cause>.+)";

pub const MAVEN: Format = Format {
    marks: &[
        // The summary of a module. That of each class also gives its time.
        Ends.at(
            &["Tests run: "],
            r"^(?:\[\w+\] )?Tests run: (?<total>\d+), Failures: (?<failed>\d+), Errors: (?<errors>\d+), Skipped: (?<skipped>\d+)(?:, Flakes: \d+)?$",
        ),
        // Surefire says nothing when no class looks like a test. Other plugins have their own summaries.
        Reports.at(
            &[":test (", "Tests are skipped.", "No tests to run."],
            r"^\[INFO\] (?:--- (?:(?:maven-)?surefire\S*|(?<uncounted>\S+)):test \(|Tests are skipped\.|No tests to run\.)",
        ),
        Counts.at(&[" SKIPPED"], r"^\[INFO\] .* \.* ?(?<stopped>SKIPPED)$"),
        Counts.at(&["BUILD FAILURE"], r"^\[INFO\] BUILD (?<red>FAILURE)$"),
    ],
    rules: &[
        Rule {
            cues: &["<<< FAILURE!", "<<< ERROR!"],
            head: r"^(?:\[ERROR\] )?(?<test>\S.*?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!$",
            unless: r"\A.*Tests run: ",
            until: r"^\[[A-Z]+\] |^Results :",
            details: &[EXCEPTION, CAUSE],
            frames: FRAMES,
            kind: Kind::AssertionIf(r"\A.*<<< FAILURE!"),
            lines: 2000,
            ..Rule::TEST
        },
        // The compiler's errors come twice, the second time with a tag on each line.
        Rule {
            cues: &[".java:["],
            head: r"^\[ERROR\] (?<file>.+\.java):\[(?<line>\d+),\d+\] (?:error: )?(?<message>.+)",
            until: r"^(?:\[\w+\] ?)?(?:[^\s\[]|$)",
            details: &[r"\A.*\n(?:\[ERROR\])? +(?<more>\S.*)(?:\n(?:\[ERROR\])? +(?<more2>\S.*))?"],
            lines: 2,
            ..Rule::LINE
        },
    ],
};

/// Gradle counts tests only when some fail. A `junit` report gives the count and the messages.
pub const GRADLE: Format = Format {
    marks: &[
        Counts.at(&[":clean"], r":clean\w*Test\b"),
        // Of the tasks that end in `Test`, such as `checkstyleTest`, only these surely run tests.
        Reports.at(
            &[" UP-TO-DATE"],
            r"^(?:> Task )?\S*:(?<uncounted>test|(?:test\w*|jvm|integration|functional)Test) (?<kept>UP-TO-DATE)$",
        ),
        // Before version 4.7, a task's first warning follows its name at once.
        Reports.at(
            &[":test", "Test"],
            r"^(?:> Task )?(?::[\w.-]+)*:(?:test|[a-z]\w*Test)(?: NO-SOURCE$| SKIPPED$|(?<uncounted>$| [A-Z-]+$|WARNING:))",
        ),
        Counts.at(&[" completed, "], r"^\d+ tests? completed, (?<faults>\d+) failed"),
        Counts.at(
            &["Execution failed for task "],
            r"^Execution failed for task '(?:.*:(?:test|\w*Test)'|(?<stopped>.))",
        ),
        Counts.at(&["BUILD FAILED"], r"^BUILD (?<red>FAILED)"),
    ],
    rules: &[
        Rule {
            cues: &[" FAILED"],
            head: r"^(?<test>[^\s>].* > .+) FAILED$",
            until: r"^\S",
            details: &[EXCEPTION, CAUSE],
            frames: FRAMES,
            kind: Kind::AssertionIf(r"\A.*\n\s+[\w.]*(?:Assertion|Comparison|MultipleFailures)"),
            lines: 2000,
            ..Rule::TEST
        },
        // A fault of the build itself. A compiler's or a linter's own lines say more.
        Rule {
            cues: &["* What went wrong:"],
            head: r"^\* What went wrong:$",
            unless: r"\A.*\nExecution failed for task .*\n> Compilation ",
            until: r"^\* ",
            details: &[r"\A.*\n(?<message>(?s:.+))"],
            above: r"^\w+ file '(?<file>.+)' line: (?<line>\d+)$",
            rank: Rank::Issue,
            ..Rule::BLOCK
        },
        // Kotlin's compiler.
        Rule {
            cues: &["e: file://"],
            head: r"^e: (?<file>file://[^:]+):(?<line>\d+):\d+ (?<message>.+)",
            ..Rule::LINE
        },
    ],
};
