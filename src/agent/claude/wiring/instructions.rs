//! Our marked block in `CLAUDE.md`.

use std::ops::Range;

use super::Error;
use super::settings::BOM;

pub(super) const FILE: &str = "CLAUDE.md";

/// The client reads `AGENTS.md` only while there is no `CLAUDE.md`, so a new one imports it.
pub(super) const AGENTS_FILE: &str = "AGENTS.md";
pub(super) const AGENTS_IMPORT: &str = "@AGENTS.md\n";

const BEGIN: &str = "<!-- verify:begin -->";
const END: &str = "<!-- verify:end -->";

/// It is committed, so it says nothing of the phase: the `SessionStart` hook does.
const BODY: &str = "\
## Verification

- Before you end a turn that changed files, run `verify run`. The work is done when its last line
  starts with `OK verify` (`OK red` in the red phase). `verify run --fast` is quicker on the way.
- Each `ERROR` line names a failure and its log. Fix the cause. Never weaken a test, a check,
  `verify.toml` or the hooks to get a pass.
- If a test or a rule is wrong, or you are stuck, run `verify escalate \"why\"` and stop.";

/// `text` with the current block, in its old place or else at the end.
pub(super) fn install(text: &str) -> Result<String, Error> {
    let newline = newline_of(text);
    let block = format!("{BEGIN}\n{BODY}\n{END}").replace('\n', newline);
    Ok(match find(text)? {
        Some(old) => [&text[..old.start], &block, &text[old.end..]].concat(),
        None if text.is_empty() => block + newline,
        // The file ends as it did, with or without a line break, so that `remove` can undo this.
        None if text.ends_with('\n') => [text, newline, &block, newline].concat(),
        None => [text, newline, newline, &block].concat(),
    })
}

/// `text` without the block and the blank line that came with it.
pub(super) fn remove(text: &str) -> Result<String, Error> {
    let Some(block) = find(text)? else { return Ok(text.to_owned()) };
    let newline = newline_of(text);
    let (head, tail) = (&text[..block.start], &text[block.end..]);
    let shorter = head.strip_suffix(newline).filter(|rest| rest.ends_with('\n'));
    Ok(match (shorter, tail.strip_prefix(newline)) {
        (Some(head), None) => [head.strip_suffix(newline).unwrap_or(head), tail].concat(),
        (head_less_blank, rest) => [head_less_blank.unwrap_or(head), rest.unwrap_or(tail)].concat(),
    })
}

pub(super) fn newline_of(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

fn find(text: &str) -> Result<Option<Range<usize>>, Error> {
    let lines_of = |mark: &'static str| {
        let starts_line = |&at: &usize| {
            let head = text[..at].trim_start_matches(BOM);
            let fences = |text: &str| text.lines().filter(|line| line.starts_with("```")).count();
            let is_quoted = fences(head) % 2 == 1 && fences(&text[at..]) > 0;
            (head.is_empty() || head.ends_with('\n')) && !is_quoted
        };
        text.match_indices(mark).map(|(at, _)| at).filter(starts_line).collect::<Vec<_>>()
    };
    match (&*lines_of(BEGIN), &*lines_of(END)) {
        ([], []) => Ok(None),
        (&[begin], &[end]) if begin < end => Ok(Some(begin..end + END.len())),
        ([.., at], _) | (_, [.., at]) => Err(Error::at(
            FILE,
            text,
            *at,
            format!("expected one `{BEGIN}`, then one `{END}`"),
            "delete what is left of the block, then run the command again; nothing was written",
        )),
    }
}
