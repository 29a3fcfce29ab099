use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

use super::settings::{GlobalFlags, Settings};
use super::{Error, Result};
use crate::config;
use crate::policy::{POLICY_FILE, Policy};
use crate::state::Store;

/// What every command needs to know of the process that it runs in.
#[derive(Debug)]
pub struct Context {
    pub cwd: PathBuf,
    pub settings: Settings,
    /// Whether `CI` is set.
    pub in_ci: bool,
    /// Whether `CLAUDECODE` is set.
    pub in_agent: bool,
    /// The agent's conversation, inside one.
    pub session: Option<String>,
}

impl Context {
    pub fn new(flags: &GlobalFlags) -> Result<Self> {
        let settings = Settings::load(flags)?;
        anstream::ColorChoice::from(settings.color).write_global();
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        Ok(Self {
            cwd: std::env::current_dir().map_err(|error| {
                let message = format!("cannot read the current folder: {error}");
                Error::could_not_run(message, "change to a folder that exists")
            })?,
            settings,
            in_ci: variable("CI").is_some_and(|value| !matches!(&*value, "0" | "false")),
            in_agent: variable("CLAUDECODE").is_some(),
            session: variable("CLAUDE_CODE_SESSION_ID"),
        })
    }

    pub fn root(&self) -> Result<PathBuf> {
        config::find_root(&self.cwd).ok_or_else(|| {
            let message = format!("no {POLICY_FILE} in {} or above it", self.cwd.display());
            Error::usage(message, "run `verify init` in the project's root")
        })
    }

    /// The root, and the policy on disk.
    pub fn project(&self) -> Result<(PathBuf, Policy)> {
        let root = self.root()?;
        let policy = config::load(&root)?;
        Ok((root, policy))
    }

    pub fn store(&self) -> Store {
        Store::new(self.settings.state_dir.clone())
    }
}

/// Prints a line on standard output. A closed pipe must not change the exit code.
pub fn say(line: impl Display) {
    let _ = writeln!(anstream::stdout(), "{line}");
}
