//! Notes from an agent's own commands to the hooks. They lie in the project, which the agent can
//! write even in a sandbox, so nothing in them makes a turn green on its own word.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::prune::DAY;
use super::runs::Run;
use crate::platform::Time;
use crate::policy::guard::FailedTest;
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
    pub failed: Vec<FailedTest>,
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

/// Those of the agent's own runs since the last Stop.
pub fn traces(root: &Path) -> impl Iterator<Item = Traces> {
    read(root).filter_map(|(_, note)| match note?.news {
        News::Ran { traces, .. } => Some(traces),
        _ => None,
    })
}

/// Takes the notes for `session` out of the inbox, oldest first.
pub fn collect(root: &Path, session: &str) -> Vec<Note> {
    let is_anothers = |note: &Note| {
        note.session.as_ref().is_some_and(|other| other != session)
            && Time::now().since(note.at) < DAY
    };
    let mut notes = Vec::new();
    for (path, note) in read(root).filter(|(_, note)| !note.as_ref().is_some_and(is_anothers)) {
        let _ = std::fs::remove_file(path);
        notes.extend(note);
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
