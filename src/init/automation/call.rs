//! One run of a tool, as the CI or a task spells it.

use super::shell;
use super::tools::{Role, Tool};
use crate::init::folder::Folder;
use crate::policy::RelPath;

/// Options that take the next word, which is then no path to check.
const VALUED: [&str; 45] = [
    "-c",
    "-k",
    "-m",
    "-n",
    "-o",
    "-p",
    "-r",
    "-W",
    "--config",
    "--configuration",
    "--config-file",
    "--rcfile",
    "--cov",
    "--cov-report",
    "--cov-config",
    "--junitxml",
    "--junit-xml",
    "--ignore",
    "--deselect",
    "--exclude",
    "--ds",
    "--require",
    "--import",
    "--loader",
    "--file",
    "--dir",
    "--root",
    "--project",
    "--reporter",
    "--format",
    "--output-format",
    "--error-format",
    "--color",
    "--testsuite",
    "--group",
    "--exclude-group",
    "--extra",
    "--features",
    "--target",
    "--tag",
    "--settings",
    "--out",
    "--standard",
    "--filter",
    "-f",
];
/// Options that shape a report for the CI's pages.
const REPORTING: [&str; 14] = [
    "--format",
    "--output-format",
    "--error-format",
    "--out-format",
    "--report",
    "--reporter",
    "--color",
    "--colors",
    "--ansi",
    "--out",
    "--output-file",
    "--message-format",
    "--shepherd",
    "-f",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    /// `None` for a command that only its name shows to be a check.
    pub tool: Option<&'static Tool>,
    /// The words that name the tool, without a launcher or a folder.
    pub start: Vec<String>,
    pub arguments: Vec<String>,
    /// Assignments before the command, such as `TZ=UTC`.
    pub variables: Vec<String>,
    pub dir: RelPath,
    /// The script of `package.json` that makes this call.
    pub task: Option<String>,
    /// Whether it needs nothing that only the CI has.
    pub is_portable: bool,
}

impl Call {
    pub fn is(&self, tool: &str) -> bool {
        self.tool.is_some_and(|known| known.name == tool)
    }

    pub fn is_linter(&self) -> bool {
        self.tool.is_some_and(|tool| matches!(tool.role, Role::Lint | Role::Judges(_)))
    }

    pub fn line(&self) -> String {
        [&self.start[..], &self.arguments].concat().join(" ")
    }

    /// Its options, each with its value, and its other arguments.
    pub fn groups(&self) -> Vec<String> {
        shell::grouped(&self.arguments, &VALUED)
    }

    /// Those of its options that are among `names`, and whose values are known.
    pub fn options(&self, names: &[&str]) -> Vec<String> {
        let is_wanted = |it: &String| names.contains(&shell::option(it)) && !shell::is_variable(it);
        self.groups().into_iter().filter(is_wanted).collect()
    }

    /// Its arguments without those for reports, if they mean the same outside the CI.
    pub fn portable_arguments(&self) -> Option<Vec<String>> {
        let mut groups = self.groups();
        groups.retain(|group| !REPORTING.contains(&shell::option(group)));
        (self.is_portable && !groups.iter().any(|group| shell::is_variable(group)))
            .then_some(groups)
    }

    /// The arguments that name files or folders to check. `folder` is any of the project's.
    pub fn targets(&self, folder: &Folder) -> Vec<String> {
        let dir = folder.top().join(self.dir.as_str());
        let is_path = |it: &String| it.contains('*') || dir.has(shell::unquoted(it));
        self.groups().into_iter().filter(|it| !it.starts_with('-') && is_path(it)).collect()
    }
}
