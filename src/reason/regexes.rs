use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use regex::bytes::{Captures, Regex, RegexBuilder};

/// The built-in regexes, each compiled when first needed: most runs need two or three.
#[derive(Default)]
pub struct Regexes {
    /// By the address and length of the source, which is cheaper to compare than its text.
    compiled: RefCell<BTreeMap<(usize, usize), Rc<Regex>>>,
}

impl Regexes {
    pub fn get(&self, source: &'static str) -> Rc<Regex> {
        let compile = || {
            let regex = RegexBuilder::new(source).unicode(false).multi_line(true).build();
            Rc::new(regex.expect("a test compiles every built-in regex"))
        };
        let key = (source.as_ptr().addr(), source.len());
        Rc::clone(self.compiled.borrow_mut().entry(key).or_insert_with(compile))
    }

    /// An empty `source` matches nothing.
    pub fn is_match(&self, source: &'static str, text: &[u8]) -> bool {
        !source.is_empty() && self.get(source).is_match(text)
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
