use crate::agent::install::HookEvent;

/// The tools that change no file. A subagent's own calls fire their own hooks.
pub(super) const READ_ONLY: [&str; 19] = [
    "Agent",
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
    "Glob",
    "Grep",
    "LSP",
    "ListMcpResourcesTool",
    "Read",
    "ReadMcpResourceTool",
    "Task",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
];

pub(super) fn matcher() -> String {
    HookEvent::all_tools_but(&READ_ONLY)
}
