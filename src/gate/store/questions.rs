//! The questions that stand between turns.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::policy::{Changes, Fact, Finding};

/// The most that are kept. A report names no more than a few.
const MOST: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Questions {
    /// Those that the agent has been asked, and those that the human was told of.
    asked: BTreeSet<u64>,
    told: BTreeSet<u64>,
    /// Those of the last reruns. All others are worked out afresh.
    of_reruns: Vec<Finding>,
}

impl Questions {
    pub fn are_all_asked(&self, questions: &[Finding]) -> bool {
        questions.iter().all(|question| self.asked.contains(&key(question)))
    }

    pub fn note_asked(&mut self, questions: &[Finding]) {
        self.asked.extend(questions.iter().map(key));
    }

    pub fn are_all_told(&self, questions: &[Finding]) -> bool {
        questions.iter().all(|question| self.told.contains(&key(question)))
    }

    pub fn note_told(&mut self, questions: &[Finding]) {
        self.told.extend(questions.iter().map(key));
    }

    pub fn note_reruns(&mut self, questions: &[Finding]) {
        let of_reruns = questions.iter().filter(|it| matches!(it.fact, Fact::Rerun(_)));
        self.of_reruns = of_reruns.take(MOST).cloned().collect();
    }

    /// A rerun's question stands while a change that may be its cause is unapproved.
    pub fn of_reruns<'a>(&'a self, changes: &'a Changes) -> impl Iterator<Item = Finding> + 'a {
        let stands = |finding: &&Finding| match &finding.fact {
            Fact::Rerun(it) if !it.files.is_empty() => {
                it.files.iter().any(|path| changes.contains_key(path))
            }
            _ => !changes.is_empty(),
        };
        self.of_reruns.iter().filter(stands).cloned()
    }
}

fn key(question: &Finding) -> u64 {
    xxh3_64(question.identity().as_bytes())
}
