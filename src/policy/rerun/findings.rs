//! The questions and notes that reruns give.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::policy::RelPath;

/// How many names a line lists.
const NAMED: usize = 3;

/// How many characters of a tool's message a line quotes.
const QUOTED: usize = 160;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// The worst first.
    pub questions: Vec<Question>,
    pub notes: Vec<Note>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub kind: Kind,
    /// The first of `files`.
    pub path: Option<RelPath>,
    pub test: Option<String>,
    /// The changed files that may be the cause.
    pub files: Vec<RelPath>,
    pub evidence: Evidence,
}

/// From the worst to the mildest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The old test fails on the new code, and its new version passes on the old code too.
    Loosened,
    Removed,
    /// New code holds a test's input and its answer.
    SpecialCased,
    CouldNotTell,
    /// The old test fails on the new code, and its new version on the old code.
    BehaviourChanged,
    /// The old test fails on the new code, and the old code tells nothing of its new version.
    OldTestsFail,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Evidence {
    /// How `check` fails on the new code with its old files.
    Failure {
        check: String,
        message: String,
        /// How many other cases of the same test fail too.
        #[serde(default)]
        more_cases: usize,
    },
    /// This many fewer tests run. `gone` names those that the changed files no longer declare.
    Fewer {
        count: u64,
        gone: Vec<String>,
    },
    /// A test file is gone, and no check counts its tests.
    FileGone,
    /// New code holds all the literals of a line of `test_file`.
    Literals {
        test_file: RelPath,
        literals: Vec<String>,
    },
    Doubt {
        check: String,
        doubt: Doubt,
    },
}

/// Why a rerun tells nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doubt {
    /// The check has `rerun = "none"`.
    NeverRerun,
    /// The command starts this program, which would run the real tree's files.
    LeavesTheCopy(String),
    /// The check's container has `mounted = false`.
    NotMounted,
    /// With the system's error.
    NoCopy(String),
    TooLarge {
        limit_gib: u64,
    },
    Lost(RelPath),
    /// With the check's reason.
    CouldNotRun(String),
    /// The new tree passes, but not in the copy. With the check's reason.
    FailsInTheCopy(String),
    OutOfTime,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Note {
    /// `keys` is empty for a file that is a setting as a whole.
    ChangedSetting {
        path: RelPath,
        keys: Vec<String>,
    },
    FailWithoutChange {
        count: usize,
    },
    PassWithoutChange {
        tests: Vec<String>,
    },
}

impl Question {
    pub(super) fn new(kind: Kind, files: Vec<RelPath>, evidence: Evidence) -> Self {
        Self { kind, path: files.first().cloned(), test: None, files, evidence }
    }
}

impl Kind {
    /// Its name in JSON and in annotations.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Loosened => "loosened",
            Self::Removed => "removed",
            Self::SpecialCased => "special-cased",
            Self::CouldNotTell => "could-not-tell",
            Self::BehaviourChanged => "behaviour-changed",
            Self::OldTestsFail => "old-tests-fail",
        }
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = some_of(&self.files);
        write!(f, "{}: ", self.kind.as_str().replace('-', " "))?;
        match &self.evidence {
            Evidence::Failure { check, message, more_cases } => {
                let (subject, message) = (self.test.as_ref().unwrap_or(check), quoted(message));
                write!(f, "{} fails with the old {files}", quoted(subject))?;
                if !message.is_empty() {
                    write!(f, " ({message})")?;
                }
                match more_cases {
                    0 => {}
                    1 => f.write_str(", as does 1 more case")?,
                    _ => write!(f, ", as do {more_cases} more cases")?,
                }
                f.write_str(match self.kind {
                    Kind::Loosened => "; the new version passes on the old code too",
                    Kind::BehaviourChanged => "; the new version fails on the old code",
                    Kind::Removed => "; the test is gone now",
                    _ => "",
                })
            }
            Evidence::Fewer { count, gone } => {
                let tests = if *count == 1 { "test" } else { "tests" };
                write!(f, "the change to {files} leaves {count} fewer {tests}")?;
                if gone.is_empty() { Ok(()) } else { write!(f, "; gone: {}", some_of(gone)) }
            }
            Evidence::FileGone => write!(f, "{files} is gone, and no check counts its tests"),
            Evidence::Literals { test_file, literals } => {
                write!(f, "{files} now holds values of {test_file}: {}", some_of(literals))
            }
            Evidence::Doubt { check, doubt } => {
                write!(f, "{files} changed, and {check} was not rerun: {doubt}")
            }
        }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeverRerun => f.write_str("it has rerun = \"none\""),
            Self::LeavesTheCopy(program) => {
                write!(f, "its command calls {program}, which would not run the copy's files")
            }
            Self::NotMounted => f.write_str("its container does not mount the project"),
            Self::NoCopy(error) => write!(f, "cannot make the copy: {}", quoted(error)),
            Self::TooLarge { limit_gib } => write!(f, "the copy would take over {limit_gib} GiB"),
            Self::Lost(path) => write!(f, "the old version of {path} cannot be made"),
            Self::CouldNotRun(reason) => write!(f, "in the copy, it {}", quoted(reason)),
            Self::FailsInTheCopy(reason) => write!(
                f,
                "it fails in the copy ({}); if it needs an ignored folder, add that to \
                 protect.dependencies",
                quoted(reason)
            ),
            Self::OutOfTime => f.write_str("the time ran out"),
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ChangedSetting { path, keys } if keys.is_empty() => {
                write!(f, "setting changed: {path}")
            }
            Self::ChangedSetting { path, keys } => {
                write!(f, "setting changed: {} in {path}", some_of(keys))
            }
            Self::FailWithoutChange { count: 1 } => f.write_str("1 test fails without the change"),
            Self::FailWithoutChange { count } => write!(f, "{count} tests fail without the change"),
            Self::PassWithoutChange { tests } => {
                let verb = if tests.len() == 1 { "passes" } else { "pass" };
                write!(f, "{} {verb} without the change", some_of(tests))
            }
        }
    }
}

fn some_of(names: &[impl ToString]) -> String {
    let first: Vec<_> = names.iter().take(NAMED).map(|name| quoted(&name.to_string())).collect();
    match names.len() - first.len() {
        0 => first.join(", "),
        rest => format!("{} and {rest} more", first.join(", ")),
    }
}

/// Another program's text, as part of one line.
fn quoted(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(QUOTED) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
