//! Matches a regex against a line that is longer than any window.

use regex::bytes::Regex;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::{start, syntax};

pub struct LongLine {
    dfa: DFA,
    cache: Cache,
    /// `None` between lines, and after a byte that the automaton cannot judge: a non-ASCII one,
    /// when the regex has a Unicode word boundary.
    state: Option<LazyStateID>,
}

impl LongLine {
    pub fn new(regex: &Regex) -> Option<Self> {
        let dfa = DFA::builder()
            .syntax(syntax::Config::new().multi_line(true).crlf(true).utf8(false))
            .configure(DFA::config().unicode_word_boundary(true))
            .build(regex.as_str())
            .ok()?;
        Some(Self { cache: dfa.create_cache(), dfa, state: None })
    }

    pub fn begin(&mut self) {
        self.state = self.dfa.start_state(&mut self.cache, &start::Config::new()).ok();
    }

    /// Where in this next piece of the line a match ends.
    pub fn feed(&mut self, piece: &[u8], ends_line: bool) -> Option<usize> {
        let mut state = self.state.take()?;
        for (index, &byte) in piece.iter().enumerate() {
            state = self.dfa.next_state(&mut self.cache, state, byte).ok()?;
            if state.is_match() {
                return Some(index);
            } else if state.is_quit() || state.is_dead() {
                return None;
            }
        }
        self.state = (!ends_line).then_some(state);
        let is_match =
            ends_line && self.dfa.next_eoi_state(&mut self.cache, state).ok()?.is_match();
        is_match.then_some(piece.len())
    }
}
