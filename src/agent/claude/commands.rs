//! The commands that a human types in the conversation.
//!
//! A hook carries them out. With `disable-model-invocation`, only typing makes that hook fire.

use crate::agent::install::Document;

pub(super) const ACCEPT: &str = "verify-accept";
pub(super) const PHASE: &str = "verify-phase";

pub(super) const ACCEPT_FILE: Document = Document {
    path: ".claude/commands/verify-accept.md",
    text: |_, mark| text(mark, "accept", "Approve the changes that wait for you", "[PATH...]"),
};

pub(super) const PHASE_FILE: Document = Document {
    path: ".claude/commands/verify-phase.md",
    text: |_, mark| text(mark, "phase", "Show or set the phase", "[open|red|green]"),
};

pub(super) fn matcher() -> String {
    format!("{ACCEPT}|{PHASE}")
}

/// The model reads the body only if the hook did not answer.
fn text(mark: &str, command: &str, description: &str, hint: &str) -> String {
    format!(
        "\
---
{mark}
description: {description}
argument-hint: \"{hint}\"
disable-model-invocation: true
---

No hook of `verify` took this command, so it did nothing. Tell the human to run
`verify {command}` in a terminal of their own, and `verify doctor` to see why. Do nothing else.
"
    )
}
