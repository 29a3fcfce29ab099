//! Shortens what a tool says at length to what tells the most.

use super::formats::NO_PROSE;
use super::regexes::Regexes;

const MOST_LINES: usize = 8;
/// What a compiler draws below the code that it quotes.
const UNDERLINE: &str = r"^\s*[\^~]+\s*$";
/// What runners say of their own diffs, and pointers to their manuals.
const ADVICE: &str = concat!(
    r"^\s*(?:\? |Use -v|Full diff:|(?:Skipping|Omitting) \d+ identical|\.\.\.Full output|Max (?:abs|rel)\w+ diff",
    r"|Diff is \d+|Enable tracemalloc|(?:See|For further information visit) https?:",
    // pytest's account of an object that has only its address, which differs at each run.
    r"|\+ +(?:where|and) .* at 0x)",
);
/// A value in quotes that would fill the line alone, with the start and the end that are kept.
const LONG_LITERAL: &str = r#"(?u)(?<start>[ (\[=]'[^']{60})[^']{60,}(?<end>[^']{30}')|(?<start2>[ (\[=]"[^"]{60})[^"]{60,}(?<end2>[^"]{30}")"#;

/// The first lines of `text` that are prose, or the changes of a diff without their context.
pub fn telling_lines(regexes: &Regexes, text: &str) -> Vec<String> {
    let is = |source, line: &str| regexes.is_match(source, line.as_bytes());
    // pytest puts an `E` before each line of a message.
    let lines = text.lines().map(|line| line.strip_prefix("E ").unwrap_or(line));
    let with_next = lines.clone().zip(lines.clone().skip(1).chain([""]));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let margin = lines.clone().find(|line| is_change(line)).map_or(usize::MAX, indent);
    let telling = with_next.filter(|&(line, next)| {
        let is_prose = || indent(line) <= margin && !is(NO_PROSE, line) && !is(UNDERLINE, next);
        (is_change(line) || is_prose()) && !is(ADVICE, line)
    });
    telling.take(MOST_LINES).map(|(line, _)| line.trim().to_owned()).collect()
}

fn is_change(line: &str) -> bool {
    let line = line.trim();
    let explains =
        ["where ", "and "].iter().any(|word| line.trim_start_matches(['+', ' ']).starts_with(word));
    !explains && ["- ", "+ ", "< ", ">  "].iter().any(|sign| line.starts_with(sign))
}

/// Leaves room for what `message` says after a long value.
pub fn with_short_literals(regexes: &Regexes, message: &str) -> String {
    if message.len() < 250 {
        return message.to_owned();
    }
    let literal = regexes.get(LONG_LITERAL);
    let short =
        literal.replace_all(message.as_bytes(), "${start}${start2}…${end}${end2}".as_bytes());
    String::from_utf8_lossy(&short).into_owned()
}
