//! The reason of last resort: what a tool said just before it failed.

use super::extract::{Draft, Extractor};
use super::formats::SIGN_OFF;
use super::window::{clipped, lines_backward};
use crate::policy::{Failure, FailureKind};

const KEPT_LINES: usize = 12;

/// The last lines that are not blank, the very last first.
#[derive(Default)]
pub struct LastWords(Vec<String>);

impl LastWords {
    pub fn note(&mut self, text: &[u8]) {
        let lines = lines_backward(text).filter(|line| !line.trim_ascii().is_empty());
        let newer = lines.map(|line| String::from_utf8_lossy(clipped(line)).into_owned());
        self.0 = newer.chain(self.0.drain(..)).take(KEPT_LINES).collect();
    }

    /// The last line that is more than a sign-off. If it names no file of the project, as a
    /// summary does not, the nearest line that does comes before it.
    pub fn failure(&self, extractor: &Extractor) -> Option<Failure> {
        let is_telling = |line: &&String| !extractor.regexes.is_match(SIGN_OFF, line.as_bytes());
        let last = self.0.iter().find(is_telling).or(self.0.first())?;
        let file_in = |line: &str| {
            let short = extractor.paths.shorten(line);
            let words = short.split(|c: char| c.is_whitespace() || ":'\"`,()[]".contains(c));
            words
                .filter(|word| word.contains('.'))
                .take(8)
                .find_map(|word| extractor.paths.own(word))
        };
        let naming =
            self.0.iter().filter(is_telling).take(3).find_map(|line| Some((line, file_in(line)?)));
        let (first, file) = naming.unzip();
        let draft = Draft {
            file,
            message: first.cloned(),
            more: Vec::from_iter((first != Some(last)).then(|| last.clone())),
            ..Draft::default()
        };
        Some(Failure { test_file: None, ..extractor.finish(&draft, FailureKind::Error) })
    }
}
