use std::collections::BTreeMap;
use std::time::Duration;

use super::{LazyRegex, PatternSet, RelPath, Select, wildcard};

/// One check, with `[defaults]` and its preset's `dir` applied. Paths start at the project's root.
#[derive(Debug, Clone)]
pub struct Check {
    pub name: String,
    pub command: Command,
    pub fast_command: Option<Command>,
    /// A shell line that runs before the command, in the same shell.
    pub before: Option<String>,
    pub select: Option<Select>,
    /// Wildcards for the tests that may fail.
    pub quarantine: Vec<String>,
    /// As written: [`Check::reruns`] adds the default.
    pub rerun: Option<Rerun>,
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
    /// One report, or several if it holds a `*`.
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
            before: None,
            select: None,
            quarantine: Vec::new(),
            rerun: None,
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

    /// This check on `files` alone, if `select` can run them all.
    pub fn narrowed(&self, files: &[RelPath]) -> Option<Self> {
        Some(Self {
            command: Command::Shell(self.select.as_ref()?.command_for(files, &self.dir)?),
            fast_command: None,
            min_tests: None,
            // A pass on some files must not be reused for the whole check.
            inputs: PatternSet::default(),
            ..self.clone()
        })
    }

    pub fn quarantines(&self, test: &str) -> bool {
        self.quarantine.iter().any(|pattern| wildcard::matches(pattern, test))
    }

    /// A copy isolates no database, so by default old code stays away from a developer's.
    pub fn reruns(&self, under_ci: bool) -> Rerun {
        let shares_state = self.container.is_some() || self.lock.is_some();
        self.rerun.unwrap_or(if shares_state && !under_ci { Rerun::Tests } else { Rerun::All })
    }
}

/// Which mixes of old and new files a check may run on, in a copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rerun {
    All,
    /// Never on old code.
    Tests,
    /// Never in a copy.
    None,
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
    /// As for `docker compose --env-file`.
    pub env_file: Option<RelPath>,
    /// As for `docker compose --project-name`.
    pub project: Option<String>,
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
