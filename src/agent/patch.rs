//! The input of the `apply_patch` tool, through which GPT models edit files.

use std::path::Path;

use super::Tool;

const HEADERS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// An edit of every file that `patch` names. If it names none, nothing is known of it.
pub(super) fn tool(patch: &str, cwd: &Path) -> Tool {
    // The tool forgives white space around a header.
    let named = |line: &str| {
        HEADERS.iter().find_map(|header| Some(cwd.join(line.trim().strip_prefix(header)?.trim())))
    };
    let files: Vec<_> = patch.lines().filter_map(named).collect();
    if files.is_empty() { Tool::Other } else { Tool::Edit(files) }
}
