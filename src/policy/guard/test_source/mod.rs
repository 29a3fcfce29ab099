//! Reads a file of tests, in any common language, well enough to tell whether one of them changed.
//!
//! `tokens` cuts up the text, `outline` nests it, `line` reads one statement, and `setting` finds
//! what bears on a test from outside it.

mod line;
mod outline;
mod setting;
mod tokens;

use std::cell::OnceCell;
use std::collections::HashSet;

use line::{Facts, Line, essence};
use setting::Setting;
use tokens::{Syntax, Token};

pub struct Source<'a> {
    syntax: Syntax,
    lines: Vec<Line<'a>>,
    /// For each line, whether it opens a test, or a block with tests in it.
    holds_tests: Vec<bool>,
    /// One for each line. They are asked for again for each test that failed.
    facts: Vec<Facts<'a>>,
    essence: OnceCell<Vec<Token<'a>>>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        let syntax = Syntax::of(text);
        let lines = outline::outline(&tokens::tokens(text, syntax), syntax);
        let mut holds_tests = vec![false; lines.len()];
        for (at, line) in lines.iter().enumerate().rev() {
            holds_tests[at] |= line.is_test() || line.is_group();
            if let Some(above) = line.parent {
                holds_tests[above] |= holds_tests[at];
            }
        }
        let facts = lines.iter().map(Line::facts).collect();
        Self { syntax, lines, holds_tests, facts, essence: OnceCell::new() }
    }

    /// Whether the test, or what it rests on in this file, is no longer in `after` as it was.
    ///
    /// Unless `whole_file`, only the test and the block around it count.
    pub fn differs_for(&self, name: &str, after: &Self, whole_file: bool) -> bool {
        let (tests, successors) = match self.test(name) {
            Some(tests) => {
                let mut successors = Vec::new();
                for &test in &tests {
                    let (old, new) = (self.namesakes(self, test), after.namesakes(self, test));
                    if !old.iter().map(|&at| self.body(at)).eq(new.iter().map(|&at| after.body(at)))
                    {
                        return true;
                    }
                    successors.extend(new);
                }
                (tests, successors)
            }
            // A test that cannot be found could be any of them.
            None if whole_file => {
                let known: HashSet<_> = self.tests().map(|at| &self.facts[at].titles).collect();
                let is_known = |&at: &usize| known.contains(&after.facts[at].titles);
                (self.tests().collect(), after.tests().filter(is_known).collect())
            }
            None => return false,
        };
        let setting = Setting::of(self, &tests, whole_file);
        setting.is_undermined_in(&Setting::of(after, &successors, whole_file))
            || (whole_file
                && !is_kept(
                    &self.shared(&setting),
                    after.essence.get_or_init(|| essence(&after.lines)),
                ))
    }

    /// The lines that open the test that a runner calls `name`, by the longest ending that is there.
    pub fn test(&self, name: &str) -> Option<Vec<usize>> {
        let bare = name.split(['[', '(']).next()?.split(" with data set").next()?.trim();
        let endings = [name, bare].into_iter().flat_map(|name| {
            let marks = name.match_indices([':', '.', ' ', '>', '\\', '›']);
            [name].into_iter().chain(marks.map(|(at, mark)| &name[at + mark.len()..]))
        });
        let bearers = |title: &str| {
            let bears_it = |&at: &usize| {
                let line = &self.lines[at];
                self.facts[at].titles.iter().any(|own| own == title)
                    && (line.is_test() || line.is_function())
                    && !line.is_group()
            };
            let found: Vec<_> = (0..self.lines.len()).filter(bears_it).collect();
            (!found.is_empty()).then_some(found)
        };
        let mut found =
            endings.chain(bare.split('/').next()).filter(|it| it.len() > 2).find_map(bearers)?;
        // Of several, those whose class or group the runner names too.
        let fit = |&at: &usize| -> usize {
            let titles = self.outward(at).flat_map(|at| &self.facts[at].titles);
            titles.filter(|title| name.contains(*title)).map(String::len).sum()
        };
        let best = found.iter().map(fit).max()?;
        found.retain(|at| fit(at) == best);
        Some(found)
    }

    /// The title of each test, and the words and strings in it.
    pub fn each_test(&self) -> impl Iterator<Item = (String, impl Iterator<Item = &'a str>)> {
        self.tests().map(|at| {
            let tokens = self.block(at).iter().flat_map(Line::all_tokens);
            let title = self.facts[at].titles.first().cloned().unwrap_or_default();
            (title, tokens.map(|token| token.text))
        })
    }

    fn tests(&self) -> impl Iterator<Item = usize> {
        (0..self.lines.len()).filter(|&at| self.holds_tests[at] && self.lines[at].is_test())
    }

    /// A line, then each header around it.
    fn outward(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| self.lines[at].parent)
    }

    fn block(&self, at: usize) -> &[Line<'a>] {
        &self.lines[at..self.lines[at].end]
    }

    /// The lines with the title of `test` in `other`, under the same headers.
    fn namesakes(&self, other: &Self, test: usize) -> Vec<usize> {
        let headers =
            |source: &Self, at| essence(source.outward(at).skip(1).map(|at| &source.lines[at]));
        let title = other.facts[test].titles.first();
        let is_namesake = |&at: &usize| {
            self.holds_tests[at] == other.holds_tests[test]
                && self.facts[at].titles.first() == title
                && headers(self, at) == headers(other, test)
        };
        (0..self.lines.len()).filter(is_namesake).collect()
    }

    /// A test's essence, and how its lines nest where no token says so.
    fn body(&self, at: usize) -> (Vec<Token<'a>>, Vec<usize>) {
        let nesting = self.block(at).iter().filter(|_| self.syntax == Syntax::Python);
        (essence(self.block(at)), nesting.map(|line| line.depth).collect())
    }

    /// The essence of all but imports and the tests that have no bearing.
    fn shared(&self, setting: &Setting) -> Vec<Token<'a>> {
        let mut is_shared = vec![false; self.lines.len()];
        for (at, line) in self.lines.iter().enumerate() {
            is_shared[at] = line.parent.is_none_or(|above| is_shared[above])
                && !self.facts[at].is_import
                && (setting.bears[at] || !self.holds_tests[at]);
        }
        essence(self.lines.iter().zip(is_shared).filter_map(|(line, is)| is.then_some(line)))
    }
}

/// Whether each row of `old` is still in `new`, in order, and goes on to say nothing more.
fn is_kept(old: &[Token], mut new: &[Token]) -> bool {
    let mut rows = old.chunk_by(|a, b| a.row == b.row).peekable();
    while let Some(row) = rows.next() {
        let old_next = rows.peek().map(|row| &row[0]);
        let ends_there = |end: usize| {
            new.get(end).is_none_or(|next| {
                next.row != new[end - 1].row || next.is_any(", ] }") || Some(next) == old_next
            })
        };
        let is_match = |&end: &usize| new[end - row.len()..end] == *row && ends_there(end);
        let Some(end) = (row.len()..=new.len()).find(is_match) else { return false };
        new = &new[end..];
    }
    true
}

#[cfg(test)]
mod tests;
