//! Our marked block in the file that a client reads its instructions from.

use std::ops::Range;

use super::Error;
use super::settings::BOM;

pub(super) const AGENTS_FILE: &str = "AGENTS.md";
const AGENTS_IMPORT: &str = "@AGENTS.md";

/// Marks a file that the user had left empty, so that removing the block does not delete it.
const FOUND_EMPTY: &str = "<!-- verify:keep-file -->";

const BEGIN: &str = "<!-- verify:begin -->";
const END: &str = "<!-- verify:end -->";

/// It is committed, so it says nothing of the phase: the `SessionStart` hook does.
const BODY: &str = "\
## Verification

- Before you end a turn that changed files, run `verify run`. The work is done when its last line
  starts with `OK verify` (`OK red` in the red phase). `verify run --fast` is quicker on the way.
- Each `ERROR` line names a failure and its log. Fix the cause. Never weaken a test, a check,
  `verify.toml` or the hooks to get a pass.
- A `REVIEW` line is a question for the human. If the task did not ask for that change, take it back;
  if it did, stop and say why.
- If a test or a rule is wrong, or you are stuck, run `verify escalate \"why\"` and stop.";

/// The file with the current block, in its old place or else at the end.
///
/// Claude Code reads `AGENTS.md` only while there is no `CLAUDE.md`, so a new one imports it. The
/// import stands in the block, and so goes when the block does.
pub(super) fn install(
    path: &str,
    file: Option<&str>,
    has_agents_file: bool,
) -> Result<String, Error> {
    let text = file.unwrap_or_default();
    let old = find(path, text)?;
    // An optional line is decided at the first installation, and later ones keep that.
    let line = |line: &str, is_needed: bool| {
        let had = |old: Range<usize>| text[old].lines().any(|known| known == line);
        if old.clone().map_or(is_needed, had) { format!("{line}\n\n") } else { String::new() }
    };
    let import = line(AGENTS_IMPORT, path == "CLAUDE.md" && file.is_none() && has_agents_file);
    let keep = line(FOUND_EMPTY, file == Some(""));
    let newline = newline_of(text);
    // The blank lines are those that Markdown formatters would add.
    let block = format!("{BEGIN}\n\n{keep}{import}{BODY}\n\n{END}").replace('\n', newline);
    Ok(match old {
        Some(old) => [&text[..old.start], &block, &text[old.end..]].concat(),
        None if text.is_empty() => block + newline,
        // The file ends as it did, with or without a line break, so that `remove` can undo this.
        None if text.ends_with('\n') => [text, newline, &block, newline].concat(),
        None => [text, newline, newline, &block].concat(),
    })
}

/// `text` without the block and the blank line that came with it. `None` if the file was all ours.
pub(super) fn remove(path: &str, text: &str) -> Result<Option<String>, Error> {
    let Some(block) = find(path, text)? else { return Ok(Some(text.to_owned())) };
    let newline = newline_of(text);
    let (head, tail) = (&text[..block.start], &text[block.end..]);
    let less_blank_line = head.strip_suffix(newline).filter(|rest| rest.ends_with('\n'));
    let rest = match (less_blank_line, tail.strip_prefix(newline)) {
        // The block ended the file with no line break, and so did the text before it.
        (Some(head), None) => [head.strip_suffix(newline).unwrap_or(head), tail].concat(),
        (shorter, rest) => [shorter.unwrap_or(head), rest.unwrap_or(tail)].concat(),
    };
    Ok((!rest.is_empty() || text[block].contains(FOUND_EMPTY)).then_some(rest))
}

pub(super) fn newline_of(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

fn find(path: &str, text: &str) -> Result<Option<Range<usize>>, Error> {
    match (&*marks(text, BEGIN), &*marks(text, END)) {
        ([], []) => Ok(None),
        (&[begin], &[end]) if begin < end => Ok(Some(begin..end + END.len())),
        ([.., at], _) | (_, [.., at]) => Err(Error::at(
            path,
            text,
            *at,
            &format!("expected one `{BEGIN}`, then one `{END}`"),
            "delete what is left of the block, then run the command again; nothing was written",
        )),
    }
}

/// Where `mark` starts a line, outside code fences.
fn marks(text: &str, mark: &str) -> Vec<usize> {
    let fences = |text: &str| text.lines().filter(|line| line.starts_with("```")).count();
    let counts = |&at: &usize| {
        let head = text[..at].trim_start_matches(BOM);
        let is_quoted = fences(head) % 2 == 1 && fences(&text[at..]) > 0;
        (head.is_empty() || head.ends_with('\n')) && !is_quoted
    };
    text.match_indices(mark).map(|(at, _)| at).filter(counts).collect()
}
