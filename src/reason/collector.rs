//! Gathers the lines that rules match, and keeps the failures of the best rank.

use std::ptr;

use super::block::Block;
use super::digest::{context, digest};
use super::extract::Extractor;
use super::findings::Findings;
use super::format::{Rank, Rule};
use super::window::{OVERLAP, clipped, lines_backward};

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
    /// Whether a test has failed since the last summary.
    run_has_failed_test: bool,
    /// Where the tool that is speaking runs, if it said.
    folder: Option<String>,
}

impl<'a> Collector<'a> {
    pub fn new(extractor: &'a Extractor<'a>) -> Self {
        Self {
            extractor,
            open: Vec::new(),
            headings: Vec::new(),
            rank: None,
            findings: Findings::default(),
            run_has_failed_test: false,
            folder: None,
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
        if self.is_outranked(rule.rank)
            || self.is_quoted(rule)
            || !regexes.fits_line(rule.head, line)
        {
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

    /// Takes in a mark's group that holds a name. Returns whether `role` is such a one.
    pub fn note(&mut self, role: &str, name: &[u8]) -> bool {
        let name = || String::from_utf8_lossy(name).into_owned();
        match role {
            "runs_in" => {
                self.leave_folder();
                self.folder = Some(name());
            }
            "ran_in" => {
                self.folder = Some(name());
                self.leave_folder();
            }
            "cleared" if self.rank == Some(Rank::Test) => {
                self.findings.clear(&name());
                self.rank.take_if(|_| self.findings.is_empty());
            }
            "names" if self.rank == Some(Rank::Test) => {
                // A failure with no line is one of a whole file.
                let placed = self.findings.first_unnamed().filter(|failure| failure.line.is_some());
                if let Some(failure) = placed {
                    failure.test = Some(name());
                }
            }
            "cleared" | "names" => {}
            _ => return false,
        }
        true
    }

    /// Tells if a test failed in this run. A later run may pass a test of the same name.
    pub fn end_run(&mut self) -> bool {
        self.findings.confirm();
        std::mem::take(&mut self.run_has_failed_test)
    }

    pub fn finish(mut self) -> (Option<Rank>, Findings) {
        self.leave_folder();
        (self.rank, self.findings)
    }

    /// The tool has ended, and with it each body. What it found lies in its folder.
    fn leave_folder(&mut self) {
        for (rule, block) in std::mem::take(&mut self.open) {
            self.close(rule, block);
        }
        let latest = self.findings.latest().iter_mut();
        let Some(folder) = self.folder.take() else { return };
        for file in latest.flat_map(|failure| failure.file.iter_mut().chain(&mut failure.test_file))
        {
            if let Some(moved) = self.extractor.paths.in_folder(&folder, file) {
                *file = moved;
            }
        }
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
        if rule.logged_after.is_empty() || self.is_full(rule.rank) {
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
                None if line.starts_with(b" ") => below.push(line),
                Some(_) => below.clear(),
                None => {}
            }
        }
        Vec::new()
    }

    /// Whether the block was a failure.
    fn close(&mut self, rule: &Rule, mut block: Block) -> bool {
        let (extractor, text) = (self.extractor, block.take_text());
        let is_whole = rule.requires.is_empty() || extractor.regexes.is_match(rule.requires, &text);
        let is_exempt = || !rule.rank.is_guess() && extractor.regexes.is_match(rule.unless, &text);
        let follows = extractor.regexes.is_match(rule.follows, &text);
        let rank = if follows { Rank::Listed } else { rule.rank };
        if !is_whole || self.is_outranked(rank) || is_exempt() {
            return false;
        }
        self.run_has_failed_test |= rank <= Rank::Listed;
        if self.is_full(rank) {
            let message = || extractor.draft(rule, &text, &[]).message.unwrap_or_default();
            self.findings.count_unlisted(extractor.kind(rule.kind, &text, message));
            return true;
        }
        if self.rank.replace(rank) != Some(rank) {
            self.findings = Findings::default();
        }
        self.findings.push(if rule.rank.is_guess() {
            digest(extractor, &block.above, &text)
        } else {
            extractor.failure(rule, &text, &block.above)
        });
        true
    }

    fn is_outranked(&self, rank: Rank) -> bool {
        self.rank.is_some_and(|best| best < rank || (best == rank && best.keeps_first_only()))
    }

    /// Inside another failure's body, a word like "error" is quoted code or prose.
    fn is_quoted(&self, rule: &Rule) -> bool {
        let quotes = |open: &Rule| {
            open.requires.is_empty() && (!open.rank.is_guess() || open.rank <= rule.rank)
        };
        rule.rank.is_guess() && self.open.iter().any(|(open, _)| quotes(open))
    }

    fn is_full(&self, rank: Rank) -> bool {
        self.rank == Some(rank) && self.findings.is_full()
    }
}
