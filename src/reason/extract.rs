//! Makes a failure of the text that a rule collected.

use std::iter;

use regex::bytes::{Captures, Regex};

use super::Site;
use super::excerpt::{telling_lines, with_short_literals};
use super::format::{Frames, Kind, Rule};
use super::paths::Paths;
use super::regexes::{Regexes, number, roles};
use super::text::{MESSAGE_LIMIT, cut, one_line};
use crate::policy::{Failure, FailureKind};

const SOUNDS_LIKE_ASSERTION: &str = r"(?is)assert|\bexpect\(|\b(?:expected|want(?:ed)?)\b.*\b(?:got|actual|received|but|to \w+)\b|\b(?:got|actual)\b.*\b(?:expected|want)";
const SOUNDS_LIKE_ERROR: &str = r"(?i)syntax|pars(?:e|ing) ?error|(?:import|name|type|reference|attribute)error|undefined (?:reference|method|local|variable|name)|undeclared|not found|cannot find|no such|\berror(?:\[\w+\]| TS\d+)?: (?:[^ae]|a[^s]|e[^x])";
const TEST_FILE: &str =
    r"(?:^|[/._-])(?i:tests?|specs?)(?:[/._-]|$)|(?:Tests?|Spec)\.|\.(?:t|bats)$";

/// A failure's parts, as printed.
#[derive(Debug, Default)]
pub struct Draft {
    pub suite: Option<String>,
    pub test: Option<String>,
    pub test_file: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub message: Option<String>,
    pub label: Option<String>,
    pub excerpt: Option<String>,
    pub more: Vec<String>,
    pub cause: Option<String>,
    /// The innermost first.
    pub frames: Vec<(String, Option<u32>)>,
}

impl Draft {
    /// Takes the roles that are still open from a match, unless it tells of another message.
    pub fn fill(&mut self, regex: &Regex, found: &Captures) {
        if self.message.is_some() && found.name("message").is_some() {
            return;
        }
        for (role, bytes) in roles(regex, found).filter(|(_, bytes)| !bytes.trim_ascii().is_empty())
        {
            let text = || String::from_utf8_lossy(bytes.trim_ascii()).into_owned();
            match role {
                "suite" => drop(self.suite.get_or_insert_with(text)),
                "test" => drop(self.test.get_or_insert_with(text)),
                "test_file" => drop(self.test_file.get_or_insert_with(text)),
                "file" => drop(self.file.get_or_insert_with(text)),
                "line" => self.line = self.line.or_else(|| number(bytes)),
                "message" => drop(self.message.get_or_insert_with(text)),
                "boxed" => drop(self.message.get_or_insert_with(|| unboxed(bytes))),
                "wrapped" => drop(self.message.get_or_insert_with(|| unwrapped(bytes))),
                "label" => drop(self.label.get_or_insert_with(text)),
                "excerpt" => drop(self.excerpt.get_or_insert_with(text)),
                "cause" => drop(self.cause.get_or_insert_with(text)),
                "more" => self.more.push(text()),
                _ => {}
            }
        }
    }

    fn full_message(&self) -> String {
        let mut message = self.message.clone().unwrap_or_default();
        message.extend(self.label.iter().flat_map(|label| [": ", label]));
        for more in &self.more {
            if more.len() < 8 || !message.contains(more) {
                message.extend([" ", more]);
            }
        }
        if let Some(cause) = self.cause.as_ref().filter(|cause| !message.contains(*cause)) {
            message.extend([" Caused by: ", cause]);
        }
        message
    }
}

fn unboxed(rows: &[u8]) -> String {
    let rows = String::from_utf8_lossy(rows);
    let inner = rows.lines().map(|row| row.strip_prefix("  ").unwrap_or(row));
    inner.map(|row| row.strip_suffix("  ").unwrap_or(row)).collect()
}

/// Rows are padded to one width, so a lone word without padding was cut.
fn unwrapped(rows: &[u8]) -> String {
    let rows = String::from_utf8_lossy(rows);
    let is_cut = |row: &str| row.len() > 60 && !row.trim_start().contains(' ');
    rows.lines().flat_map(|row| [row.trim(), if is_cut(row) { "" } else { " " }]).collect()
}

pub struct Extractor<'a> {
    pub regexes: Regexes,
    pub paths: Paths<'a>,
}

impl<'a> Extractor<'a> {
    pub fn new(site: Site<'a>) -> Self {
        Self { regexes: Regexes::default(), paths: Paths::new(site) }
    }

    /// What `rule` finds in `block`, which is its head and body, and in the line `above` it.
    pub fn draft(&self, rule: &Rule, block: &[u8], above: &[u8]) -> Draft {
        let mut draft = Draft::default();
        let head = block.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let details = rule.details.iter().map(|source| (self.regexes.get(source), block));
        let above = (!above.is_empty()).then(|| (self.regexes.for_line(rule.above), above));
        for (regex, text) in
            iter::once((self.regexes.for_line(rule.head), head)).chain(details).chain(above)
        {
            if let Some(found) = regex.captures(text) {
                draft.fill(&regex, &found);
            }
        }
        draft
    }

    pub fn names_own_file(&self, rule: &Rule, head: &[u8]) -> bool {
        let regex = self.regexes.for_line(rule.head);
        let Some(found) = regex.captures(head) else { return false };
        let file = roles(&regex, &found).find(|(role, _)| *role == "file");
        file.is_none_or(|(_, file)| self.paths.own(&String::from_utf8_lossy(file)).is_some())
    }

    pub fn failure(&self, rule: &Rule, block: &[u8], above: &[u8]) -> Failure {
        let mut draft = self.draft(rule, block, above);
        if let Some(excerpt) = draft.excerpt.take().filter(|_| draft.more.is_empty()) {
            draft.more = telling_lines(&self.regexes, &excerpt);
        }
        draft.frames = self.frames(rule.frames, block);
        let kind = self.kind(rule.kind, block, || draft.full_message());
        self.finish(&draft, kind)
    }

    /// The innermost first.
    pub fn frames(&self, frames: Frames, block: &[u8]) -> Vec<(String, Option<u32>)> {
        let (Frames::InnermostFirst(source) | Frames::InnermostLast(source)) = frames else {
            return Vec::new();
        };
        let regex = self.regexes.get(source);
        let place = |found| {
            let mut frame = Draft::default();
            frame.fill(&regex, &found);
            Some((frame.file?, frame.line))
        };
        let mut places: Vec<_> = regex.captures_iter(block).filter_map(place).collect();
        if matches!(frames, Frames::InnermostLast(_)) {
            places.reverse();
        }
        places
    }

    pub fn kind(&self, kind: Kind, block: &[u8], message: impl Fn() -> String) -> FailureKind {
        let says = |source| self.regexes.is_match(source, message().as_bytes());
        let is_assertion = match kind {
            Kind::Assertion => true,
            Kind::Error => false,
            Kind::AssertionIf(source) => self.regexes.is_match(source, block),
            Kind::ErrorIf(source) => !self.regexes.is_match(source, block),
            Kind::AssertionIfMessage(source) => says(source),
            Kind::Guess => says(SOUNDS_LIKE_ASSERTION) && !says(SOUNDS_LIKE_ERROR),
        };
        if is_assertion { FailureKind::Assertion } else { FailureKind::Error }
    }

    pub fn guess_kind(&self, message: &str) -> FailureKind {
        self.kind(Kind::Guess, &[], || message.to_owned())
    }

    /// Picks the place and the test's file, and makes the text plain.
    pub fn finish(&self, draft: &Draft, kind: FailureKind) -> Failure {
        let own = |(file, line): &(String, Option<u32>)| Some((self.paths.own(file)?, *line));
        let named = || Some((self.paths.shown(draft.file.as_ref()?), draft.line));
        let (file, line) = draft.frames.iter().find_map(own).or_else(named).unzip();

        let test = match (&draft.suite, &draft.test) {
            (Some(suite), Some(test)) => Some(format!("{suite} {test}")),
            (suite, test) => test.clone().or_else(|| suite.clone()),
        };
        let outermost_test_file = || {
            let printed = draft.frames.iter().rev().map(|(file, _)| file).chain(&draft.file);
            let mut files = printed.filter_map(|file| self.paths.own(file));
            files.find(|file| self.regexes.is_match(TEST_FILE, file.as_bytes()))
        };
        let asserting_file =
            || self.paths.own(file.as_ref().filter(|_| kind == FailureKind::Assertion)?);
        let named_test_file = draft.test_file.as_ref().and_then(|file| self.paths.own(file));
        let test_file = named_test_file.or_else(outermost_test_file).or_else(asserting_file);
        Failure {
            test: test.map(|test| self.tidy(test.as_bytes())),
            file: file.or_else(|| test_file.clone()),
            line: line.flatten().filter(|&line| line > 0),
            message: self
                .tidy(with_short_literals(&self.regexes, &draft.full_message()).as_bytes()),
            kind,
            test_file,
        }
    }

    /// A bounded plain line, with the project's paths.
    pub fn tidy(&self, text: &[u8]) -> String {
        let short = self.paths.shorten(&String::from_utf8_lossy(text));
        cut(&one_line(&short), MESSAGE_LIMIT)
    }
}
