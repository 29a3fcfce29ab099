use std::collections::BTreeMap;
use std::time::Duration;

use super::{LazyRegex, PatternSet, RelPath};

/// One check, with `[defaults]` and its preset's `dir` applied. Paths start at the project's root.
#[derive(Debug, Clone)]
pub struct Check {
    pub name: String,
    pub command: Command,
    pub fast_command: Option<Command>,
    pub kind: CheckKind,
    /// `None` runs on the host.
    pub container: Option<Container>,
    pub failure_regex: Option<LazyRegex>,
    pub fail_if: Option<LazyRegex>,
    pub could_not_run_if: Option<LazyRegex>,
    pub modes: Modes,
    pub needs: Vec<String>,
    pub lock: Option<String>,
    /// Empty unless the check opts in to reuse.
    pub inputs: PatternSet,
    pub dir: RelPath,
    pub env: BTreeMap<String, String>,
    pub timeout: Duration,
    pub retries: u32,
    pub min_tests: Option<u64>,
    pub hint: Option<String>,
    pub junit: Option<RelPath>,
}

impl Check {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

    /// A check with every optional key at its default.
    pub fn new(name: impl Into<String>, command: Command) -> Self {
        Self {
            name: name.into(),
            command,
            fast_command: None,
            kind: CheckKind::Other,
            container: None,
            failure_regex: None,
            fail_if: None,
            could_not_run_if: None,
            modes: Modes { fast: true, full: true },
            needs: Vec::new(),
            lock: None,
            inputs: PatternSet::default(),
            dir: RelPath::root(),
            env: BTreeMap::new(),
            timeout: Self::DEFAULT_TIMEOUT,
            retries: 0,
            min_tests: None,
            hint: None,
            junit: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Command {
    /// Runs in `sh -c`.
    Shell(String),
    /// Runs directly. Never empty.
    Argv(Vec<String>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CheckKind {
    /// Must show that tests ran.
    Test,
    Other,
}

/// The runs that a check belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Modes {
    pub fast: bool,
    pub full: bool,
}

/// The Compose service in which a check runs.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Container {
    pub service: String,
    /// Compose files. When empty, Compose finds its own, starting in `project_dir`.
    pub files: Vec<RelPath>,
    /// The root, or the `dir` of the preset that names the service.
    pub project_dir: RelPath,
    pub profile: Option<String>,
    pub user: Option<String>,
    /// Where the project's root lies in the container, when the mounts do not tell.
    pub workdir: Option<String>,
    /// `false` declares that the code gets there another way: copied, synced or remote.
    pub mounted: bool,
}

impl Container {
    /// In the order in which Compose looks for them.
    pub const BASE_FILES: [&str; 4] =
        ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
    pub const OVERRIDE_FILES: [&str; 4] = [
        "compose.override.yml",
        "compose.override.yaml",
        "docker-compose.override.yml",
        "docker-compose.override.yaml",
    ];
}
