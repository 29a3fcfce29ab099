use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::settings::{Settings, home};
use super::{Error, Result};
use crate::agent::{Environment, WIRINGS};
use crate::config;
use crate::gate::{Gate, RunOptions};
use crate::policy::{POLICY_FILE, Phase, Policy, RelPath};
use crate::state::Store;
use crate::tree::git;

/// What every command needs to know of the process that it runs in.
#[derive(Debug)]
pub struct Context {
    pub cwd: PathBuf,
    pub settings: Settings,
    /// Whether `CI` is set.
    pub in_ci: bool,
    /// Whether this is the shell of any known agent.
    pub in_agent: bool,
    /// The agent's conversation, inside one.
    pub session: Option<String>,
    pub environment: Environment,
}

impl Context {
    pub fn new(settings: Settings) -> Result<Self> {
        anstream::ColorChoice::from(settings.color).write_global();
        let environment = Environment { state_folder: settings.state_dir.clone(), ..environment() };
        let in_agent = environment.is_in_agent();
        if in_agent && settings.state_dir.is_relative() {
            let message =
                "the state folder is a relative path, which would follow the agent's `cd`";
            return Err(Error::usage(message, "set VERIFY_STATE_DIR to an absolute path"));
        }
        Ok(Self {
            cwd: std::env::current_dir().map_err(|error| {
                let message = format!("cannot read the current folder: {error}");
                Error::could_not_run(message, "change to a folder that exists")
            })?,
            settings,
            in_ci: environment.get("CI").is_some_and(|value| !matches!(value, "0" | "false")),
            in_agent,
            session: environment.session().map(str::to_owned),
            environment,
        })
    }

    pub fn root(&self) -> Result<PathBuf> {
        self.gate().find_root(&self.cwd).ok_or_else(|| {
            let message = format!("no {POLICY_FILE} in {} or above it", self.cwd.display());
            Error::usage(message, "run `verify init` in the project's root")
        })
    }

    /// For a command that has a use after the policy was deleted.
    pub fn root_or_here(&self) -> PathBuf {
        self.root().unwrap_or_else(|_| self.cwd.clone())
    }

    /// The root, and the policy on disk.
    pub fn project(&self) -> Result<(PathBuf, Policy)> {
        let root = self.root()?;
        let policy = config::load(&root)?;
        Ok((root, policy))
    }

    pub fn gate(&self) -> Gate {
        let store = Store::new(self.settings.state_dir.clone());
        Gate { store, wiring: WIRINGS, lock_tests: self.settings.lock_tests }
    }

    /// A full run, as the settings ask for it.
    pub fn run_options(&self) -> RunOptions {
        let Settings { jobs, no_container, .. } = self.settings;
        RunOptions {
            jobs,
            no_container,
            in_ci: self.in_ci,
            reuse: !self.in_ci,
            ..RunOptions::default()
        }
    }

    pub fn phase(&self, root: &Path) -> Phase {
        self.gate().phase(root)
    }

    /// Refuses `command` to what may be an agent.
    pub fn require_human(&self, root: &Path, command: &str) -> Result<()> {
        if self.in_agent || (!std::io::stdin().is_terminal() && self.gate().is_mid_turn(root)) {
            let help = "a human can run it in a terminal of their own; Claude Code also has /verify-accept and /verify-phase";
            return Err(Error::usage(format!("`{command}` is not for an agent"), help));
        }
        Ok(())
    }

    /// Records the conversation that installed the hooks, or they would take its state for lost.
    pub fn note_hooks_installed(&self, root: &Path) {
        let gate = self.gate();
        if let Some(session) = &self.session
            && let Ok(mut conversation) = gate.conversation(session, root, None, false)
        {
            // If this fails, the turn ends unverified and says why.
            let _ = conversation.save();
        }
    }

    /// The conversation whose shell this is, with an empty id if the client gives none.
    pub fn agent(&self) -> Option<&str> {
        self.in_agent.then(|| self.session.as_deref().unwrap_or_default())
    }
}

/// What the agents' adapters may know of this process, before its settings are read.
pub fn environment() -> Environment {
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .collect();
    let cwd = std::env::current_dir().unwrap_or_default();
    Environment { variables, cwd, user_home: home(), state_folder: PathBuf::new() }
}

/// The root of the repository, or else of the project, and the project's folder in it.
pub fn in_repository(root: &Path) -> (&Path, RelPath) {
    let top = git::checkout_around(root).unwrap_or(root);
    (top, RelPath::within(top, root).unwrap_or_default())
}
