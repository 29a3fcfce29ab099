//! The check's own regexes: `failure_regex`, `fail_if` and `could_not_run_if`.

use std::io;
use std::ops::Range;

use regex::bytes::Regex;

use super::Reading;
use super::extract::{Draft, Extractor};
use super::findings::Findings;
use super::long_line::LongLine;
use super::text::MESSAGE_LIMIT;
use super::window::{OVERLAP, Window};
use crate::policy::{Check, Failure, FailureKind, LazyRegex};

/// How much of a long line is shown before the match.
const LEAD: usize = 100;

/// One regex's progress through the windows.
struct Search<'a> {
    regex: &'a Regex,
    /// Where in the whole output the last match ended.
    resume: u64,
    long_line: Option<LongLine>,
}

impl<'a> Search<'a> {
    fn new(regex: Option<&'a LazyRegex>) -> io::Result<Option<Self>> {
        let compiled = regex.map(LazyRegex::get).transpose();
        let compiled = compiled.map_err(|error| io::Error::other(error.clone()))?;
        Ok(compiled.map(|regex| Self { regex, resume: 0, long_line: None }))
    }

    fn next_in(&mut self, window: &Window) -> Option<Range<usize>> {
        // A window may start in mid-line, where `^` must not match.
        let start = self.resume.saturating_sub(window.offset).max((window.offset > 0).into());
        let start = usize::try_from(start).ok().filter(|&start| start < window.text.len())?;
        let found = self.regex.find_at(window.text, start)?;
        // The next window tells whether a match at the very end was a true `$`.
        if !window.is_last && found.end() == window.text.len() && found.len() < OVERLAP {
            return None;
        }
        self.resume = window.offset + found.end().max(found.start() + 1) as u64;
        Some(found.range())
    }

    /// The end of a match that starts in an earlier window, on a line that no window holds whole.
    fn across_windows(&mut self, window: &Window) -> Option<Range<usize>> {
        let fresh = &window.text[window.fresh..];
        let first_break = memchr::memchr2(b'\n', b'\r', fresh);
        let piece = &fresh[..first_break.unwrap_or(fresh.len())];
        let ends_line = first_break.is_some() || window.is_last;
        if let Some(end) = self.long_line.as_mut().and_then(|line| line.feed(piece, ends_line)) {
            return Some(window.fresh + end..window.fresh + end);
        }
        let last_line = memchr::memrchr2(b'\n', b'\r', window.text).map_or(0, |at| at + 1);
        if !window.is_last && (window.fresh..window.text.len()).contains(&last_line) {
            let mut line = self.long_line.take().or_else(|| LongLine::new(self.regex))?;
            line.begin();
            let end = line.feed(&window.text[last_line..], false);
            self.long_line = Some(line);
            return end.map(|end| last_line + end..last_line + end);
        }
        None
    }
}

/// The line around a match, or the part of a long one that holds it.
fn line_around(text: &[u8], found: Range<usize>) -> &[u8] {
    let start = memchr::memrchr2(b'\n', b'\r', &text[..found.start]).map_or(0, |at| at + 1);
    let start = if found.start - start > 2 * LEAD { found.start - LEAD } else { start };
    let last = found.end.saturating_sub(1).max(found.start);
    let end = memchr::memchr2(b'\n', b'\r', &text[last..]).map_or(text.len(), |at| last + at);
    &text[start..end.min(start + 4 * MESSAGE_LIMIT)]
}

pub struct Custom<'a> {
    extractor: &'a Extractor<'a>,
    /// `fail_if` and `could_not_run_if`, each with the first line that it matched.
    conditions: [(Option<Search<'a>>, Option<String>); 2],
    failure_regex: Option<Search<'a>>,
    picked: Findings,
}

impl<'a> Custom<'a> {
    pub fn new(check: &'a Check, failed: bool, extractor: &'a Extractor<'a>) -> io::Result<Self> {
        let may_fail = failed || check.fail_if.is_some();
        Ok(Self {
            extractor,
            conditions: [
                (Search::new(check.fail_if.as_ref())?, None),
                (Search::new(check.could_not_run_if.as_ref().filter(|_| may_fail))?, None),
            ],
            failure_regex: Search::new(check.failure_regex.as_ref().filter(|_| may_fail))?,
            picked: Findings::default(),
        })
    }

    pub fn scan(&mut self, window: &Window) {
        for (search, line) in self.conditions.iter_mut().filter(|(_, line)| line.is_none()) {
            let found = search.as_mut().and_then(|search| {
                search.next_in(window).or_else(|| search.across_windows(window))
            });
            *line = found.map(|found| self.extractor.tidy(line_around(window.text, found)));
        }
        let Some(search) = &mut self.failure_regex else { return };
        while let Some(found) = search.next_in(window) {
            if found.is_empty() {
                continue;
            }
            let kind =
                self.extractor.guess_kind(&String::from_utf8_lossy(&window.text[found.clone()]));
            if self.picked.is_full() {
                self.picked.count_unlisted(kind);
            } else {
                self.picked
                    .push(self.extractor.finish(&draft(search.regex, window.text, found), kind));
            }
        }
    }

    /// `failure_regex` picks the words. What a known runner said still decides the kinds.
    pub fn amend(self, mut reading: Reading) -> Reading {
        [reading.fail_if, reading.could_not_run_if] = self.conditions.map(|(_, line)| line);
        if self.picked.is_empty() {
            return reading;
        }
        let mut picked = self.picked.into_reading();
        if reading.failures.iter().any(|known| known.test.is_some()) || reading.cut_short {
            for (index, failure) in picked.failures.iter_mut().enumerate() {
                inherit(failure, index, &reading);
            }
        } else {
            reading.only_assertions |= picked.only_assertions;
        }
        Reading { failures: picked.failures, failure_count: picked.failure_count, ..reading }
    }
}

fn draft(regex: &Regex, text: &[u8], found: Range<usize>) -> Draft {
    let mut draft = Draft::default();
    let Some(groups) = regex.captures_at(text, found.start) else { return draft };
    draft.fill(regex, &groups);
    if draft.message.is_none() {
        let unnamed = regex
            .capture_names()
            .zip(groups.iter())
            .skip(1)
            .filter(|(name, _)| !matches!(name, Some("test" | "file" | "line")));
        let first = unnamed.filter_map(|(_, group)| group).find(|group| !group.is_empty());
        let is_named = draft.test.is_some() || draft.file.is_some();
        let words = first.map(|group| group.range()).or((!is_named).then_some(found));
        draft.message = words.map(|words| String::from_utf8_lossy(&text[words]).into_owned());
    }
    draft
}

/// Gives a picked failure the kind and the test file of the runner's own account of it.
fn inherit(picked: &mut Failure, index: usize, known: &Reading) {
    let words = format!("{} {}", picked.test.as_deref().unwrap_or_default(), picked.message);
    let is_named =
        |failure: &&Failure| failure.test.as_ref().is_some_and(|test| words.contains(test));
    let same = known.failures.iter().find(is_named).or(known.failures.get(index));
    let unmatched = if known.only_assertions { FailureKind::Assertion } else { FailureKind::Error };
    picked.kind = same.map_or(unmatched, |same| same.kind);
    picked.test_file = same.and_then(|same| same.test_file.clone()).or(picked.test_file.take());
}
