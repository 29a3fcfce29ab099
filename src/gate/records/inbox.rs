//! Notes from an agent's own commands to the hooks. They lie in the project, which the agent can
//! write even in a sandbox, so nothing in them makes a turn green on its own word.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::failures::Failures;
use super::prune::DAY;
use super::runs::Run;
use crate::platform::Time;
use crate::policy::{RelPath, Report, WORK_FOLDER};
use crate::state::{Record, work_folder};

const FOLDER: &str = "inbox";

#[derive(Debug, Serialize, Deserialize)]
pub struct Note {
    /// The conversation that it is for, if the command could tell.
    pub session: Option<String>,
    pub at: Time,
    pub news: News,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum News {
    Escalation(String),
    Ran {
        run: Run,
        report: Box<Report>,
        traces: Traces,
    },
    /// A line for the human.
    Notice(String),
}

/// What the guard needs to know of a run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Traces {
    pub failures: Failures,
    pub created: Vec<RelPath>,
}

impl Record for Note {
    const VERSION: u32 = 1;
}

pub fn post(root: &Path, session: Option<&str>, news: News) -> io::Result<()> {
    let at = Time::now();
    let name = format!("{}-{}.json", at.since(Time::default()).as_nanos(), std::process::id());
    Note { session: session.map(str::to_owned), at, news }
        .save(&work_folder(root, FOLDER)?.join(name))
}

impl Note {
    pub fn into_traces(self) -> Option<Traces> {
        if let News::Ran { traces, .. } = self.news { Some(traces) } else { None }
    }

    fn is_for(&self, session: &str) -> bool {
        self.session.as_ref().is_none_or(|own| own == session) || Time::now().since(self.at) > DAY
    }
}

/// The notes for `session`, or for anyone, oldest first. They stay in the inbox.
pub fn preview(root: &Path, session: Option<&str>) -> impl Iterator<Item = Note> + use<> {
    let notes = read(root).filter_map(|(_, note)| note);
    let mut notes: Vec<_> = notes.filter(|note| session.is_none_or(|id| note.is_for(id))).collect();
    notes.sort_by_key(|note| note.at);
    notes.into_iter()
}

/// Takes the notes for `session` out of the inbox, oldest first.
pub fn collect(root: &Path, session: &str) -> Vec<Note> {
    let mut notes = Vec::new();
    for (path, note) in read(root) {
        if note.as_ref().is_none_or(|note| note.is_for(session)) {
            let _ = std::fs::remove_file(path);
            notes.extend(note);
        }
    }
    notes.sort_by_key(|note| note.at);
    notes
}

fn read(root: &Path) -> impl Iterator<Item = (PathBuf, Option<Note>)> {
    let files =
        std::fs::read_dir(root.join(WORK_FOLDER).join(FOLDER)).into_iter().flatten().flatten();
    let files = files.filter(|file| file.file_type().is_ok_and(|kind| kind.is_file()));
    // A file with no ending is still being written.
    let paths = files.map(|file| file.path()).filter(|path| path.extension().is_some());
    paths.map(|path| (path.clone(), Note::load(&path).ok().flatten()))
}
