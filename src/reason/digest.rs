//! For a tool that no format knows: the most telling lines around its complaint, on one line.

use std::cmp::Reverse;

use super::extract::{Draft, Extractor};
use super::formats::{
    ANNOUNCES, ANY_FRAMES, CAUSED_BY, COMPLAINT, LONE_NAME, NO_PROSE, ROUTINE, ROW_NUMBER,
    TEST_HEADING,
};
use super::window::{clipped, lines_backward};
use crate::policy::Failure;

/// How many lines before a complaint, or before the end, are considered.
const CONTEXT_LINES: usize = 30;
/// The bytes to fill, which leaves room for the place.
const BUDGET: usize = 260;
/// How many lines that follow an announcement, or that end the output, may be quoted.
const RUN_LINES: usize = 5;

/// The last lines of `text` that are not blank.
pub fn context(text: &[u8]) -> Vec<u8> {
    let lines = lines_backward(text).filter(|line| !line.trim_ascii().is_empty());
    let mut lines: Vec<_> = lines.take(CONTEXT_LINES).map(clipped).collect();
    lines.reverse();
    lines.iter().flat_map(|&line| [line, b"\n"]).flatten().copied().collect()
}

/// `rest` starts at the line that complains. It is empty if none does: the last words then count.
pub fn digest(extractor: &Extractor, before: &[u8], rest: &[u8]) -> Failure {
    let [before, rest] = [before, rest].map(String::from_utf8_lossy);
    let has_text = |line: &&str| !line.trim().is_empty();
    let anchor = before.lines().filter(has_text).count();
    let lines = before.lines().chain(rest.lines()).filter(has_text);
    let region = Region { extractor, lines: lines.collect(), anchor };

    let mut room = BUDGET;
    let mut chosen = Vec::new();
    for index in region.by_priority() {
        let line = extractor.tidy(region.lines[index].as_bytes());
        let is_new = chosen.iter().all(|(at, known): &(_, String)| {
            *at != index && (!known.contains(&line) || line.len() < 8)
        });
        if is_new && (line.len() < room || chosen.is_empty()) {
            room = room.saturating_sub(line.len() + 1);
            chosen.push((index, line));
        }
    }
    chosen.sort();
    let mut draft = region.place(&chosen.iter().map(|(index, _)| *index).collect::<Vec<_>>());
    let message = chosen.into_iter().map(|(_, line)| line).collect::<Vec<_>>().join(" ");
    let kind = extractor.guess_kind(&message);
    draft.message = Some(message);
    region.name_test(&mut draft);
    extractor.finish(&draft, kind)
}

struct Region<'a> {
    extractor: &'a Extractor<'a>,
    lines: Vec<&'a str>,
    /// The index of the complaint, or the number of lines.
    anchor: usize,
}

impl Region<'_> {
    /// The lines worth quoting, the best first.
    fn by_priority(&self) -> Vec<usize> {
        let is_prose = |&index: &usize| {
            let line = self.lines[index];
            let says_more =
                line.contains(" error: ") || (line.ends_with(':') && self.is(COMPLAINT, index));
            let is_routine = self.is(ROUTINE, index) && !says_more;
            !self.is(NO_PROSE, index) && !is_routine && !self.recurs(index)
        };
        let earlier: Vec<_> = (0..self.anchor).rev().filter(is_prose).collect();
        if self.anchor == self.lines.len() {
            let last_resort = (0..self.anchor).rev().min_by_key(|&index| self.is(NO_PROSE, index));
            let stands_alone = earlier
                .first()
                .is_some_and(|&last| last + 1 == self.anchor && self.is_placed_sentence(last));
            let last_words = earlier.iter().copied().take(if stands_alone { 1 } else { RUN_LINES });
            return last_words.chain(last_resort.filter(|_| earlier.is_empty())).collect();
        }
        let later: Vec<_> = (self.anchor + 1..self.lines.len()).filter(is_prose).collect();
        let indent = |index: usize| self.lines[index].len() - self.lines[index].trim_start().len();
        let announces = self.is(ANNOUNCES, self.anchor);
        let continues = |index: &&usize| {
            announces || (self.anchor + 1..=**index).all(|next| indent(next) > indent(self.anchor))
        };
        // A line that ends in a colon is nothing without the next.
        let is_open = later.get(RUN_LINES - 1).is_some_and(|&last| self.lines[last].ends_with(':'));
        let run = later.iter().take(RUN_LINES + usize::from(is_open));
        let mut sequel: Vec<_> = run.filter(continues).copied().collect();
        sequel.sort_by_key(|&index| Reverse(self.is(COMPLAINT, index)));

        let near = later.iter().take(RUN_LINES).chain(earlier.iter().take(RUN_LINES));
        let complaints =
            near.filter(|&&index| self.is(COMPLAINT, index) && !sequel.contains(&index));
        // A lone name just above tends to be that of the test or the file.
        let title =
            earlier.first().filter(|&&index| index + 1 == self.anchor && self.is(LONE_NAME, index));
        let causes = later.iter().filter(|&&index| self.is(CAUSED_BY, index - 1));
        // An indented complaint ends a sentence that starts above.
        let lead_in = earlier.iter().take(RUN_LINES).take_while(|&&index| {
            (index + 1..=self.anchor).all(|next| indent(next) > 0) && !announces
        });
        let rest = causes.chain(&sequel).chain(complaints).chain(title).chain(lead_in);
        [self.anchor].iter().chain(rest).copied().collect()
    }

    /// The first place in the project from the `quoted` lines on, else one just before them.
    /// A file without a line counts only if it is quoted, or heads a numbered row.
    fn place(&self, quoted: &[usize]) -> Draft {
        let first = quoted.first().copied().unwrap_or(self.anchor);
        let order = || (first..self.lines.len()).chain((0..first).rev().take(RUN_LINES));
        let frames = order()
            .flat_map(|index| self.extractor.frames(ANY_FRAMES, self.lines[index].as_bytes()));
        let mut draft = Draft { frames: frames.collect(), ..Draft::default() };
        let numbered = self.extractor.regexes.get(ROW_NUMBER);
        let row = |index: usize| numbered.captures(self.lines.get(index + 1)?.as_bytes());
        let mut naming = order().filter(|index| quoted.contains(index) || row(*index).is_some());
        if let Some((index, file)) = naming.find_map(|index| Some((index, self.file_in(index)?))) {
            draft.file = Some(file);
            row(index).inspect(|row| draft.fill(&numbered, row));
        }
        draft
    }

    fn name_test(&self, draft: &mut Draft) {
        let heading = self.extractor.regexes.for_line(TEST_HEADING);
        let mut earlier = self.lines[..self.anchor].iter().rev();
        if let Some(found) = earlier.find_map(|line| heading.captures(line.as_bytes())) {
            draft.fill(&heading, &found);
        }
    }

    fn file_in(&self, index: usize) -> Option<String> {
        let short = self.extractor.paths.shorten(self.lines[index]);
        let words = short.split(|c: char| c.is_whitespace() || ":'\"`,()[]".contains(c));
        words
            .filter(|word| word.contains('.'))
            .take(8)
            .find_map(|word| self.extractor.paths.own(word))
    }

    fn is_placed_sentence(&self, index: usize) -> bool {
        self.lines[index].split_whitespace().count() > 3 && self.file_in(index).is_some()
    }

    /// Lines that differ only by their numbers are progress.
    fn recurs(&self, index: usize) -> bool {
        let shape =
            |line: &str| line.bytes().filter(|byte| !byte.is_ascii_digit()).collect::<Vec<_>>();
        let own = shape(self.lines[index]);
        self.lines.iter().filter(|line| shape(line) == own).nth(2).is_some()
    }

    fn is(&self, source: &'static str, index: usize) -> bool {
        self.extractor.regexes.is_match(source, self.lines[index].as_bytes())
    }
}
