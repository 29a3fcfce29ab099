//! Rust's `#[cfg(test)]` items, which are tests in a file of code.
//!
//! Only the items of a module count. One inside an `impl` or a function stays with the code.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::policy::RelPath;

const BOM: &[u8] = "\u{feff}".as_bytes();

static TEST_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    let only_for_tests = r"cfg\((?:test|all\((?:[^()]*,)?test(?:,.*)?\))\)";
    Regex::new(&format!(r"(?-u)#\[(?:{only_for_tests}|(?:\w+::)*test)\]")).expect("it is valid")
});

static MODULE_HEAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\bmod\s+(\w+)\s*$").expect("it is valid"));

/// Whether a test item of `old` is changed or gone in `new`.
pub fn changes_inline_tests(path: &RelPath, old: &[u8], new: &[u8]) -> bool {
    if !is_rust(path) {
        return false;
    }
    let kept = Source::new(new).tests();
    Source::new(old).tests().iter().any(|item| !kept.contains(item))
}

/// `None` unless `path` is a Rust file.
pub fn without_inline_tests(path: &RelPath, text: &[u8]) -> Option<Vec<u8>> {
    is_rust(path).then(|| Source::new(text).without_tests())
}

pub(super) fn is_rust(path: &RelPath) -> bool {
    path.name().rsplit_once('.').is_some_and(|(_, ending)| ending == "rs")
}

/// One version of a file.
pub(super) struct Source<'a> {
    text: &'a [u8],
    items: Vec<Item>,
    /// Each inline module, and where its closing brace stands.
    module_ends: Vec<(Module, usize)>,
}

type Module = Vec<Vec<u8>>;

struct Item {
    module: Module,
    /// The text up to its body, which tells it from the others.
    head: Vec<u8>,
    range: Range<usize>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let mut source = Self { text, items: Vec::new(), module_ends: Vec::new() };
        if memchr::memmem::find(text, b"test").is_some() {
            source.read(&code_only(text));
        }
        source
    }

    /// The text of each test item, with LF line ends.
    pub fn tests(&self) -> Vec<Vec<u8>> {
        let text = |item: &Item| self.text[item.range.clone()].iter().copied();
        self.items.iter().map(|item| text(item).filter(|&byte| byte != b'\r').collect()).collect()
    }

    pub fn without_tests(&self) -> Vec<u8> {
        self.with_tests_of(&Source::new(b""))
    }

    /// All but the test items and white space.
    pub fn code(&self) -> Vec<u8> {
        let mut code = self.without_tests();
        code.retain(|byte| !byte.is_ascii_whitespace());
        code
    }

    /// This code with the test items of `other`, each in the place of its namesake.
    pub fn with_tests_of(&self, other: &Source) -> Vec<u8> {
        let mut unplaced: Vec<&Item> = other.items.iter().collect();
        let mut edits: Vec<(Range<usize>, Vec<u8>)> = Vec::new();
        for own in &self.items {
            let namesake =
                unplaced.iter().position(|item| item.module == own.module && item.head == own.head);
            let text = namesake.map(|at| other.text[unplaced.remove(at).range.clone()].to_vec());
            edits.push((own.range.clone(), text.unwrap_or_default()));
        }
        for item in unplaced {
            let end = self.module_ends.iter().find(|(module, _)| *module == item.module);
            let at = end.map_or(self.text.len(), |&(_, at)| at);
            edits.push((at..at, [b"\n", &other.text[item.range.clone()], b"\n"].concat()));
        }
        edits.sort_by_key(|(range, _)| range.start);
        let mut spliced = Vec::new();
        let mut done = 0;
        for (range, text) in edits {
            spliced.extend(&self.text[done..range.start]);
            spliced.extend(text);
            done = range.end;
        }
        spliced.extend(&self.text[done..]);
        spliced
    }

    /// `code` is the text with its comments and strings blanked.
    fn read(&mut self, code: &[u8]) {
        let mut module = Module::new();
        let mut at = 0;
        while let Some(blanks) = code[at..].iter().position(|byte| !byte.is_ascii_whitespace()) {
            let start = at + blanks;
            if code[start] == b'}' {
                self.module_ends.push((module.clone(), start));
                module.pop();
                at = start + 1;
                continue;
            }
            if code[start..].starts_with(b"#![") {
                at = after_group(code, start + 2);
                continue;
            }
            let body = next_of(code, start, b"{;");
            let mut head = code[start..body].to_vec();
            head.retain(|byte| !byte.is_ascii_whitespace());
            let has_braces = code.get(body) == Some(&b'{');
            let is_test = TEST_ATTRIBUTE.is_match(&head);
            if let Some(found) = MODULE_HEAD.captures(&code[start..body])
                && has_braces
                && !is_test
            {
                module.push(found[1].to_vec());
                at = body + 1;
                continue;
            }
            at = if has_braces { after_group(code, body) } else { code.len().min(body + 1) };
            // As after `use a::{b, c}`.
            at += usize::from(has_braces && code.get(at) == Some(&b';'));
            if is_test {
                let range = with_doc_comments(self.text, code, start)..at;
                self.items.push(Item { module: module.clone(), head, range });
            }
        }
    }
}

/// Where the item at `start` begins, with its doc comments. Without it, they would not compile.
fn with_doc_comments(text: &[u8], code: &[u8], mut start: usize) -> usize {
    let line_start = |at: usize| memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1);
    while let Some(end_above) = line_start(start).checked_sub(1) {
        let above = line_start(end_above);
        if !text[above..].trim_ascii_start().starts_with(b"///")
            || !code[above..start].trim_ascii().is_empty()
        {
            break;
        }
        start = above;
    }
    start
}

/// The first of `wanted` from `at` on that lies in no bracket, or the end.
fn next_of(code: &[u8], mut at: usize, wanted: &[u8]) -> usize {
    while let Some(byte) = code.get(at).filter(|byte| !wanted.contains(byte)) {
        at = if b"([".contains(byte) { after_group(code, at) } else { at + 1 };
    }
    at
}

/// The position after the bracket that closes the one at `open`.
fn after_group(code: &[u8], open: usize) -> usize {
    let mut depth = 0_usize;
    let closes = |byte: &u8| {
        depth += usize::from(b"([{".contains(byte));
        depth -= usize::from(b")]}".contains(byte));
        depth == 0
    };
    code[open..].iter().position(closes).map_or(code.len(), |length| open + length + 1)
}

/// The text with blanks in the place of its comments, strings and characters.
fn code_only(text: &[u8]) -> Vec<u8> {
    let mut code = text.to_vec();
    let mut at = 0;
    while at < text.len() {
        let length = not_code(&text[at..]).min(text.len() - at);
        code[at..at + length].fill(b' ');
        at += length.max(1);
    }
    code
}

/// The length of the comment or literal that `rest` starts with, or 0.
fn not_code(rest: &[u8]) -> usize {
    let through = |from: usize, end: &[u8]| {
        let found = rest.get(from..).and_then(|tail| memchr::memmem::find(tail, end));
        found.map_or(rest.len(), |length| from + length + end.len())
    };
    match rest {
        _ if rest.starts_with(BOM) => BOM.len(),
        [b'/', b'/', ..] => through(2, b"\n"),
        [b'/', b'*', ..] => {
            let (mut at, mut depth) = (2, 1);
            while depth > 0 && at < rest.len() {
                let pair = rest.get(at..at + 2).unwrap_or_default();
                depth += i32::from(pair == b"/*") - i32::from(pair == b"*/");
                at += if pair == b"/*" || pair == b"*/" { 2 } else { 1 };
            }
            at
        }
        [b'r', after @ ..] => {
            let hashes = after.iter().take_while(|&&byte| byte == b'#').count();
            match after.get(hashes) {
                Some(b'"') => through(hashes + 2, &[b"\"", &after[..hashes]].concat()),
                _ => 0,
            }
        }
        [b'"', ..] => {
            let mut at = 1;
            while let Some(&byte) = rest.get(at).filter(|&&byte| byte != b'"') {
                at += if byte == b'\\' { 2 } else { 1 };
            }
            at + 1
        }
        [b'\'', b'\\', ..] => through(3, b"'"),
        [b'\'', _, b'\'', ..] => 3,
        [b'\'', first, ..] if !first.is_ascii() => through(2, b"'"),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spliced(code: &str, tests: &str) -> String {
        let bytes = Source::new(code.as_bytes()).with_tests_of(&Source::new(tests.as_bytes()));
        String::from_utf8(bytes).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn test_items_replace_their_namesakes() {
        let old = "fn f() { 1 } #[cfg(test)] use a::{b, c}; #[cfg(test)] mod tests { old }";
        let new = "#[cfg(test)]\nmod tests { new }\n/// Help.\n#[test] fn t() {} fn f() { 2 }";
        assert_eq!(
            spliced(new, old),
            "#[cfg(test)] mod tests { old } fn f() { 2 } #[cfg(test)] use a::{b, c};"
        );
    }

    #[test]
    fn a_test_item_goes_into_its_own_module() {
        let old = "pub mod a { #[cfg(all(test, unix))] mod tests { old } }";
        assert_eq!(
            spliced("#![allow(x)] pub mod a { fn test() {} } fn g() {}", old),
            "#![allow(x)] pub mod a { fn test() {} #[cfg(all(test, unix))] mod tests { old } } fn g() {}"
        );
    }

    #[test]
    fn braces_in_comments_and_literals_close_nothing() {
        let body = r##"{ "}\"" r#"}" "# '}' '\'' 'é' /* /* } */ } */ fn f<'a>(x: &'a u8) {} // }"##;
        let text = format!("#[cfg(test)] mod tests {body}\n}} const S: &str = \"#[test] fn\";");
        assert_eq!(spliced(&text, ""), "const S: &str = \"#[test] fn\";");
    }

    #[test]
    fn only_a_change_to_an_existing_test_item_counts() {
        let old = "#[cfg(not(test))] fn f() { 1 }\n#[cfg(test)]\nmod tests {\n a\n}\n";
        let changes = |new: &str| {
            changes_inline_tests(&RelPath::new("src/lib.rs"), old.as_bytes(), new.as_bytes())
        };
        assert!(changes(&old.replace(" a\n", " b\n")));
        assert!(changes("fn f() { 1 }"));
        assert!(!changes(&old.replace('1', "2")));
        assert!(!changes(&format!("\u{feff}{}", old.replace('\n', "\r\n"))));
        assert!(!changes(&format!("{old}#[cfg(test)] mod more {{}}")));
    }

    #[test]
    fn a_file_that_is_cut_anywhere_is_read() {
        let text = "mod a { #[cfg(test)] mod t { r#\"x\"# '\\n' \"\\\\\" /* */ } } } ) #![";
        for end in 0..=text.len() {
            let source = Source::new(&text.as_bytes()[..end]);
            assert_eq!(source.with_tests_of(&source), &text.as_bytes()[..end]);
        }
    }
}
