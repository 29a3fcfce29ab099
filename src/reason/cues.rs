//! Finds the few lines that are worth a regex.

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::format::{Mark, Rule};
use super::formats::FORMATS;

/// What a cue wakes.
#[derive(Clone, Copy)]
pub enum Listener {
    /// With the index of its format.
    Mark(usize, &'static Mark),
    Rule(&'static Rule),
}

pub struct Cues {
    automaton: AhoCorasick,
    /// For each cue, its index in `listeners`.
    owners: Vec<usize>,
    listeners: Vec<Listener>,
}

impl Cues {
    /// The automaton for a `long` output is slower to build and faster to run.
    pub fn new(with_rules: bool, long: bool) -> Self {
        let formats = FORMATS.iter().enumerate();
        let marks = formats.flat_map(|(index, format)| {
            format.marks.iter().map(move |mark| Listener::Mark(index, mark))
        });
        let rules = FORMATS.iter().flat_map(|format| format.rules).filter(|_| with_rules);
        let listeners: Vec<_> = marks.chain(rules.map(Listener::Rule)).collect();
        let (owners, cues): (Vec<_>, Vec<&str>) = (listeners.iter().enumerate())
            .flat_map(|(index, listener)| {
                let (Listener::Mark(_, Mark { cues, .. }) | Listener::Rule(Rule { cues, .. })) =
                    listener;
                cues.iter().map(move |&cue| (index, cue))
            })
            .unzip();
        let kind = if long { AhoCorasickKind::DFA } else { AhoCorasickKind::NoncontiguousNFA };
        let automaton = AhoCorasick::builder().kind(Some(kind)).prefilter(false).build(cues);
        Self { automaton: automaton.expect("a few short literals"), owners, listeners }
    }

    /// For each cue in `text`, where it ends and the index of its listener.
    pub fn find<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = (usize, usize)> {
        self.automaton
            .find_overlapping_iter(text)
            .map(|cue| (cue.end(), self.owners[cue.pattern().as_usize()]))
    }

    /// Indexes follow the order in which formats are declared.
    pub fn listener(&self, index: usize) -> Listener {
        self.listeners[index]
    }
}
