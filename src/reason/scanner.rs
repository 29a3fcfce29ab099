//! Offers the output's lines to every format at once, and keeps the best that they find.

use std::ptr;

use super::Reading;
use super::block::Block;
use super::cues::{Cues, Listener};
use super::extract::{Draft, Extractor};
use super::findings::Findings;
use super::format::{Mark, Rank, Rule};
use super::formats::{FORMATS, SIGN_OFF};
use super::regexes::{number, roles};
use super::tally::{Tally, tests_run};
use super::window::{OVERLAP, Window, last_drawn};
use crate::policy::FailureKind;

/// Formats see this much of a line.
const LINE_LIMIT: usize = 4 << 10;
/// What they see before the cue, when that lies further in.
const LEAD: usize = 40;
/// How many lines from the end the last words are looked for.
const LAST_LINES: usize = 30;

pub struct Scanner<'a> {
    extractor: &'a Extractor<'a>,
    failed: bool,
    cues: Option<Cues>,
    /// One for each format.
    tallies: Vec<Tally>,
    open: Vec<(&'static Rule, Block)>,
    best: Option<(Rank, Findings)>,
    last_words: Option<Vec<u8>>,
}

impl<'a> Scanner<'a> {
    pub fn new(failed: bool, extractor: &'a Extractor<'a>) -> Self {
        let tallies = vec![Tally::default(); FORMATS.len()];
        Self {
            extractor,
            failed,
            cues: None,
            tallies,
            open: Vec::new(),
            best: None,
            last_words: None,
        }
    }

    pub fn scan(&mut self, window: &Window) {
        let text = &window.text[window.fresh..];
        if text.is_empty() {
            return;
        }
        let cues = self.cues.take().unwrap_or_else(|| Cues::new(self.failed, !window.is_last));
        let mut hits = cues.find(text).peekable();
        let mut woken = Vec::new();
        let mut start = 0;
        while start < text.len() {
            if self.open.is_empty() {
                let Some(&(cue, _)) = hits.peek() else { break };
                start += memchr::memrchr(b'\n', &text[start..cue]).map_or(0, |at| at + 1);
            }
            let end = memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |at| start + at);
            let whole = last_drawn(&text[start..end]);
            self.feed_open_blocks(&whole[..whole.len().min(LINE_LIMIT)]);

            woken.clear();
            while let Some((cue, index)) = hits.next_if(|&(cue, _)| cue <= end) {
                if !woken.iter().any(|&(known, _)| known == index) {
                    woken.push((index, end - cue));
                }
            }
            woken.sort_unstable();
            // A line is the head of one failure at most: formats that know more come first.
            let mut is_claimed = false;
            for &(index, after_cue) in &woken {
                let line = around_cue(whole, after_cue);
                match cues.listener(index) {
                    Listener::Mark(format, mark) => self.count(format, mark, line),
                    Listener::Rule(_) if is_claimed => {}
                    Listener::Rule(rule) => {
                        is_claimed = self.begin(rule, line, &window.text[..window.fresh + start]);
                    }
                }
            }
            start = end + 1;
        }
        drop(hits);
        self.cues = Some(cues);
        if self.failed && self.best.is_none() {
            self.note_last_words(text);
        }
    }

    pub fn finish(mut self) -> Reading {
        for (rule, block) in std::mem::take(&mut self.open) {
            self.close(rule, block);
        }
        let (rank, mut findings) = self.best.unwrap_or((Rank::Worded, Findings::default()));
        if let Some(words) = self.last_words.filter(|_| findings.is_empty()) {
            let message = Some(String::from_utf8_lossy(&words).into_owned());
            findings.push(
                self.extractor.finish(&Draft { message, ..Draft::default() }, FailureKind::Error),
            );
        }
        let mut reading = findings.into_reading();
        if rank.is_guess() {
            reading.failures.truncate(1);
            reading.failure_count = reading.failures.len();
        }
        let sum =
            |field: fn(&Tally) -> u64| self.tallies.iter().map(field).fold(0, u64::saturating_add);
        reading.tests_run = tests_run(&self.tallies);
        reading.tests_skipped = sum(|tally| tally.skipped);
        reading.cut_short = self.tallies.iter().any(Tally::is_cut_short);
        // A failure that the runner counted and no rule found may be of any kind.
        let all_found = sum(|tally| tally.failed) <= reading.failure_count as u64;
        reading.only_assertions &=
            all_found && sum(|tally| tally.errors) == 0 && !reading.cut_short;
        reading
    }

    fn count(&mut self, format: usize, mark: &Mark, line: &[u8]) {
        let regex = self.extractor.regexes.get(mark.line);
        if !regex.is_match(line) {
            return;
        }
        let tally = &mut self.tallies[format];
        tally.step(mark.step);
        if let Some(found) = (regex.captures_len() > 1).then(|| regex.captures(line)).flatten() {
            roles(&regex, &found)
                .for_each(|(role, text)| tally.add(role, number(text).unwrap_or(1)));
        }
    }

    /// Whether `line` is a head of `rule`. `earlier` is the text before it.
    fn begin(&mut self, rule: &'static Rule, line: &[u8], earlier: &[u8]) -> bool {
        let regexes = &self.extractor.regexes;
        if self.is_outranked(rule)
            || !regexes.is_match(rule.head, line)
            || regexes.is_match(rule.unless, line)
        {
            return false;
        }
        if let Some(index) = self.open.iter().position(|(open, _)| ptr::eq(*open, rule)) {
            let (_, previous) = self.open.remove(index);
            self.close(rule, previous);
        }
        let nearby = &earlier[earlier.len().saturating_sub(OVERLAP)..];
        let wants_above = !rule.above.is_empty() && !self.is_full(rule);
        let above = wants_above
            .then(|| lines_backward(nearby).find(|line| regexes.is_match(rule.above, line)));
        let block = Block::new(line, above.flatten().unwrap_or_default());
        if rule.lines == 0 {
            return self.close(rule, block);
        }
        self.open.push((rule, block));
        rule.requires.is_empty()
    }

    fn feed_open_blocks(&mut self, line: &[u8]) {
        let mut index = 0;
        while let Some((rule, block)) = self.open.get_mut(index) {
            if block.body_lines < rule.lines && !self.extractor.regexes.is_match(rule.until, line) {
                block.push(line);
                index += 1;
            } else {
                let (rule, block) = self.open.remove(index);
                self.close(rule, block);
            }
        }
    }

    /// Whether the block was a failure.
    fn close(&mut self, rule: &Rule, mut block: Block) -> bool {
        let (extractor, text) = (self.extractor, block.take_text());
        let is_whole = rule.requires.is_empty() || extractor.regexes.is_match(rule.requires, &text);
        if !is_whole || self.is_outranked(rule) {
            return false;
        }
        if self.is_full(rule) {
            let message = || extractor.draft(rule, &text, &[]).message.unwrap_or_default();
            self.findings(rule.rank).count_unlisted(extractor.kind(rule.kind, &text, message));
            return true;
        }
        let failure = extractor.failure(rule, &text, &block.above);
        failure.map(|failure| self.findings(rule.rank).push(failure)).is_some()
    }

    fn is_outranked(&self, rule: &Rule) -> bool {
        let outranks = |best: Rank| best < rule.rank || (best == rule.rank && best.is_guess());
        self.best.as_ref().is_some_and(|(best, _)| outranks(*best))
    }

    fn is_full(&self, rule: &Rule) -> bool {
        self.best.as_ref().is_some_and(|(rank, found)| *rank == rule.rank && found.is_full())
    }

    fn findings(&mut self, rank: Rank) -> &mut Findings {
        self.best.take_if(|(best, _)| *best != rank);
        &mut self.best.get_or_insert_with(|| (rank, Findings::default())).1
    }

    /// Keeps the last line that is more than a wrapper's sign-off, or else the very last.
    fn note_last_words(&mut self, text: &[u8]) {
        let lines =
            || lines_backward(text).filter(|line| !line.trim_ascii().is_empty()).take(LAST_LINES);
        let telling = lines().find(|line| !self.extractor.regexes.is_match(SIGN_OFF, line));
        if let Some(line) = telling.or_else(|| lines().next()) {
            self.last_words = Some(line[..line.len().min(LINE_LIMIT)].to_vec());
        }
    }
}

fn lines_backward(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.rsplit(|&byte| byte == b'\n').map(last_drawn)
}

/// The start of `line`, unless its cue, which `after_cue` bytes follow, lies too far in.
fn around_cue(line: &[u8], after_cue: usize) -> &[u8] {
    let cue = line.len().saturating_sub(after_cue);
    let start = if cue > LINE_LIMIT / 2 { cue - LEAD } else { 0 };
    &line[start..line.len().min(start + LINE_LIMIT)]
}
