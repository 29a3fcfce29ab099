//! The variables that checks inherit, as far as they could change a result.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64;

/// These differ between a terminal, an agent's shell and a hook. A final `*` stands for any rest.
const INCIDENTAL: [&str; 31] = [
    "_",
    "AI_AGENT",
    "CLAUDE*",
    "COLORTERM",
    "COLUMNS",
    "COREPACK_ENABLE_AUTO_PIN",
    "GIT_EDITOR",
    "GPG_TTY",
    "ITERM_*",
    "KITTY_*",
    "LINES",
    "LS_COLORS",
    "NoDefaultCurrentDirectoryInExePath",
    "OLDPWD",
    "OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE",
    "PS1",
    "PWD",
    "SHELL",
    "SHLVL",
    "SSH_*",
    "STARSHIP_*",
    "STY",
    "TERM",
    "TERM_*",
    "TMUX*",
    "VERIFY_COLOR",
    "VERIFY_FORMAT",
    "VERIFY_JOBS",
    "VSCODE_*",
    "WINDOWID",
    "WT_SESSION",
];

/// A hash of this process's variables, but for the incidental ones.
pub static ENVIRONMENT: LazyLock<u64> = LazyLock::new(|| {
    let mut variables: BTreeMap<_, _> = std::env::vars_os().collect();
    variables.retain(|name, _| !name.to_str().is_some_and(is_incidental));
    xxh3_64(format!("{variables:?}").as_bytes())
});

fn is_incidental(name: &str) -> bool {
    INCIDENTAL.iter().any(|known| match known.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == *known,
    })
}
