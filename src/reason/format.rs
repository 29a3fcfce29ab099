//! The data that describes a tool's output.
//!
//! Regexes work on bytes with ASCII classes, and `^` and `$` match at each line. A group's name is
//! its role; a final number lets a role appear twice. An empty regex matches nothing.

pub struct Format {
    pub marks: &'static [Mark],
    pub rules: &'static [Rule],
}

/// A line that tells how a test run is going. Its groups hold numbers, or else count as one:
///
/// - `passed`, `failed`: tests that ran; or `total`, from which `skipped` is taken
/// - `skipped`: tests that did not run
/// - `errors`: failures that are no assertion
/// - `faults`: failures that cannot be added to the tests that ran
/// - `red`: the run failed
/// - `stopped`: the runner gave up at a failure, unless a `went_on` follows
/// - `kept`: the runner kept an earlier result, as nothing had changed
/// - `spoke`: a reporter that gives no count reached its end
/// - `some`: at least one test ran, whatever the sums say
/// - `uncounted`: tests ran, and the runner does not say how many
/// - `doubtful`: any script may print this line, so alone it shows no run that was cut short
///
/// Other groups hold a name:
///
/// - `runs_in`, `ran_in`: the folder from which the paths that follow, or that came before, start
/// - `cleared`: a test that passed, whatever it printed
/// - `names`: the test of the earliest failure that has none
pub struct Mark {
    /// The regex is tried only on lines that hold one of these.
    pub cues: &'static [&'static str],
    pub line: &'static str,
    pub step: Step,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Each such line must be answered by an `Ends` of its own.
    Starts,
    /// Some `Ends` must follow.
    Runs,
    /// No run may be under way.
    Between,
    /// The run was given up, whatever its summary says.
    Aborts,
    Counts,
    /// What follows, up to the runner's next mark, was printed by a test.
    Quotes,
    /// One test's verdict, from a runner that may print no summary.
    Reports,
    Ends,
    /// An `Ends` that comes once in a run. Of several, all but the last were quoted.
    Answers,
}

impl Step {
    pub fn is_summary(self) -> bool {
        matches!(self, Self::Ends | Self::Answers)
    }

    pub const fn at(self, cues: &'static [&'static str], line: &'static str) -> Mark {
        Mark { cues, line, step: self }
    }
}

/// How one failure is printed: a head line, then a body.
///
/// The groups of `head`, then `details`, then `above` fill the failure; the first to give a role wins:
///
/// - `test`, `test_file`, `file`, `line`, `message`
/// - `suite`: put before the test's name
/// - `more`: added to the message, each time; `label` likewise, after a colon
/// - `cause`: the earlier error that this one wraps, added last
/// - `excerpt`: lines of which the most telling are added, if no `more` was found
/// - `boxed`: a message that is wrapped in mid-word, between margins of two columns
/// - `wrapped`: a message that is wrapped at spaces, and inside a word that fills a row
pub struct Rule {
    /// `head` is tried only on lines that hold one of these.
    pub cues: &'static [&'static str],
    pub head: &'static str,
    /// No failure if this matches the head, the body or the line `above`.
    pub unless: &'static str,
    /// The body ends before this line, or the next head, or after `lines` lines.
    pub until: &'static str,
    pub lines: usize,
    /// Heads that follow one another share a body.
    pub stacks: bool,
    /// What head and body must hold to be a failure.
    pub requires: &'static str,
    /// If head or body match, the failure only follows from another, and ranks as `Listed`.
    pub follows: &'static str,
    /// Each is searched once in head and body.
    pub details: &'static [&'static str],
    /// The nearest earlier line that matches, such as a heading that names the file.
    pub above: &'static str,
    /// What that line must match.
    pub under: &'static str,
    /// An earlier line with the same `test` as the head: the indented lines below it join the body.
    pub logged_after: &'static str,
    /// The innermost frame in the project's own code outranks `file` and `line`.
    pub frames: Frames,
    pub kind: Kind,
    pub rank: Rank,
}

impl Rule {
    /// An error on one line.
    pub const LINE: Self = Self {
        cues: &[],
        head: "",
        unless: "",
        until: "",
        lines: 0,
        stacks: false,
        requires: "",
        follows: "",
        details: &[],
        above: "",
        under: "",
        logged_after: "",
        frames: Frames::None,
        kind: Kind::Error,
        rank: Rank::Error,
    };
    /// An error with a short body.
    pub const BLOCK: Self = Self { lines: 60, ..Self::LINE };
    /// A failed test, whose body may hold a whole web page.
    pub const TEST: Self = Self { lines: 50_000, rank: Rank::Test, ..Self::LINE };
}

/// A regex with the groups `file` and `line`, and the order in which frames are printed.
#[derive(Clone, Copy)]
pub enum Frames {
    None,
    InnermostFirst(&'static str),
    InnermostLast(&'static str),
}

#[derive(Clone, Copy)]
pub enum Kind {
    Assertion,
    Error,
    /// Searched in head and body.
    AssertionIf(&'static str),
    /// Searched in head and body.
    ErrorIf(&'static str),
    /// Searched in the message.
    AssertionIfMessage(&'static str),
    /// Told from the message's wording, for tools that are not known.
    Guess,
}

/// Only the failures of the first rank that has any are reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Test,
    /// A failed test that is only named in a list.
    Listed,
    Error,
    /// An exception's trace, which a program may also log and survive.
    Trace,
    /// A console application's closing error.
    Boxed,
    /// A message at a file of the project, of no stated severity.
    Placed,
    /// What a test runner can be set to fail on, such as a risky test.
    Issue,
    /// A line that is labelled as an error.
    Labelled,
    /// A line that speaks of a failure.
    Worded,
    Warning,
}

impl Rank {
    /// Whether the head is only a guess, around which a digest is made.
    pub fn is_guess(self) -> bool {
        matches!(self, Self::Labelled | Self::Worded)
    }

    /// Whether further failures of this rank tend to repeat the first or sum it up.
    pub fn keeps_first_only(self) -> bool {
        matches!(self, Self::Boxed | Self::Labelled | Self::Worded)
    }
}
