//! A change as a unified diff.

use std::time::Duration;

use similar::TextDiff;

use crate::gate::Shown;
use crate::policy::{EntryKind, Version};

/// Its lines, with no control character: an escape code could hide one from whoever reviews it.
pub fn lines(change: &Shown, shows_private: bool) -> Vec<String> {
    let Shown { path, before, after, is_private } = change;
    let (was, is) = (kind(before.0), kind(after.0));
    let label = |kind| if was == is { String::new() } else { format!(" ({kind})") };
    let mut lines = vec![
        format!("--- approved/{path}{}", label(was)),
        format!("+++ current/{path}{}", label(is)),
    ];
    match (text(before), text(after)) {
        _ if *is_private && !shows_private => {
            lines.push("(not shown here, as git ignores or encrypts it)".to_owned());
        }
        (Some(before), Some(after)) => {
            let diff =
                TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&before, &after);
            let is_hidden = |letter: char| letter.is_control() && letter != '\t';
            lines.extend(
                diff.unified_diff()
                    .to_string()
                    .lines()
                    .map(|line| line.replace(is_hidden, "\u{fffd}")),
            );
        }
        _ => lines.push("(binary, or too large to show)".to_owned()),
    }
    lines
}

/// An absent file is empty.
fn text((version, bytes): &(Version, Option<Vec<u8>>)) -> Option<String> {
    if version.is_none() {
        return Some(String::new());
    }
    let bytes = bytes.as_ref().filter(|bytes| !bytes.contains(&0))?;
    Some(String::from_utf8_lossy(bytes).into_owned())
}

fn kind(version: Version) -> &'static str {
    match version.map(|entry| entry.kind) {
        None => "absent",
        Some(EntryKind::File) => "file",
        Some(EntryKind::Executable) => "executable",
        Some(EntryKind::Link) => "link",
    }
}
