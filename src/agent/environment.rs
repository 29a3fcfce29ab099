use std::collections::BTreeMap;
use std::path::PathBuf;

use super::CLIENTS;

/// Marks the shell of an agent that `verify` does not hold.
const CURSOR_MARKER: &str = "CURSOR_AGENT";

/// What the process knows of its surroundings.
#[derive(Debug, Clone, Default)]
pub struct Environment {
    pub variables: BTreeMap<String, String>,
    pub cwd: PathBuf,
    pub user_home: PathBuf,
    /// Empty if the settings could not be read.
    pub state_folder: PathBuf,
}

impl Environment {
    /// An empty variable counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Whether this is the shell of any known agent.
    pub fn is_in_agent(&self) -> bool {
        let mut markers = CLIENTS.iter().map(|client| client.shell_marker).chain([CURSOR_MARKER]);
        markers.any(|marker| self.get(marker).is_some())
    }

    /// The agent's conversation, if its client names it to the shell.
    pub fn session(&self) -> Option<&str> {
        CLIENTS.iter().find_map(|client| self.get(client.session_variable?))
    }

    /// A client's folder in the user's home, unless `variable` moves it.
    pub(super) fn user_folder(&self, variable: &str, name: &str) -> PathBuf {
        self.get(variable).map_or_else(|| self.user_home.join(name), PathBuf::from)
    }
}
