//! Gathers the lines that rules match, and keeps the failures of the best rank.

use std::ptr;

use super::block::Block;
use super::digest::{context, digest};
use super::extract::Extractor;
use super::findings::Findings;
use super::format::{Rank, Rule};
use super::window::{OVERLAP, clipped, lines_backward};
use crate::policy::FailureKind;

/// The most heads that share one body.
const MOST_STACKED: usize = 64;

/// The text before a line, as far as the window holds it.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub text: &'a [u8],
    /// Where `text` starts in the whole output.
    pub offset: u64,
}

impl<'a> Earlier<'a> {
    /// The end of the text, from the position `from` of the whole output at the earliest.
    fn since(self, from: u64) -> &'a [u8] {
        let from = usize::try_from(from.saturating_sub(self.offset)).unwrap_or(usize::MAX);
        &self.text[from.clamp(self.text.len().saturating_sub(OVERLAP), self.text.len())..]
    }
}

/// The last line that a rule's `above` matched.
struct Heading {
    rule: &'static Rule,
    line: Vec<u8>,
    searched_to: u64,
}

pub struct Collector<'a> {
    extractor: &'a Extractor<'a>,
    open: Vec<(&'static Rule, Block)>,
    headings: Vec<Heading>,
    rank: Option<Rank>,
    findings: Findings,
}

impl<'a> Collector<'a> {
    pub fn new(extractor: &'a Extractor<'a>) -> Self {
        Self {
            extractor,
            open: Vec::new(),
            headings: Vec::new(),
            rank: None,
            findings: Findings::default(),
        }
    }

    pub fn is_in_body(&self) -> bool {
        !self.open.is_empty()
    }

    /// Adds `line` to each body that it does not end.
    pub fn feed(&mut self, line: &[u8]) {
        let mut index = 0;
        while let Some((rule, block)) = self.open.get_mut(index) {
            if block.body_lines < rule.lines && !self.extractor.regexes.fits_line(rule.until, line)
            {
                block.push(line);
                index += 1;
            } else {
                let (rule, block) = self.open.remove(index);
                self.close(rule, block);
            }
        }
    }

    /// Whether `rule` takes `line` for sure as a head.
    pub fn offer(&mut self, rule: &'static Rule, line: &[u8], earlier: Earlier) -> bool {
        let regexes = &self.extractor.regexes;
        if self.is_outranked(rule) || self.is_quoted(rule) || !regexes.fits_line(rule.head, line) {
            return false;
        }
        if rule.rank == Rank::Placed && !self.extractor.names_own_file(rule, line) {
            return false;
        }
        let above = self.heading(rule, earlier);
        let is_under = rule.under.is_empty() || regexes.fits_line(rule.under, above);
        let is_exempt = |text: &[u8]| !text.is_empty() && regexes.is_match(rule.unless, text);
        if !is_under || is_exempt(line) || is_exempt(above) {
            return false;
        }
        let mut block = Block::new(line, above);
        if rule.rank.is_guess() {
            block.above = context(earlier.since(0));
        }
        self.logged(rule, line, earlier).into_iter().for_each(|logged| block.push(logged));

        let ends_previous = !rule.stacks || self.open.len() >= MOST_STACKED;
        let previous = self.open.iter().position(|(open, _)| ends_previous && ptr::eq(*open, rule));
        if let Some((_, previous)) = previous.map(|index| self.open.remove(index)) {
            self.close(rule, previous);
        }
        if rule.lines == 0 {
            return self.close(rule, block);
        }
        self.open.push((rule, block));
        rule.requires.is_empty()
    }

    /// Go names a failed assertion's file alone, and its package only afterwards.
    pub fn place_in_package(&mut self, package: &str) {
        let latest = self.findings.latest().iter_mut();
        for failure in latest.filter(|failure| failure.kind == FailureKind::Assertion) {
            let name = failure.file.as_deref().and_then(|file| file.rsplit('/').next());
            if let Some(file) = name.and_then(|name| self.extractor.paths.in_package(package, name))
            {
                failure.test_file = Some(file.clone());
                failure.file = Some(file);
            }
        }
    }

    pub fn finish(mut self) -> (Option<Rank>, Findings) {
        for (rule, block) in std::mem::take(&mut self.open) {
            self.close(rule, block);
        }
        (self.rank, self.findings)
    }

    fn heading(&mut self, rule: &'static Rule, earlier: Earlier) -> &[u8] {
        if rule.above.is_empty() {
            return &[];
        }
        let known = self.headings.iter().position(|heading| ptr::eq(heading.rule, rule));
        let index = known.unwrap_or_else(|| {
            self.headings.push(Heading { rule, line: Vec::new(), searched_to: 0 });
            self.headings.len() - 1
        });
        let heading = &mut self.headings[index];
        let regex = self.extractor.regexes.for_line(rule.above);
        let mut lines = lines_backward(earlier.since(heading.searched_to)).map(clipped);
        if let Some(line) = lines.find(|line| regex.is_match(line)) {
            line.clone_into(&mut heading.line);
        }
        heading.searched_to = earlier.offset + earlier.text.len() as u64;
        &heading.line
    }

    /// What the test that `head` names logged before it.
    fn logged<'t>(&self, rule: &Rule, head: &[u8], earlier: Earlier<'t>) -> Vec<&'t [u8]> {
        if rule.logged_after.is_empty() || self.is_full(rule) {
            return Vec::new();
        }
        let [named, announced] =
            [rule.head, rule.logged_after].map(|source| self.extractor.regexes.for_line(source));
        let test =
            named.captures(head).and_then(|found| found.name("test")).map(|test| test.as_bytes());
        let mut below = Vec::new();
        for line in lines_backward(earlier.since(0)).map(clipped) {
            match announced.captures(line).and_then(|found| found.name("test")) {
                Some(name) if Some(name.as_bytes()) == test => {
                    return below.into_iter().rev().collect();
                }
                _ if line.starts_with(b" ") => below.push(line),
                _ => below.clear(),
            }
        }
        Vec::new()
    }

    /// Whether the block was a failure.
    fn close(&mut self, rule: &Rule, mut block: Block) -> bool {
        let (extractor, text) = (self.extractor, block.take_text());
        let is_whole = rule.requires.is_empty() || extractor.regexes.is_match(rule.requires, &text);
        let is_exempt = || !rule.rank.is_guess() && extractor.regexes.is_match(rule.unless, &text);
        if !is_whole || self.is_outranked(rule) || is_exempt() {
            return false;
        }
        if self.is_full(rule) {
            let message = || extractor.draft(rule, &text, &[]).message.unwrap_or_default();
            self.findings.count_unlisted(extractor.kind(rule.kind, &text, message));
            return true;
        }
        if self.rank.replace(rule.rank) != Some(rule.rank) {
            self.findings = Findings::default();
        }
        self.findings.push(if rule.rank.is_guess() {
            digest(extractor, &block.above, &text)
        } else {
            extractor.failure(rule, &text, &block.above)
        });
        true
    }

    fn is_outranked(&self, rule: &Rule) -> bool {
        self.rank
            .is_some_and(|best| best < rule.rank || (best == rule.rank && best.keeps_first_only()))
    }

    /// Inside another failure's body, a word like "error" is quoted code or prose.
    fn is_quoted(&self, rule: &Rule) -> bool {
        let quotes = |open: &Rule| {
            open.requires.is_empty() && (!open.rank.is_guess() || open.rank <= rule.rank)
        };
        rule.rank.is_guess() && self.open.iter().any(|(open, _)| quotes(open))
    }

    fn is_full(&self, rule: &Rule) -> bool {
        self.rank == Some(rule.rank) && self.findings.is_full()
    }
}
