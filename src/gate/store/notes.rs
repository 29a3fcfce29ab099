//! The notes of all turns since the human's last commit.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use serde::{Deserialize, Serialize};

use crate::policy::{Changes, Note, Paths, RelPath, Version};

const MOST_NOTES: usize = 50;
const MOST_FILES: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes(Vec<Kept>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Kept {
    note: Note,
    /// What the changed files that it is about held before. Once all hold that again, it is void.
    before: BTreeMap<RelPath, Version>,
}

impl Notes {
    /// `check_files` are those among `changes`, which a proof is about.
    pub fn keep(&mut self, notes: &[Note], changes: &Changes, check_files: &BTreeSet<RelPath>) {
        let approved = |path: &RelPath| Some((path.clone(), changes.get(path)?.approved));
        for note in notes.iter().filter(|note| **note != Note::FullRunDue) {
            let before: BTreeMap<_, _> = if note.is_proof() {
                check_files.iter().filter_map(approved).take(MOST_FILES).collect()
            } else {
                note.files().iter().filter_map(approved).collect()
            };
            let new = Kept { note: note.clone(), before };
            self.0.retain(|old| !new.replaces(old));
            self.0.push(new);
        }
        self.0.drain(..self.0.len().saturating_sub(MOST_NOTES));
    }

    pub fn contains(&self, note: &Note) -> bool {
        self.0.iter().any(|kept| kept.note == *note)
    }

    /// Those that still hold, oldest first. `version` tells what a path holds now.
    pub fn standing(&self, version: impl Fn(&RelPath) -> Version) -> Vec<Note> {
        let stands = |kept: &&Kept| {
            kept.before.is_empty() || kept.before.iter().any(|(path, old)| version(path) != *old)
        };
        let with_files = |kept: &Kept| match (&kept.note, Paths::of(kept.before.keys())) {
            (Note::Rerun(proof), Some(files)) if kept.note.is_proof() => {
                Note::EarlierProof(proof.clone(), files)
            }
            _ => kept.note.clone(),
        };
        self.0.iter().filter(stands).map(with_files).collect()
    }
}

impl Kept {
    /// Changes that nobody approves are judged again in each turn, and the last word counts.
    fn replaces(&self, old: &Self) -> bool {
        let has_same_start = old.before.iter().any(|(path, it)| self.before.get(path) == Some(it));
        match (&self.note, &old.note) {
            (new, old) if new.is_proof() => old.is_proof() && has_same_start,
            (Note::Finding(new), Note::Finding(old)) if has_same_start => {
                new.ratchet() == old.ratchet() && discriminant(&new.fact) == discriminant(&old.fact)
            }
            (new, old) => new == old,
        }
    }
}
