//! The types in Codex's hook file. One mistyped value, in any hook, makes it ignore them all.

use crate::agent::install::shape::Shape::{self, Choice, List, Needs, Only, Record, Text, Whole};

const HOOK: Shape = Record(&[
    ("type", Choice("command mcp_tool prompt agent")),
    ("command", Text),
    ("timeout", Whole),
]);
const GROUP: Shape = Record(&[
    ("matcher", Text),
    ("hooks", List(&Needs("type", &Needs("command prompt tool", &HOOK)))),
]);
const EVENTS: Shape = Record(&[(
    "Interrupt PermissionRequest PostCompact PostToolUse PreCompact PreToolUse SessionEnd \
     SessionStart Stop SubagentStart SubagentStop UserPromptSubmit",
    List(&GROUP),
)]);

pub(super) const HOOK_FILE: Shape = Only("hooks description", &Record(&[("hooks", EVENTS)]));
