//! What could have written to the tree since the last look, and so whose a difference is.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::platform::{Time, is_alive};
use crate::policy::attribution::Author;
use crate::policy::{RelPath, Version};

/// No client lets a foreground call run this long.
const LONGEST_CALL: Duration = Duration::from_secs(20 * 60);
/// A task whose client is not known counts for this long.
const LONGEST_TASK: Duration = Duration::from_secs(24 * 60 * 60);
const REMEMBERED_COMMANDS: usize = 300;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    writers: Vec<Writer>,
    /// What edit calls saw of their files, oldest first. The next look at the tree takes it up.
    edits: Vec<Edited>,
    /// Paths that were in doubt only because a call was open, which has ended since.
    confirmed: BTreeSet<RelPath>,
    /// When the agents' latest commands ran. A commit made then is an agent's.
    commands: Vec<(Time, Time)>,
    looked_at: Time,
}

/// Something of an agent's that may be writing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Writer {
    pub kind: WriterKind,
    pub session: String,
    pub id: Option<String>,
    /// `None` if it can write anywhere.
    pub paths: Option<Vec<RelPath>>,
    /// The files of installed packages that it names, and that were there when it began.
    pub packaged: Vec<RelPath>,
    /// The command or the tool, for `verify log --why`.
    pub label: String,
    pub by_subagent: bool,
    pub by_verifier: bool,
    pub locks_tests: bool,
    pub began: Time,
    /// It cannot outlive this process.
    pub process: Option<u32>,
    /// The paths that changed while it was open.
    pub seen: BTreeSet<RelPath>,
    /// It is known to have run until this look.
    #[serde(skip)]
    pub is_certain: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum WriterKind {
    Call,
    /// Another hook, which may rewrite the files of an edit until the conversation's next event.
    Formatter,
    /// A background task, or a job that a command left behind.
    Task,
    Checks,
    /// Calls that ran while `verify` was not on the PATH.
    Unseen,
}

/// Who changed a path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Authorship {
    pub author: Author,
    pub sessions: BTreeSet<String>,
    pub locks_tests: bool,
    pub by_verifier: bool,
    pub label: String,
}

/// What one file held before or after an edit call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edited {
    pub path: RelPath,
    pub version: Version,
    pub changed_at: Time,
    pub authorship: Authorship,
    /// The folders above it that were not there.
    pub missing_folders: Vec<RelPath>,
}

impl Writer {
    pub fn new(kind: WriterKind, session: &str, label: &str, locks_tests: bool) -> Self {
        Self {
            kind,
            session: session.to_owned(),
            id: None,
            paths: None,
            packaged: Vec::new(),
            label: label.to_owned(),
            by_subagent: false,
            by_verifier: false,
            locks_tests,
            began: Time::floor(),
            process: None,
            seen: BTreeSet::new(),
            is_certain: false,
        }
    }

    /// Whether it is a call that can write anywhere.
    pub fn is_command(&self) -> bool {
        self.kind == WriterKind::Call && self.paths.is_none()
    }

    /// `None` stands for the tree as a whole.
    fn reaches(&self, path: Option<&RelPath>) -> bool {
        self.paths.as_ref().is_none_or(|paths| path.is_some_and(|path| paths.contains(path)))
    }

    /// Whether its client is gone, so that its end will never be reported.
    pub fn is_abandoned(&self) -> bool {
        let longest = if self.kind == WriterKind::Task { LONGEST_TASK } else { LONGEST_CALL };
        self.process.map_or_else(|| Time::now().since(self.began) > longest, |id| !is_alive(id))
    }
}

impl Authorship {
    pub fn human() -> Self {
        Self::of(&[])
    }

    fn of(writers: &[&Writer]) -> Self {
        let certain = writers.iter().rfind(|writer| writer.is_certain);
        Self {
            author: match (certain, writers) {
                (Some(_), _) => Author::Agent,
                (None, []) => Author::Human,
                (None, _) => Author::Doubtful,
            },
            sessions: writers.iter().map(|writer| writer.session.clone()).collect(),
            locks_tests: writers.iter().any(|writer| writer.locks_tests),
            by_verifier: writers.iter().any(|writer| writer.by_verifier),
            label: certain
                .or(writers.last())
                .map(|writer| writer.label.clone())
                .unwrap_or_default(),
        }
    }
}

impl Activity {
    pub fn with_commands(commands: Vec<(Time, Time)>) -> Self {
        Self { commands, ..Self::default() }
    }

    pub fn writers(&self) -> impl Iterator<Item = &Writer> {
        self.writers.iter()
    }

    /// Whether the next look could find an agent's change.
    pub fn is_idle(&self) -> bool {
        self.writers.is_empty() && self.edits.is_empty()
    }

    pub fn edit_count(&self) -> usize {
        self.edits.len()
    }

    /// The files that agents have edited since the last look.
    pub fn edited_paths(&self) -> impl Iterator<Item = &RelPath> {
        self.edits.iter().filter(|it| it.authorship.author == Author::Agent).map(|it| &it.path)
    }

    pub fn begin(&mut self, writer: Writer) {
        self.writers.push(writer);
    }

    /// Has the next look take these writers for the authors of what they can reach.
    pub fn confirm(&mut self, which: impl Fn(&Writer) -> bool) {
        for writer in self.writers.iter_mut().filter(|writer| which(writer)) {
            writer.is_certain = true;
            self.confirmed.append(&mut writer.seen);
        }
    }

    /// Removes these writers. What they wrote must have been looked at.
    pub fn end(&mut self, which: impl Fn(&Writer) -> bool) -> Vec<Writer> {
        let ended: Vec<_> = self.writers.extract_if(.., |writer| which(writer)).collect();
        let commands = ended.iter().filter(|it| it.is_command() && it.is_certain);
        self.commands.extend(commands.map(|command| (command.began, Time::now())));
        self.commands.drain(..self.commands.len().saturating_sub(REMEMBERED_COMMANDS));
        ended
    }

    /// What the open writers change from now on falls under a new phase.
    pub fn set_lock(&mut self, locks_tests: bool) {
        for writer in &mut self.writers {
            writer.locks_tests = locks_tests;
        }
    }

    /// Gives the edits of one conversation to another.
    pub fn reassign(&mut self, from: &str, to: &str) {
        for sessions in self.edits.iter_mut().map(|edit| &mut edit.authorship.sessions) {
            if sessions.remove(from) {
                sessions.insert(to.to_owned());
            }
        }
    }

    /// Who wrote `path`, if it differs now. `None` asks of the tree as a whole.
    pub fn authorship(&self, path: Option<&RelPath>) -> Authorship {
        Authorship::of(
            &self.writers.iter().filter(|writer| writer.reaches(path)).collect::<Vec<_>>(),
        )
    }

    pub fn note_edit(&mut self, edit: Edited) {
        let last = self.edits.iter().rfind(|it| it.path == edit.path);
        if last.is_none_or(|last| last.version != edit.version) {
            self.edits.push(edit);
        }
    }

    pub(super) fn take_edits(&mut self) -> Vec<Edited> {
        std::mem::take(&mut self.edits)
    }

    pub(super) fn has_confirmed(&self) -> bool {
        !self.confirmed.is_empty()
    }

    pub(super) fn take_confirmed(&mut self) -> BTreeSet<RelPath> {
        std::mem::take(&mut self.confirmed)
    }

    /// Tells the open calls and runs that `path` has changed. A client's settings disturb no run.
    pub(super) fn note_change(&mut self, path: &RelPath, author: Author, is_settings: bool) {
        for writer in self.writers.iter_mut().filter(|writer| writer.reaches(Some(path))) {
            let may_confirm = writer.kind == WriterKind::Call && author == Author::Doubtful;
            if may_confirm || (writer.kind == WriterKind::Checks && !is_settings) {
                writer.seen.insert(path.clone());
            }
        }
    }

    /// When the agents' commands ran, those that still run included.
    pub(super) fn command_times(&self) -> Vec<(Time, Time)> {
        let open = self.writers.iter().filter(|it| {
            it.is_command() || (it.kind == WriterKind::Task && it.label.contains("git "))
        });
        self.commands.iter().copied().chain(open.map(|call| (call.began, Time::now()))).collect()
    }

    pub(super) fn looked_at(&self) -> Time {
        self.looked_at
    }

    pub(super) fn note_look(&mut self, at: Time) {
        self.looked_at = at;
    }
}
