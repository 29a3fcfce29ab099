use std::collections::BTreeMap;
use std::path::PathBuf;

/// What the process knows of its surroundings.
#[derive(Debug, Clone, Default)]
pub struct Environment {
    pub variables: BTreeMap<String, String>,
    pub cwd: PathBuf,
    pub user_home: PathBuf,
}

impl Environment {
    /// An empty variable counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// A client's folder in the user's home, unless `variable` moves it.
    pub(super) fn user_folder(&self, variable: &str, name: &str) -> PathBuf {
        self.get(variable).map_or_else(|| self.user_home.join(name), PathBuf::from)
    }
}
