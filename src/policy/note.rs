//! Facts for the human that do not change a verdict.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Finding, Paths, RelPath, WORK_FOLDER, rerun};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Note {
    Files(FileNote, Paths),
    /// A finding whose level is only that of a note.
    Finding(Finding),
    Rerun(rerun::Note),
    /// The proof of an earlier turn, with that turn's check files.
    EarlierProof(rerun::Note, Paths),
    /// The agent's shell cannot write the copy.
    RerunsLeftToStop,
    /// The checks failed in an agent's shell that cannot write the state.
    InSandbox,
    FullRunDue,
    VerifierPassed,
    /// The turn committed on this branch, and left it with no green run.
    UncheckedBranch(String),
    /// This settings file turned the hooks off in mid-turn.
    HooksOff(String),
    /// Under `--base`: this revision has no policy.
    FirstPolicy(String),
    /// A line from the runner, or a note as format 1 stored it.
    Text(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FileNote {
    Discarded,
    IgnoredDeleted,
    Restored,
    Watched,
    BroughtIn,
    ByHuman,
    Output,
    OutputOutOfScope,
    OutOfScope,
    Accepted,
}

impl FileNote {
    /// The note on `paths`, if there are any.
    pub fn on<'a>(self, paths: impl IntoIterator<Item = &'a RelPath>) -> Option<Note> {
        Paths::of(paths).map(|paths| Note::Files(self, paths))
    }
}

impl Note {
    /// Whether it says how the new tests fare without the change.
    pub fn is_proof(&self) -> bool {
        use rerun::Note::{FailWithoutChange, PassWithoutChange};
        matches!(
            self,
            Self::EarlierProof(..)
                | Self::Rerun(FailWithoutChange { .. } | PassWithoutChange { .. })
        )
    }

    /// The changed files that it is about.
    pub fn files(&self) -> &[RelPath] {
        match self {
            Self::Files(FileNote::Watched | FileNote::OutOfScope, paths) => paths.named(),
            Self::Finding(finding) => finding.files(),
            Self::Rerun(rerun::Note::ChangedSetting { path, .. }) => std::slice::from_ref(path),
            _ => &[],
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Files(FileNote::Discarded, paths) => write!(
                f,
                "the agent discarded your uncommitted work on {paths}; `verify restore PATH` brings it back"
            ),
            Self::Files(FileNote::Restored, paths) => {
                write!(f, "the agent undid changes to {paths}; copies are in {WORK_FOLDER}/restored")
            }
            Self::Files(FileNote::IgnoredDeleted, paths) => write!(f, "deleted, and not in git: {paths}"),
            Self::Files(FileNote::Watched, paths) => write!(f, "watched files changed: {paths}"),
            Self::Files(FileNote::BroughtIn, paths) => {
                write!(f, "guarded files changed by others' commits: {paths}")
            }
            Self::Files(FileNote::ByHuman, paths) => write!(f, "changed by you: {paths}"),
            Self::Files(FileNote::Output, paths) => {
                write!(f, "taken for the checks' output, which git does not ignore: {paths}")
            }
            Self::Files(FileNote::OutputOutOfScope, paths) => {
                write!(f, "the checks wrote out of scope, and git does not ignore: {paths}")
            }
            Self::Files(FileNote::OutOfScope, paths) => write!(f, "changed out of scope: {paths}"),
            Self::Files(FileNote::Accepted, paths) => write!(f, "accepted by a reviewer: {paths}"),
            Self::Finding(finding) => finding.fmt(f),
            Self::Rerun(note) => note.fmt(f),
            Self::EarlierProof(note, files) => write!(f, "{files}: {note}"),
            Self::RerunsLeftToStop => f.write_str(
                "check files changed; this shell cannot write verify's state, so Stop will do the reruns",
            ),
            Self::InSandbox => f.write_str(
                "this shell is in a sandbox; if that or its PATH is why a check fails, end the turn: the checks then run outside it",
            ),
            Self::FullRunDue => f.write_str("a full `verify run` is still due"),
            Self::VerifierPassed => f.write_str("the verifier answered PASS"),
            Self::UncheckedBranch(branch) => write!(f, "the new commits on the branch {branch} were not checked: the agent left it before it stopped"),
 Self::HooksOff(file) => write!(f, "{file} turned the hooks off in mid-turn"),
            Self::FirstPolicy(revision) => write!(
                f,
                "{revision} has no valid verify.toml, so this branch's own policy judges it"
            ),
            Self::Text(line) => f.write_str(line),
        }
    }
}
