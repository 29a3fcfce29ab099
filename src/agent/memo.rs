//! A short text that one hook leaves for a later one of the same conversation.

use std::io;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_128;

use super::Environment;
use crate::state::{Store, replace_file};

const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

pub(super) struct Memo {
    store: Store,
    name: String,
}

impl Memo {
    pub fn new(environment: &Environment, session: &str, topic: &str) -> Self {
        let store = Store::new(environment.state_folder.clone()).child("memos");
        Self { store, name: format!("{:032x}.{topic}", xxh3_128(session.as_bytes())) }
    }

    pub fn read(&self) -> Option<String> {
        std::fs::read_to_string(self.store.path(&self.name)).ok()
    }

    pub fn write(&self, text: &str) -> io::Result<()> {
        if self.store.folder().is_relative() {
            return Err(io::Error::other("the state folder is unknown"));
        }
        self.store.create()?;
        self.prune();
        replace_file(&self.store.path(&self.name), text.as_bytes())
    }

    /// Reads it for the last time.
    pub fn take(&self) -> Option<String> {
        let text = self.read()?;
        std::fs::remove_file(self.store.path(&self.name)).ok().map(|()| text)
    }

    /// Deletes the memos that no hook came back for.
    fn prune(&self) {
        for entry in self.store.folder().read_dir().into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|metadata| metadata.modified());
            if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME)) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }
}
