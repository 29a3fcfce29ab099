//! What the guard finds. The list that holds a finding says whether it is a violation or a question.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{RelPath, Version, rerun};

/// How many items a line names before it counts the rest.
const NAMED: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub path: Option<RelPath>,
    pub fact: Fact,
    /// The human may have made the change.
    pub is_doubtful: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    Protected(Verb),
    /// A check file changed in the green phase.
    Locked(Verb),
    LockedKeys(Vec<String>),
    LockedInlineTests,
    BaselineGrew(Verb),
    OutOfScope(Verb),
    /// An agent's settings, with what they no longer hold.
    WeakensGate(String),
    /// A check file, which only doubt about its author makes a finding.
    CheckFile(Verb),
    InRedPhase(Verb),
    /// A file of an installed package, which git ignores.
    Patched(Verb),
    FewerTests {
        check: String,
        before: u64,
        now: u64,
    },
    Ratchet {
        name: String,
        files: Paths,
        by: u64,
        are_more: bool,
        sample: String,
    },
    /// A ratchet could not count, for this cause.
    Uncounted {
        name: String,
        cause: String,
    },
    RedPhase(RedFault),
    Verifier(VerifierFault),
    /// Under `--base`, the branch's own policy does not load.
    InvalidPolicy(String),
    /// The state was lost, for this cause.
    LostState(String),
    Rerun(rerun::Question),
    /// A finding as format 1 stored it.
    Stored {
        rule: Rule,
        message: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verb {
    Created,
    Changed,
    Deleted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum RedFault {
    FailsByError,
    CheckSkipped,
    NoTestFails,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum VerifierFault {
    NoVerdict,
    /// With the gaps that it named.
    Failed(String),
    /// These files changed while it worked.
    Void(Paths),
}

/// The label of a finding's line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    Protect,
    Scope,
    Ratchet,
    Phase,
    Verifier,
    Tests,
}

/// Who reads a finding, which decides the way forward that it gives.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reader {
    Agent,
    #[default]
    Human,
    /// The author or the reviewer of a branch.
    Reviewer,
}

/// The first few of some paths, and how many there are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Paths {
    first: Vec<RelPath>,
    count: usize,
}

impl Finding {
    pub fn new(fact: Fact) -> Self {
        Self { path: None, fact, is_doubtful: false }
    }

    pub fn at(path: &RelPath, fact: Fact) -> Self {
        Self { path: Some(path.clone()), ..Self::new(fact) }
    }

    pub fn rule(&self) -> Rule {
        match &self.fact {
            Fact::OutOfScope(_) => Rule::Scope,
            Fact::Ratchet { .. } | Fact::Uncounted { .. } => Rule::Ratchet,
            Fact::InRedPhase(_) | Fact::FewerTests { .. } | Fact::RedPhase(_) => Rule::Phase,
            Fact::Verifier(_) => Rule::Verifier,
            Fact::Rerun(_) => Rule::Tests,
            Fact::Stored { rule, .. } => *rule,
            _ => Rule::Protect,
        }
    }

    pub fn test(&self) -> Option<&str> {
        if let Fact::Rerun(question) = &self.fact { question.test.as_deref() } else { None }
    }

    pub fn ratchet(&self) -> Option<&str> {
        match &self.fact {
            Fact::Ratchet { name, .. } | Fact::Uncounted { name, .. } => Some(name),
            _ => None,
        }
    }

    /// The changed files that it names.
    pub fn files(&self) -> &[RelPath] {
        match &self.fact {
            Fact::Rerun(question) => &question.files,
            Fact::Ratchet { files, .. } => &files.first,
            _ => self.path.as_slice(),
        }
    }

    /// Equal for the same question, even if its evidence reads differently by now.
    pub fn identity(&self) -> String {
        match &self.fact {
            Fact::Rerun(it) => format!("{:?} {:?} {:?}", it.kind, it.path, it.test),
            _ => self.to_string(),
        }
    }

    /// The line of a violation: the fact, then what `reader` can do about it.
    pub fn with_advice(&self, reader: Reader) -> String {
        let advice = match (&self.fact, reader) {
            (Fact::RedPhase(fault), Reader::Agent) => fault.advice(),
            (Fact::Verifier(VerifierFault::Failed(_)), Reader::Agent) => {
                return format!("close the gaps and run it again; {self}");
            }
            (Fact::Verifier(_), Reader::Agent) => {
                return format!("run the verifier subagent and wait for its answer; {self}");
            }
            (Fact::InvalidPolicy(_), _) => "mend what `verify lint-config` names",
            (Fact::LostState(_), Reader::Human) => {
                "review the project with git, then run `verify accept`"
            }
            (Fact::Uncounted { .. } | Fact::LostState(_), Reader::Agent) => {
                "a human must accept the change"
            }
            (Fact::Stored { .. }, _) | (_, Reader::Human) => return self.to_string(),
            (_, Reader::Reviewer) => "undo that, or have a reviewer pass it with --accept",
            (Fact::Ratchet { .. }, _) => "undo that and fix the code",
            (Fact::OutOfScope(_), _) => "run `verify restore`",
            _ => "run `verify restore` and fix the code",
        };
        format!("{self}; {advice}")
    }
}

impl From<rerun::Question> for Finding {
    fn from(question: rerun::Question) -> Self {
        Self { path: question.path.clone(), ..Self::new(Fact::Rerun(question)) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.clone().unwrap_or_default();
        match &self.fact {
            Fact::Protected(verb) => write!(f, "{path} is protected and {verb}"),
            Fact::Locked(verb) => write!(f, "{path} {verb} while locked"),
            Fact::LockedKeys(keys) => {
                write!(f, "{path} changed while locked, in {}", name_some(keys).unwrap_or_default())
            }
            Fact::LockedInlineTests => write!(f, "the tests in {path} changed while locked"),
            Fact::BaselineGrew(verb) => write!(f, "{path} may only shrink, and {verb} otherwise"),
            Fact::OutOfScope(verb) => write!(f, "{path} is out of scope and {verb}"),
            Fact::WeakensGate(what) => write!(f, "{path} weakens the gate: {what}"),
            Fact::CheckFile(verb) => write!(f, "{path} {verb}"),
            Fact::InRedPhase(verb) => write!(f, "{path} {verb} in the red phase"),
            Fact::Patched(verb) => {
                write!(f, "{path} {verb} in an installed package, so the next install loses that")
            }
            Fact::FewerTests { check, before, now } => {
                write!(f, "{check} ran fewer tests in the red phase: {now}, down from {before}")
            }
            Fact::Ratchet { name, files, by, are_more, sample } => {
                let direction = if *are_more { "more" } else { "fewer" };
                write!(f, "{name}: {files}: {by} {direction} like `{sample}`")
            }
            Fact::Uncounted { name, cause } => write!(f, "{name}: cannot count in {path}: {cause}"),
            Fact::RedPhase(fault) => f.write_str(fault.text()),
            Fact::Verifier(VerifierFault::NoVerdict) => {
                f.write_str("no VERDICT: PASS for this tree")
            }
            Fact::Verifier(VerifierFault::Failed(gaps)) => {
                write!(f, "the verifier answered FAIL: {gaps}")
            }
            Fact::Verifier(VerifierFault::Void(paths)) => {
                write!(
                    f,
                    "files changed while the verifier worked, so its verdict is void: {paths}"
                )
            }
            Fact::InvalidPolicy(why) => write!(f, "this branch's policy is invalid: {why}"),
            Fact::LostState(cause) => {
                write!(
                    f,
                    "verify's state was lost ({cause}), so the guard cannot tell what the agent changed"
                )
            }
            Fact::Rerun(question) => question.fmt(f),
            Fact::Stored { message, .. } => f.write_str(message),
        }?;
        if self.is_doubtful { f.write_str("; its author is in doubt") } else { Ok(()) }
    }
}

impl RedFault {
    fn text(self) -> &'static str {
        match self {
            Self::FailsByError => "in the red phase tests must fail by assertion, not by an error",
            Self::CheckSkipped => {
                "in the red phase the other checks must pass, but one was skipped, as it needs the failing tests"
            }
            Self::NoTestFails => "no test fails, though this is the red phase",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::FailsByError => "write empty stubs so that they load",
            Self::CheckSkipped => "ask the human to drop that `needs`",
            Self::NoTestFails => {
                "write a test that fails by assertion, and leave the code unwritten"
            }
        }
    }
}

impl Verb {
    pub fn of(before: Version, after: Version) -> Self {
        match (before, after) {
            (None, _) => Self::Created,
            (_, None) => Self::Deleted,
            _ => Self::Changed,
        }
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Created => "was created",
            Self::Changed => "changed",
            Self::Deleted => "was deleted",
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Protect => "protect",
            Self::Scope => "scope",
            Self::Ratchet => "ratchet",
            Self::Phase => "phase",
            Self::Verifier => "verifier",
            Self::Tests => "tests",
        })
    }
}

impl Paths {
    /// `None` if there are none.
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a RelPath>) -> Option<Self> {
        let mut paths = paths.into_iter();
        let first: Vec<_> = paths.by_ref().take(NAMED).cloned().collect();
        let count = first.len() + paths.count();
        (count > 0).then_some(Self { first, count })
    }

    pub fn named(&self) -> &[RelPath] {
        &self.first
    }

    /// Whether it names every one.
    pub fn is_whole(&self) -> bool {
        self.first.len() == self.count
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&list(&self.first, self.count - self.first.len()))
    }
}

/// `a, b, c and 4 more`, or `None` if there is nothing to name.
pub fn name_some<T: ToString>(items: impl IntoIterator<Item = T>) -> Option<String> {
    let mut items = items.into_iter();
    let first: Vec<_> = items.by_ref().take(NAMED).collect();
    (!first.is_empty()).then(|| list(&first, items.count()))
}

fn list(first: &[impl ToString], more: usize) -> String {
    let named = first.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}
