/// The tools that change no file. A subagent's own calls fire their own hooks.
const READ_ONLY: [&str; 19] = [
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

pub fn is_read_only_tool(name: &str) -> bool {
    READ_ONLY.contains(&name)
}

/// Takes every other tool, so that one we have never heard of counts as one that writes.
pub(super) fn matcher() -> String {
    format!("^(?!({})$)", READ_ONLY.join("|"))
}
