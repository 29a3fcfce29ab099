//! A short text that one hook leaves for a later one of the same conversation.

use std::io;

use xxhash_rust::xxh3::xxh3_128;

use super::Environment;
use crate::state::{Store, replace_file};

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
        replace_file(&self.store.path(&self.name), text.as_bytes())
    }

    /// Reads it for the last time.
    pub fn take(&self) -> Option<String> {
        let text = self.read()?;
        std::fs::remove_file(self.store.path(&self.name)).ok().map(|()| text)
    }
}
