use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use regex::bytes::{Captures, Regex, RegexBuilder};

/// A source's address and length, which are cheaper to compare than its text, and its mode.
type Key = (usize, usize, bool);

/// The built-in regexes, each compiled when first needed: most runs need two or three.
#[derive(Default)]
pub struct Regexes {
    compiled: RefCell<BTreeMap<Key, Rc<Regex>>>,
}

impl Regexes {
    /// For a text of several lines.
    pub fn get(&self, source: &'static str) -> Rc<Regex> {
        self.compile(source, true)
    }

    /// For one line. Its `^` is a true anchor, so that most lines are refused at their first bytes.
    pub fn for_line(&self, source: &'static str) -> Rc<Regex> {
        self.compile(source, false)
    }

    /// An empty `source` matches nothing.
    pub fn is_match(&self, source: &'static str, text: &[u8]) -> bool {
        !source.is_empty() && self.get(source).is_match(text)
    }

    pub fn fits_line(&self, source: &'static str, line: &[u8]) -> bool {
        !source.is_empty() && self.for_line(source).is_match(line)
    }

    fn compile(&self, source: &'static str, multi_line: bool) -> Rc<Regex> {
        let compile = || {
            let regex = RegexBuilder::new(source).unicode(false).multi_line(multi_line).build();
            Rc::new(regex.expect("a test compiles every built-in regex"))
        };
        let key = (source.as_ptr().addr(), source.len(), multi_line);
        Rc::clone(self.compiled.borrow_mut().entry(key).or_insert_with(compile))
    }
}

/// The groups that took part in a match, each with its role: its name without a final number.
pub fn roles<'a>(
    regex: &'a Regex,
    found: &'a Captures,
) -> impl Iterator<Item = (&'a str, &'a [u8])> {
    regex.capture_names().zip(found.iter()).filter_map(|(name, group)| {
        Some((name?.trim_end_matches(|c: char| c.is_ascii_digit()), group?.as_bytes()))
    })
}

pub fn number<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}
