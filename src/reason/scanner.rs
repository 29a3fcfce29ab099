//! Offers the output's lines to every format at once.

use super::Reading;
use super::collector::{Collector, Earlier};
use super::cues::{Cues, Listener};
use super::digest::{context, digest};
use super::extract::Extractor;
use super::format::{Mark, Rank, Step};
use super::formats::FORMATS;
use super::regexes::{number, roles};
use super::tally::Tallies;
use super::window::{LINE_LIMIT, Window, clipped, last_drawn, lines_backward};

/// What formats see before a cue that lies far into a long line.
const LEAD: usize = 60;

pub struct Scanner<'a> {
    extractor: &'a Extractor<'a>,
    failed: bool,
    cues: Option<Cues>,
    tallies: Tallies,
    collector: Collector<'a>,
    last_words: Vec<u8>,
    ends_in_progress: bool,
    ends_on_a_test: bool,
    /// A summary told of a failure, and no failed test came before it.
    failed_outside_tests: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(failed: bool, extractor: &'a Extractor<'a>) -> Self {
        Self {
            extractor,
            failed,
            cues: None,
            tallies: Tallies::new(FORMATS.len()),
            collector: Collector::new(extractor),
            last_words: Vec::new(),
            ends_in_progress: false,
            ends_on_a_test: false,
            failed_outside_tests: false,
        }
    }

    pub fn scan(&mut self, window: &Window) {
        let text = &window.text[window.fresh..];
        if text.is_empty() {
            return;
        }
        let cues = self.cues.take().unwrap_or_else(|| Cues::new(self.failed, !window.is_last));
        self.scan_lines(&cues, window);
        self.cues = Some(cues);
        self.ends_in_progress = window.is_last && ends_in_progress(text);
        self.ends_on_a_test = ends_on_a_test(text);
        if self.failed {
            self.last_words.extend(context(text));
            self.last_words = context(&self.last_words);
        }
    }

    pub fn finish(self) -> Reading {
        let (failed, errors) = (self.tallies.failed(), self.tallies.errors());
        let (rank, mut findings) = self.collector.finish();
        if findings.is_empty() && !self.last_words.is_empty() {
            findings.push(digest(self.extractor, &self.last_words, &[]));
        }
        // A failure that the runner counted and no rule found may be of any kind.
        let all_found = failed <= findings.seen;
        let mut reading = findings.into_reading();
        if rank.is_some_and(|rank| rank <= Rank::Listed) {
            reading.failure_count = reading.failure_count.max(failed.try_into().unwrap_or(0));
        }
        reading.tests_run = self.tallies.tests_run();
        reading.tests_skipped = self.tallies.skipped();
        reading.ends_red = self.tallies.ends_red;
        reading.tests_failed = self.tallies.counted_failures();
        reading.has_summary = self.tallies.has_summary();
        reading.stopped_early = self.failed_outside_tests || self.tallies.has_stopped();
        reading.is_up_to_date = self.tallies.has_kept_a_result();
        reading.cut_short = self.ends_in_progress
            || (self.ends_on_a_test && !reading.has_summary)
            || self.tallies.is_cut_short();
        reading.only_assertions &= all_found && errors == 0 && !reading.cut_short;
        reading
    }

    /// Visits the lines that hold a cue or lie in a failure's body.
    fn scan_lines(&mut self, cues: &Cues, window: &Window) {
        let text = &window.text[window.fresh..];
        let mut hits = cues.find(text).peekable();
        let mut woken = Vec::new();
        // For each listener, where the line starts that last woke it.
        let mut last_woken = vec![usize::MAX; cues.listener_count()];
        let mut start = 0;
        while start < text.len() {
            if !self.collector.is_in_body() {
                let Some(&(cue, _)) = hits.peek() else { break };
                start += memchr::memrchr(b'\n', &text[start..cue]).map_or(0, |at| at + 1);
            }
            let end = memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |at| start + at);
            let whole = last_drawn(&text[start..end]);
            self.collector.feed(clipped(whole));

            woken.clear();
            while let Some((cue, listeners)) = hits.next_if(|&(cue, _)| cue <= end) {
                for &index in listeners {
                    if std::mem::replace(&mut last_woken[index], start) != start {
                        woken.push((index, end - cue));
                    }
                }
            }
            woken.sort_unstable();
            let earlier =
                Earlier { text: &window.text[..window.fresh + start], offset: window.offset };
            // A line heads one failure and fits one mark of a format at most: the first that is declared.
            let (mut is_claimed, mut counted_by) = (false, None);
            for &(index, after_cue) in &woken {
                let line = around_cue(whole, after_cue);
                match cues.listener(index) {
                    Listener::Mark(format, _) if counted_by == Some(format) => {}
                    Listener::Mark(format, mark) => {
                        counted_by = self.count(format, mark, line).then_some(format);
                    }
                    Listener::Rule(format, _) if is_claimed || self.tallies.is_quoted(format) => {}
                    Listener::Rule(_, rule) => {
                        is_claimed = self.collector.offer(rule, line, earlier);
                    }
                }
            }
            start = end + 1;
        }
    }

    fn count(&mut self, format: usize, mark: &Mark, line: &[u8]) -> bool {
        let regex = self.extractor.regexes.for_line(mark.line);
        if !regex.is_match(line) {
            return false;
        }
        self.tallies.step(format, mark.step);
        let named_no_test = mark.step.is_summary() && !self.collector.end_run();
        if let Some(found) = (regex.captures_len() > 1).then(|| regex.captures(line)).flatten() {
            for (role, text) in roles(&regex, &found) {
                if !self.collector.note(role, text) {
                    self.tallies.add(format, mark.step, role, number(text).unwrap_or(1));
                }
            }
        }
        self.failed_outside_tests |=
            named_no_test && mark.step == Step::Ends && self.tallies.ends_red;
        true
    }
}

/// A quiet runner draws a sign for each test, and ends that line only when it has run them all.
fn ends_in_progress(text: &[u8]) -> bool {
    let line = &text[memchr::memrchr(b'\n', text).map_or(0, |at| at + 1)..];
    line.contains(&b'.') && line.iter().all(|sign| b".sSxXEF".contains(sign))
}

/// Mocha prints no banner. What shows that it was at work is a tick below the name of a suite.
fn ends_on_a_test(text: &[u8]) -> bool {
    let line = lines_backward(text.trim_ascii_end()).next().unwrap_or_default();
    line.starts_with(b"    ") && line.trim_ascii_start().starts_with("✔ ".as_bytes())
}

/// The start of `line`, unless its cue, which `after_cue` bytes follow, lies too far in.
fn around_cue(line: &[u8], after_cue: usize) -> &[u8] {
    let cue = line.len().saturating_sub(after_cue);
    clipped(&line[if cue > LINE_LIMIT / 2 { cue - LEAD } else { 0 }..])
}
