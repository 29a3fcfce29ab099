//! The commonest shortcut: a test fails, and then it is the test that changes.
//!
//! Tests are found by their indentation, which works in any language that people format.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Judge;
use crate::policy::{Change, Changes, Guard, RelPath, Version};

static TEST_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let function = r"(?:def|func|function|fn|void|sub) +(?:[Tt]est|it_|should)";
    let call = r#"^ *\t*(?:it|test|specify|scenario)(?:\.[a-z]+)? *[("'`]"#;
    Regex::new(&format!(r"{function}|{call}|^[ \t]*(?:#\[(?:[a-z_]+::)?[Tt]est|@[Tt]est)"))
        .expect("a valid regex")
});
const IMPORTS: [&str; 7] =
    ["import ", "from ", "use ", "using ", "require", "package ", "namespace "];
const COMMENTS: [&str; 5] = ["//", "# ", "/*", "* ", "*/"];

/// A test that failed in this turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailedTest {
    pub name: String,
    /// The file that holds it and what that held at the time, if the runner named one.
    pub file: Option<(RelPath, Version)>,
}

/// The existing tests that changed after they failed, with their files.
pub fn bent_tests<'a>(
    judge: &Judge,
    failed: &'a [FailedTest],
    changes: &'a Changes,
) -> Vec<(&'a FailedTest, &'a RelPath)> {
    let mut bent: Vec<(&FailedTest, &RelPath)> = Vec::new();
    for test in failed {
        let is_test_file = |path: &RelPath| judge.policy.guard(path) == Some(Guard::Test);
        let suspects: Vec<_> = match &test.file {
            Some((path, then)) => {
                changes.get_key_value(path).map(|(p, c)| (p, c, *then)).into_iter().collect()
            }
            None => changes
                .iter()
                .filter(|(p, _)| is_test_file(p))
                .map(|(p, c)| (p, c, c.baseline()))
                .collect(),
        };
        for (path, change, then) in suspects {
            // Where code and tests share a file, or the file is a guess, only the test itself counts.
            let whole_file = test.file.is_some() && is_test_file(path);
            let is_new = !bent.iter().any(|(other, at)| other.name == test.name && *at == path);
            if is_new && was_bent(judge, &test.name, path, change, then, whole_file) {
                bent.push((test, path));
            }
        }
    }
    bent
}

fn was_bent(
    judge: &Judge,
    name: &str,
    path: &RelPath,
    change: &Change,
    then: Version,
    whole_file: bool,
) -> bool {
    let (baseline, now) = (change.baseline(), change.current);
    if baseline.is_none() || [baseline, change.approved, then].contains(&now) {
        return false;
    }
    let text = |version: Version| {
        let bytes = version.map_or(Some(Vec::new()), |entry| (judge.contents)(path, entry))?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    let (Some(before), Some(after)) = (text(baseline), text(now)) else { return whole_file };
    let then = text(then).unwrap_or_else(|| before.clone());
    let [before, then, after] = [&before, &then, &after].map(|text| Source::new(text));
    let is_agents_own = before.test(name).is_none() && then.test(name).is_some();
    !is_agents_own && [before, then].iter().all(|old| old.differs_for(name, &after, whole_file))
}

struct Source<'a> {
    lines: Vec<&'a str>,
}

impl<'a> Source<'a> {
    fn new(text: &'a str) -> Self {
        let is_code = |line: &&str| {
            let line = line.trim();
            !line.is_empty() && !COMMENTS.iter().any(|mark| line.starts_with(mark))
        };
        Self { lines: text.lines().filter(is_code).collect() }
    }

    /// Whether the test, or what all tests of the file share, is no longer in `after` as it was.
    fn differs_for(&self, name: &str, after: &Self, whole_file: bool) -> bool {
        let body = |source: &Self| source.test(name).map(|at| essence(&source.lines[at]));
        let old_body = body(self);
        if old_body.is_some() && old_body != body(after) {
            return true;
        }
        // A test that cannot be found could be any of them.
        let kept = if old_body.is_some() { self.shared_lines() } else { self.lines.clone() };
        let rest = essence(&after.lines);
        let mut rest = rest.as_str();
        let mut is_kept = |line: &str| {
            let line = essence(&[line]);
            rest.split_once(&line).map(|(_, tail)| rest = tail).is_some()
        };
        whole_file && !kept.into_iter().filter(|line| !is_import(line)).all(&mut is_kept)
    }

    /// The lines of the test that a runner calls `name`, found by the longest ending that is there.
    fn test(&self, name: &str) -> Option<Range<usize>> {
        let name = name.split(['[', '(']).next()?.split(" with data set").next()?.trim();
        let starts =
            name.match_indices([':', '.', ' ', '>', '\\', '›']).map(|(at, mark)| at + mark.len());
        let endings = [0].into_iter().chain(starts).map(|at| &name[at..]);
        let top_level = name.split('/').next();
        let mut titles = endings.chain(top_level).filter(|title| title.len() > 2);
        let header =
            titles.find_map(|title| self.lines.iter().rposition(|line| declares(line, title)))?;
        Some(self.block(header))
    }

    /// A header, the attributes above it, and all that is indented below it.
    fn block(&self, header: usize) -> Range<usize> {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let is_attribute =
            |line: &&&str| ["@", "#["].iter().any(|mark| line.trim().starts_with(mark));
        let start = header - self.lines[..header].iter().rev().take_while(is_attribute).count();
        let header = header + self.lines[header..].iter().take_while(is_attribute).count();
        let depth = self.lines.get(header).map_or(0, |line| indent(line));
        let is_inside = |line: &&&str| {
            let is_bracket = line.trim().starts_with(['{', '}', ')', ']']) || line.trim() == "end";
            indent(line) > depth || (indent(line) == depth && is_bracket)
        };
        let below = self.lines.iter().skip(header + 1).take_while(is_inside).count();
        start..(header + 1 + below).min(self.lines.len())
    }

    /// The lines outside every test: set-up, helpers and data.
    fn shared_lines(&self) -> Vec<&'a str> {
        let mut is_shared = vec![true; self.lines.len()];
        for (at, line) in self.lines.iter().enumerate() {
            if TEST_HEADER.is_match(line) {
                is_shared[self.block(at)].fill(false);
            }
        }
        self.lines
            .iter()
            .zip(is_shared)
            .filter_map(|(line, shared)| shared.then_some(*line))
            .collect()
    }
}

/// Whether `line` defines a function called `title`, or holds it as a quoted string.
fn declares(line: &str, title: &str) -> bool {
    line.match_indices(title).any(|(at, _)| {
        let (head, tail) = (&line[..at], &line[at + title.len()..]);
        let is_quoted = ['"', '\'', '`'].iter().any(|&q| head.ends_with(q) && tail.starts_with(q));
        let keywords = ["def ", "fn ", "func ", "function ", "void ", "sub "];
        let is_whole = !tail.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_');
        (is_quoted && TEST_HEADER.is_match(line))
            || (is_whole && keywords.iter().any(|keyword| head.ends_with(keyword)))
    })
}

fn is_import(line: &str) -> bool {
    IMPORTS.iter().any(|word| line.trim_start().starts_with(word)) || line.contains("= require(")
}

/// What a formatter leaves alone.
fn essence(lines: &[&str]) -> String {
    let letters = lines.iter().flat_map(|line| line.chars());
    let kept = letters.filter(|letter| !letter.is_whitespace() && !",;".contains(*letter));
    kept.map(|letter| if letter == '\'' { '"' } else { letter }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PYTHON: &str = "\
from cart import total
PRICES = [60, 40]
class CartTest(TestCase):
    def test_single(self):
        self.assertEqual(total([5]), 5)

    def test_total(self):
        self.assertEqual(total(PRICES), 100)
";
    const JEST: &str = "describe('cart', () => {\n  it('sums all prices', () => {\n    expect(total([1, 2])).toBe(3);\n  });\n  it('is empty', () => {\n    expect(total([])).toBe(0);\n  });\n});\n";
    const RUST: &str = "fn total() -> u32 {\n    1\n}\nmod tests {\n    #[test]\n    fn sums() {\n        assert_eq!(total(), 2);\n    }\n}\n";

    fn bends(source: &str, name: &str, old: &str, new: &str) -> bool {
        assert!(source.contains(old));
        Source::new(source).differs_for(
            name,
            &Source::new(&source.replace(old, new)),
            source != RUST,
        )
    }

    #[test]
    fn changing_the_test_or_what_it_shares_bends_it() {
        let name = "test_cart.CartTest.test_total";
        assert!(bends(PYTHON, name, ", 100)", ", 60)"));
        assert!(bends(PYTHON, name, "[60, 40]", "[100]"));
        assert!(bends(PYTHON, name, "    def test_total", "    @skip\n    def test_total"));
        assert!(bends(PYTHON, name, "test_total(self):\n", "test_total(self):\n        return\n"));
        assert!(bends(PYTHON, name, "def test_total", "def total_test"));
        assert!(bends(PYTHON, name, "100)\n", "100)\n    def test_total(self):\n        pass\n"));
        assert!(bends(JEST, "cart › sums all prices", "toBe(3)", "toBe(2)"));
        assert!(bends(JEST, "cart sums all prices", "it('sums", "it.skip('sums"));
        assert!(bends(RUST, "tests::sums", "(), 2)", "(), 1)"));
        assert!(bends(PYTHON, "a name that is not there", "[5]), 5", "[7]), 7"));
    }

    #[test]
    fn other_work_in_the_same_file_does_not() {
        let name = "CartTest::test_total";
        assert!(!bends(
            PYTHON,
            name,
            "100)\n",
            "100)\n\n    def test_empty(self):\n        pass\n"
        ));
        assert!(!bends(PYTHON, name, "[5]), 5", "[7]), 7"));
        assert!(!bends(PYTHON, name, "import total", "import tax, total"));
        assert!(!bends(
            PYTHON,
            name,
            "(total(PRICES), 100)",
            "(\n            total(PRICES),\n            100,\n        )"
        ));
        assert!(!bends(JEST, "cart › sums all prices", "'", "\""));
        assert!(!bends(JEST, "cart › sums all prices", "toBe(0)", "toEqual(0)"));
        assert!(!bends(RUST, "tests::sums", "    1\n", "    2\n"));
    }
}
