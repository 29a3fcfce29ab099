//! Finds one test in a source file by its indentation, which works in any formatted language.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static TEST_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let function = r"(?:def|func|function|fn|void|sub) +(?:[Tt]est|it_|should)";
    let call = r#"^ *\t*(?:it|test|specify|scenario)(?:\.[a-z]+)? *[("'`]"#;
    Regex::new(&format!(r"{function}|{call}|^[ \t]*(?:#\[(?:[a-z_]+::)?[Tt]est|@[Tt]est)"))
        .expect("a valid regex")
});
const IMPORTS: [&str; 7] =
    ["import ", "from ", "use ", "using ", "require", "package ", "namespace "];
const COMMENTS: [&str; 5] = ["//", "# ", "/*", "* ", "*/"];

pub struct Source<'a> {
    lines: Vec<&'a str>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_code = |line: &&str| {
            let line = line.trim();
            !line.is_empty() && !COMMENTS.iter().any(|mark| line.starts_with(mark))
        };
        Self { lines: text.lines().filter(is_code).collect() }
    }

    /// Whether the test, or what all tests of the file share, is no longer in `after` as it was.
    pub fn differs_for(&self, name: &str, after: &Self, whole_file: bool) -> bool {
        let body = |source: &Self| source.test(name).map(|at| essence(&source.lines[at]));
        let old_body = body(self);
        if old_body.is_some() && old_body != body(after) {
            return true;
        }
        if let Some(test) = self.test(name).filter(|_| whole_file) {
            let (imported, still_imported) = (self.imported_words(), after.imported_words());
            let is_shadowed = |word| imported.contains(word) && !still_imported.contains(word);
            if words(&self.lines[test]).any(is_shadowed) {
                return true;
            }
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
    pub fn test(&self, name: &str) -> Option<Range<usize>> {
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

    fn imported_words(&self) -> HashSet<&str> {
        let imports = (0..self.lines.len()).filter(|&at| is_import(self.lines[at]));
        imports.flat_map(|at| words(&self.lines[self.block(at)])).collect()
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

fn words<'a>(lines: &'a [&'a str]) -> impl Iterator<Item = &'a str> {
    let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '_';
    lines.iter().flat_map(move |line| line.split(is_separator)).filter(|word| !word.is_empty())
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
        assert!(bends(PYTHON, name, "from cart import total", "total = sum"));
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
