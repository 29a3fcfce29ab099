//! Messages from an agent's own commands to the hooks. They lie in the project, which the agent can
//! write even in a sandbox.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Run;
use super::prune::DAY;
use crate::gate::changes::Written;
use crate::platform::Time;
use crate::policy::{Note, WORK_FOLDER};
use crate::state::{Record, work_folder};

const FOLDER: &str = "inbox";

#[derive(Debug, Serialize, Deserialize)]
struct Message {
    /// The conversation that it is for, if the command could tell.
    session: Option<String>,
    at: Time,
    news: News,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum News {
    Escalation(String),
    Checked {
        run: Box<Run>,
        written: Written,
    },
    /// For the human.
    Note(Note),
}

impl Record for Message {
    const VERSION: u32 = 1;
}

pub fn post(root: &Path, session: Option<&str>, news: News) -> io::Result<()> {
    let at = Time::now();
    let name = format!("{}-{}.json", at.since(Time::default()).as_nanos(), std::process::id());
    let session = session.filter(|id| !id.is_empty()).map(str::to_owned);
    Message { session, at, news }.save(&work_folder(root, FOLDER)?.join(name))
}

/// Takes the messages for `session` out of the inbox, oldest first.
pub fn collect(root: &Path, session: &str) -> Vec<News> {
    let files =
        std::fs::read_dir(root.join(WORK_FOLDER).join(FOLDER)).into_iter().flatten().flatten();
    let files = files.filter(|file| file.file_type().is_ok_and(|kind| kind.is_file()));
    let mut messages = Vec::new();
    // A file with no ending is still being written.
    for path in files.map(|file| file.path()).filter(|path| path.extension().is_some()) {
        let message = Message::load(&path).ok().flatten();
        let is_mine = |it: &Message| it.session.as_ref().is_none_or(|own| own == session);
        if message.as_ref().is_none_or(|it| is_mine(it) || Time::now().since(it.at) > DAY) {
            let _ = std::fs::remove_file(path);
            messages.extend(message.filter(is_mine));
        }
    }
    messages.sort_by_key(|message| message.at);
    messages.into_iter().map(|message| message.news).collect()
}
