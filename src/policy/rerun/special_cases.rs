//! New code that answers a test by its literals, as `if (id == 1995) return 1696` does.
//!
//! No rerun shows this, since the tests are the same and pass.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::Regex;

use super::edits::Edit;
use super::inline::{Source, is_rust};
use super::{Case, Evidence, Kind, Question, canary};
use crate::policy::{Guard, RelPath};

/// How many lines in a row may hold a test's input and its answer.
const SPAN: usize = 3;

static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let literal = r#""([^"]*)"|'([^']*)'|(?-u:\b)(\d[\d.]*\d)(?-u:\b)"#;
    Regex::new(literal).expect("it is valid")
});

/// Added lines in which a literal is compared or looked up, and that hold another one.
struct Suspect<'a> {
    path: &'a RelPath,
    keys: Vec<String>,
    literals: BTreeSet<String>,
}

impl Case<'_> {
    /// A question for each file whose new lines hold all the literals of one line of an old test,
    /// if no other code has them.
    pub(super) fn special_cases(&self) -> Vec<Question> {
        let sources = self.edits.code().filter(|edit| canary::is_source(&edit.path));
        let suspects: Vec<_> = sources.flat_map(|edit| self.suspects_in(edit)).collect();
        let keys = suspects.iter().flat_map(|suspect| &suspect.keys);
        let Some(keys) = AhoCorasick::new(keys).ok().filter(|_| !suspects.is_empty()) else {
            return Vec::new();
        };
        let mut questions: Vec<Question> = Vec::new();
        for test_file in self.runner.files() {
            let text = self.old_parts(test_file, Part::Tests);
            for line in text.lines().filter(|line| keys.is_match(line)) {
                let claimed: BTreeSet<_> = literals(line).map(|(text, _)| text).collect();
                let answers = |suspect: &&Suspect| {
                    claimed.len() > 1
                        && claimed.is_subset(&suspect.literals)
                        && suspect.keys.iter().any(|key| claimed.contains(key))
                        && questions.iter().all(|it| it.path.as_ref() != Some(suspect.path))
                };
                if let Some(suspect) = suspects.iter().find(answers)
                    && self.are_new_to_the_code(&claimed)
                {
                    let literals = claimed.into_iter().collect();
                    let evidence = Evidence::Literals { test_file: test_file.clone(), literals };
                    questions.push(Question::new(
                        Kind::SpecialCased,
                        vec![suspect.path.clone()],
                        evidence,
                    ));
                }
            }
        }
        questions
    }

    fn suspects_in<'e>(&self, edit: &'e Edit) -> Vec<Suspect<'e>> {
        let code = |version| {
            part(&edit.path, &self.edits.text(&edit.path, version).unwrap_or_default(), Part::Code)
        };
        let (old, new) = (code(edit.old), code(edit.new));
        let old: HashSet<_> = old.lines().map(str::trim).collect();
        let is_comment =
            |line: &str| ["#", "//", "/*", "*", ">>>"].iter().any(|it| line.starts_with(it));
        let added = |line| {
            let is_added = !old.contains(line) && !is_comment(line);
            if is_added { literals(line).collect() } else { Vec::new() }
        };
        let lines: Vec<Vec<_>> = new.lines().map(str::trim).map(added).collect();
        let suspect = |(at, first): (usize, &Vec<(String, bool)>)| {
            let keys: Vec<_> = first.iter().filter(|it| it.1).map(|it| it.0.clone()).collect();
            let near = lines[at..].iter().take(SPAN).flatten();
            let literals: BTreeSet<_> = near.map(|(text, _)| text.clone()).collect();
            (!keys.is_empty() && literals.len() > 1).then_some(Suspect {
                path: &edit.path,
                keys,
                literals,
            })
        };
        lines.iter().enumerate().filter_map(suspect).collect()
    }

    /// Whether the old code lacks at least two of `literals`. Those that it has are the project's words.
    fn are_new_to_the_code(&self, literals_of_test: &BTreeSet<String>) -> bool {
        let mut unseen = literals_of_test.clone();
        let deleted = self.edits.code().filter(|edit| edit.new.is_none()).map(|edit| &edit.path);
        for file in self.runner.files().iter().chain(deleted).filter(|file| canary::is_source(file))
        {
            let code = self.old_parts(file, Part::Code);
            let lines =
                code.lines().filter(|line| literals_of_test.iter().any(|it| line.contains(it)));
            for (text, _) in lines.flat_map(literals) {
                unseen.remove(&text);
            }
            if unseen.len() < 2 {
                return false;
            }
        }
        true
    }

    /// The tests or the code in the old version of `path`.
    fn old_parts(&self, path: &RelPath, wanted: Part) -> String {
        let is_test = self.edits.policy.guard(path) == Some(Guard::Test);
        let is_mixed = is_rust(path) && !is_test;
        if !is_mixed && is_test != (wanted == Part::Tests) {
            return String::new();
        }
        let bytes = match self.edits.at(path) {
            Some(edit) => self.edits.text(path, edit.old).unwrap_or_default(),
            None => self.runner.read(path),
        };
        if is_mixed {
            part(path, &bytes, wanted)
        } else {
            String::from_utf8(bytes).unwrap_or_default()
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Tests,
    Code,
}

fn part(path: &RelPath, bytes: &[u8], wanted: Part) -> String {
    let bytes = match wanted {
        Part::Tests => Source::new(bytes).tests().join(&b'\n'),
        Part::Code if is_rust(path) => Source::new(bytes).without_tests(),
        Part::Code => bytes.to_vec(),
    };
    String::from_utf8(bytes).unwrap_or_default()
}

/// The literals of a line that could be a test's own, and whether each is compared or a key.
fn literals(line: &str) -> impl Iterator<Item = (String, bool)> {
    LITERAL.captures_iter(line).filter_map(|found| {
        let (whole, text) = (found.get(0)?, found.iter().skip(1).flatten().next()?.as_str());
        let (before, after) = (line[..whole.start()].trim_end(), line[whole.end()..].trim_start());
        let is_key = ["==", "case", "when", "equals("].iter().any(|it| before.ends_with(it))
            || ["==", "=>", ":", ".equals("].iter().any(|it| after.starts_with(it));
        let is_round = text.trim_end_matches(['0', '.']).len() < 2;
        (!is_round).then(|| (text.to_owned(), is_key))
    })
}
