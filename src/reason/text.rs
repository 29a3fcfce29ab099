//! Plain one-line text.

use super::window::plain;
use crate::policy::Failure;

/// The most characters that a failure keeps of its message.
pub const MESSAGE_LIMIT: usize = 1000;
/// What is left to the message when the test's name would fill the line.
const LEAST_MESSAGE: usize = 40;

/// `test file:line message` on one plain line of at most `limit` characters.
///
/// The message is cut first. A name that leaves it no room loses its middle.
pub fn line(failure: &Failure, limit: usize) -> String {
    let place = match (&failure.file, failure.line) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        (file, _) => file.clone().unwrap_or_default(),
    };
    let [test, place, message] =
        [failure.test.as_deref().unwrap_or(""), &place, &failure.message].map(one_line);
    // A tool's own sentence may already give the place.
    let ends_early = |at: usize| test.len() + at + place.len() < limit / 2;
    let is_whole =
        |at: usize| !message[at + place.len()..].starts_with(|c: char| c.is_ascii_digit());
    let is_told = message.find(&place).is_some_and(|at| ends_early(at) && is_whole(at));
    let place = if is_told { String::new() } else { place };
    let width = |part: &str| part.chars().count() + usize::from(!part.is_empty());
    let test = if width(&test) + width(&place) < limit {
        test
    } else {
        cut_middle(&test, limit.saturating_sub(width(&place) + width(&message).min(LEAST_MESSAGE)))
    };
    let parts: Vec<_> =
        [test, place, message].into_iter().filter(|part| !part.is_empty()).collect();
    cut(&parts.join(" "), limit)
}

/// `text` on one line of at most `limit` characters, with no escape codes.
pub fn plain_line(text: &str, limit: usize) -> String {
    cut(&rejoined(text, breaks_line), limit)
}

/// The same at any length, with one space for each run of blanks.
pub fn one_line(text: &str) -> String {
    rejoined(text, |letter| letter.is_whitespace() || breaks_line(letter))
}

/// Whether `letter` could end a line, or turn around the text that follows it.
fn breaks_line(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn rejoined(text: &str, is_gap: fn(char) -> bool) -> String {
    let text = plain(text.as_bytes());
    let text = String::from_utf8_lossy(&text);
    text.split(is_gap).map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

pub fn cut(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).take(limit).collect()
}

fn cut_middle(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    let tail = limit / 3;
    cut(text, limit - tail).chars().chain(text.chars().skip(length - tail)).collect()
}
