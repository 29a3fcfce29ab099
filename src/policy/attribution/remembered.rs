//! The contents that agents wrote and nobody approved, so that they are known if they turn up again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Circumstances, InCommit};
use crate::policy::{Change, RelPath, Version};

const MOST_PER_PATH: usize = 32;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Remembered(BTreeMap<RelPath, Vec<Content>>);

#[derive(Debug, Serialize, Deserialize)]
struct Content {
    /// The change as it stood with this content.
    change: Change,
    /// The commit at that time. What it holds was fetched from history, not written.
    head: String,
    /// In seconds since 1970.
    at: i64,
    /// It left the tree unapproved, so approving later work on the path does not cover it.
    is_set_aside: bool,
}

impl Remembered {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.0.values().flatten().map(|content| &content.change)
    }

    pub fn find(
        &self,
        path: &RelPath,
        version: Version,
        is_in_commit: InCommit,
    ) -> Option<&Change> {
        let content = self.0.get(path)?.iter().find(|it| it.change.current == version)?;
        let is_from_history =
            !content.head.is_empty() && is_in_commit(&content.head, path, version);
        (!is_from_history).then_some(&content.change)
    }

    /// Takes `version` for the content that `is_alike` picks.
    pub fn respell(
        &mut self,
        path: &RelPath,
        version: Version,
        is_alike: impl Fn(Version) -> bool,
    ) {
        for content in self.0.get_mut(path).into_iter().flatten() {
            if content.is_set_aside && is_alike(content.change.current) {
                content.change.current = version;
            }
        }
    }

    pub fn add(&mut self, path: &RelPath, change: &Change, head: &str, now: i64) {
        // An ignored file may hold secrets, and git never carries it elsewhere.
        if !change.is_ignored {
            let content = self.entry(path, change, head, now);
            content.change = change.clone();
            content.is_set_aside = false;
        }
    }

    pub fn add_aside(&mut self, path: &RelPath, change: &Change, head: &str, now: i64) {
        self.entry(path, change, head, now);
    }

    fn entry(&mut self, path: &RelPath, change: &Change, head: &str, at: i64) -> &mut Content {
        let contents = self.0.entry(path.clone()).or_default();
        let known = contents.iter().position(|it| it.change.current == change.current);
        let place = known.unwrap_or_else(|| {
            contents.drain(..contents.len().saturating_sub(MOST_PER_PATH - 1));
            contents.push(Content {
                change: change.clone(),
                head: head.to_owned(),
                at,
                is_set_aside: true,
            });
            contents.len() - 1
        });
        &mut contents[place]
    }

    /// The agent's work on `path` has left the tree. Only git can bring a deletion back.
    pub fn set_aside(&mut self, path: &RelPath, when: &Circumstances) {
        self.retain(path, |content| {
            let was_in_tree = !std::mem::replace(&mut content.is_set_aside, true);
            !was_in_tree || content.change.current.is_some() || when.git_moved
        });
    }

    /// Forgets `version`, and the contents that led up to it.
    pub fn approve(&mut self, path: &RelPath, version: Version) {
        self.retain(path, |content| content.is_set_aside && content.change.current != version);
    }

    /// Forgets `version`, which turned out to be no agent's, and sets the others aside.
    pub fn forget(&mut self, path: &RelPath, version: Version) {
        self.retain(path, |content| {
            content.is_set_aside = true;
            content.change.current != version
        });
    }

    pub fn forget_before(&mut self, time: i64) {
        self.0.retain(|_, contents| {
            contents.retain(|content| !content.is_set_aside || content.at > time);
            !contents.is_empty()
        });
    }

    fn retain(&mut self, path: &RelPath, keep: impl FnMut(&mut Content) -> bool) {
        if let Some(contents) = self.0.get_mut(path) {
            contents.retain_mut(keep);
            if contents.is_empty() {
                self.0.remove(path);
            }
        }
    }
}
