//! Finds the few lines that are worth a regex.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::format::{Mark, Rule};
use super::formats::FORMATS;

/// What a cue wakes, with the index of its format.
#[derive(Clone, Copy)]
pub enum Listener {
    Mark(usize, &'static Mark),
    Rule(usize, &'static Rule),
}

pub struct Cues {
    automaton: AhoCorasick,
    /// For each cue, the indexes in `listeners` of those that wait for it.
    owners: Vec<Vec<usize>>,
    listeners: Vec<Listener>,
}

impl Cues {
    /// The automaton for a `long` output is slower to build and faster to run.
    pub fn new(with_rules: bool, long: bool) -> Self {
        let formats = FORMATS.iter().enumerate();
        let marks = formats.clone().flat_map(|(index, format)| {
            format.marks.iter().map(move |mark| Listener::Mark(index, mark))
        });
        let rules = formats.filter(|_| with_rules).flat_map(|(index, format)| {
            format.rules.iter().map(move |rule| Listener::Rule(index, rule))
        });
        let listeners: Vec<_> = marks.chain(rules).collect();
        let mut owners = BTreeMap::<&str, Vec<usize>>::new();
        for (index, listener) in listeners.iter().enumerate() {
            let (Listener::Mark(_, Mark { cues, .. }) | Listener::Rule(_, Rule { cues, .. })) =
                listener;
            cues.iter().for_each(|cue| owners.entry(cue).or_default().push(index));
        }
        let (cues, owners): (Vec<_>, Vec<_>) = owners.into_iter().unzip();
        let kind = if long { AhoCorasickKind::DFA } else { AhoCorasickKind::NoncontiguousNFA };
        let automaton = AhoCorasick::builder().kind(Some(kind)).prefilter(false).build(cues);
        Self { automaton: automaton.expect("a few short literals"), owners, listeners }
    }

    /// For each cue in `text`, where it ends and the indexes of its listeners.
    pub fn find<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = (usize, &'a [usize])> {
        self.automaton
            .find_overlapping_iter(text)
            .map(|cue| (cue.end(), self.owners[cue.pattern().as_usize()].as_slice()))
    }

    pub fn listener_count(&self) -> usize {
        self.listeners.len()
    }

    /// Indexes follow the order in which formats are declared.
    pub fn listener(&self, index: usize) -> Listener {
        self.listeners[index]
    }
}
