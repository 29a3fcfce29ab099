//! The shell line that each hook runs. If a hook is missing or dies, some clients say nothing and
//! others refuse every call. So the line reports that itself, and exits 0.

use super::{HookEvent, HookFile, Role};
use crate::policy::{POLICY_FILE, WORK_FOLDER};

/// Clients run a line in the user's own shell, whose syntax may differ.
const SHELL: &str = "/bin/sh -c '";

/// Where else `verify` may be. The PATH comes first, since an agent can write to these unseen.
const PLACES: &str = "node_modules/verify-first-*/bin/verify \
    node_modules/.pnpm/verify-first-*/node_modules/verify-first-*/bin/verify .venv/bin/verify \
    node_modules/.bin/verify";

/// `within` is the hook's timeout, for one that may run the checks.
pub(super) fn line(file: &HookFile, event: &HookEvent, within: Option<u64>) -> String {
    let answered = if event.may_exit_2 { "0|2" } else { "0" };
    let otherwise = match event.role {
        Role::BeforeTool | Role::AfterTool => leave_mark(),
        Role::Start | Role::Stop => tell(file),
        Role::Prompt | Role::Other => String::new(),
    };
    let within = within.map(|seconds| format!(" --within {seconds}")).unwrap_or_default();
    format!(
        "{SHELL}{}s=127; if command -v verify >/dev/null; then verify \"$@\"; s=$?; else \
         for v in {PLACES}; do if [ -x \"$v\" ]; then \"$v\" \"$@\"; s=$?; break; fi; done; fi; \
         case $s in {answered}) exit $s;; esac; {otherwise}exit 0' {} --event {}{within}",
        file.enter_root,
        file.call(),
        event.name,
    )
}

/// Whether this or any earlier version generated `command`. One that the user added to is theirs.
pub(super) fn is_ours(file: &HookFile, command: &str) -> bool {
    let call = format!("{} --event ", file.call());
    let is_flag = |letter: char| letter.is_ascii_alphanumeric() || "- ".contains(letter);
    match command.strip_prefix(SHELL).and_then(|rest| rest.split_once("' ")) {
        Some((_, rest)) => rest.starts_with(&call) && rest.chars().all(is_flag),
        None => command.starts_with(&call) && command.ends_with("\"$why\""),
    }
}

/// Tells the gate that a call went unseen, so that it takes no change for the human's.
fn leave_mark() -> String {
    format!(
        "[ -f {POLICY_FILE} ] && mkdir -p {WORK_FOLDER}/marks && cd {WORK_FOLDER} && \
         echo \"*\" >.gitignore && echo >marks/unseen; "
    )
}

fn tell(file: &HookFile) -> String {
    format!(
        "m=\"died with status $s\"; [ $s = 127 ] && m=\"is not installed or not on PATH\"; \
         m=\"NOT VERIFIED: verify $m, so nothing checks this work.\"; {}\
         printf \"{{\\\"systemMessage\\\":\\\"%s\\\"}}\" \"$m\"; ",
        file.tell_first
    )
}
