//! The tests that a file declares. Runners name only the tests that fail, so findings take the
//! other names from here.

use std::sync::LazyLock;

use regex::Regex;

/// A function that is a test by its name, or a call that gives a test its title.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    let by_name =
        r"(?:def|func|fun|function|void)\s+(?:\([^)]*\)\s*)?((?:[tT]est|Example|Fuzz)\w*)";
    let by_title = r#"^\s*(?:await\s+)?(?:\w+\.)?(?:it|test|specify)(?:\.\w+)*[( ]\s*(?:"([^"]+)"|'([^']+)'|`([^`]+)`)"#;
    Regex::new(&format!("{by_name}|{by_title}")).expect("it is valid")
});

/// An attribute that makes the next function a test.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:#?\[|@|/?\*+\s*@)(?:\w+::)*(?:\w*[tT]est|Fact|Theory)(?:$|[\s(\]])")
        .expect("it is valid")
});

static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:fn|fun|function|void|Task)\s+(?:`([^`]+)`|(\w+))").expect("it is valid")
});

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Declared {
    pub name: String,
    /// The trimmed lines that are indented below the declaration, with it.
    body: Vec<String>,
}

pub(super) fn tests_in(text: &[u8]) -> Vec<Declared> {
    let mut tests: Vec<Declared> = Vec::new();
    let mut open_at = None;
    let mut is_marked = false;
    for line in String::from_utf8_lossy(text).lines().filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        is_marked |= MARK.is_match(line);
        let marked = is_marked.then(|| FUNCTION.captures(line)).flatten();
        let found = marked.or_else(|| DECLARATION.captures(line));
        if let Some(name) = found.and_then(|found| found.iter().skip(1).flatten().next()) {
            tests.push(Declared { name: name.as_str().to_owned(), body: Vec::new() });
            open_at = Some(indent);
            is_marked = false;
        } else if !line.trim_start().starts_with(['{', ')']) {
            open_at.take_if(|open_at| indent <= *open_at);
        }
        if let (Some(test), Some(_)) = (tests.last_mut(), open_at) {
            test.body.push(line.trim().to_owned());
        }
    }
    // A template is no test's name.
    tests.retain(|test| !["${", "#{", "%s"].iter().any(|gap| test.name.contains(gap)));
    tests
}

impl Declared {
    /// Whether a runner that prints `reported` means this test, or one of its cases.
    pub fn is_called(&self, reported: &str) -> bool {
        let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
        reported.match_indices(&self.name).any(|(at, name)| {
            !reported[..at].ends_with(is_letter)
                && !reported[at + name.len()..].starts_with(is_letter)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_ecosystem_declares_tests_in_its_own_way() {
        for (text, name) in [
            ("def helper():\n    pass\nasync def test_a(x):\n    pass", "test_a"),
            ("@pytest.mark.slow\ndef test_a():\n    function = 1", "test_a"),
            ("func (s *Suite) TestA(t *testing.T) {\n}", "TestA"),
            ("describe('x', () => {\n  it.only(\"reads days\", () => {", "reads days"),
            ("  it 'adds up' do\n  end", "adds up"),
            ("    public function testA(): void\n    {", "testA"),
            ("#[tokio::test]\n#[ignore]\nasync fn adds() {}\nfn helper() {}", "adds"),
            ("@ParameterizedTest\nvoid adds(int x) {", "adds"),
            ("[Fact]\npublic async Task Adds()", "Adds"),
        ] {
            let names: Vec<_> = tests_in(text.as_bytes()).into_iter().map(|it| it.name).collect();
            assert_eq!(names, [name], "{text}");
        }
    }

    #[test]
    fn a_test_is_the_same_while_its_own_lines_are() {
        let old = tests_in(b"def test_a():\n    one\ndef test_b():\n    two\n");
        let new = tests_in(b"def test_a():\r\n\r\n    one\r\nX = 1\r\ndef test_b():\r\n    2\r\n");
        assert_eq!(old[0], new[0]);
        assert_ne!(old[1], new[1]);
        assert!(old[0].is_called("t.py::test_a[1]") && !old[0].is_called("test_ab"));
    }
}
