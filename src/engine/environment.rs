//! The variables that checks inherit, as far as they could change a result.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::LazyLock;

use indexmap::IndexSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::policy::wildcard;

/// These differ between a terminal, an agent's shell and a hook.
const INCIDENTAL: [&str; 5] = [
    "_ OLDPWD PS1 PWD SHELL SHLVL VERIFY_COLOR VERIFY_FORMAT VERIFY_JOBS VERIFY_LAUNCHER",
    // The terminal.
    "COLORTERM COLUMNS DBUS_SESSION_BUS_ADDRESS DISPLAY GPG_TTY ITERM_* KITTY_* LINES LS_COLORS \
     NO_COLOR SSH_* STARSHIP_* STY TERM TERM_* TMUX* VSCODE_* WINDOWID WT_SESSION",
    // The clients' own.
    "AI_AGENT CLAUDE* CODEX_* COPILOT_* GEMINI_CLI* GEMINI_CWD GEMINI_*_DIR GEMINI_SESSION_ID",
    "COREPACK_ENABLE_AUTO_PIN NoDefaultCurrentDirectoryInExePath \
     OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE",
    // With these, clients keep tools from waiting for a human.
    "GCM_INTERACTIVE GH_PAGER GH_PROMPT_DISABLED GIT_ASKPASS GIT_CONFIG_COUNT GIT_CONFIG_KEY_* \
     GIT_CONFIG_NOSYSTEM GIT_CONFIG_SYSTEM GIT_CONFIG_VALUE_* GIT_EDITOR GIT_OPTIONAL_LOCKS \
     GIT_PAGER GIT_TERMINAL_PROMPT PAGER",
];

/// Folders on the PATH in which Codex and Copilot keep tools of their own.
const CLIENTS_TOOLS: [&str; 2] = ["*/codex-arg0*", "*/copilot/pkg/*"];

/// A hash of this process's variables, but for the incidental ones.
pub static ENVIRONMENT: LazyLock<u64> = LazyLock::new(|| {
    let mut variables: BTreeMap<_, _> = std::env::vars_os().collect();
    let programs = variables.remove(OsStr::new("PATH")).map(|path| program_folders(&path));
    let language = variables.get(OsStr::new("LANG")).cloned();
    variables.retain(|name, value| {
        let name = name.to_string_lossy();
        let repeats_language = name.starts_with("LC_") && Some(&*value) == language.as_ref();
        !repeats_language && !is_incidental(&name)
    });
    xxh3_64(format!("{variables:?} {programs:?}").as_bytes())
});

fn is_incidental(name: &str) -> bool {
    INCIDENTAL.iter().flat_map(|names| names.split(' ')).any(|known| wildcard::matches(known, name))
}

/// The folders of `path` that can decide which program runs. A shell's profile repeats some.
fn program_folders(path: &OsString) -> IndexSet<PathBuf> {
    let counts = |folder: &PathBuf| {
        let has_files = || folder.read_dir().is_ok_and(|mut files| files.next().is_some());
        let is_clients = |own: &&str| wildcard::matches(own, &folder.to_string_lossy());
        (folder.is_relative() || has_files()) && !CLIENTS_TOOLS.iter().any(is_clients)
    };
    std::env::split_paths(path).filter(counts).collect()
}
