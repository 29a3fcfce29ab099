//! One run of a tool, as the CI or a task spells it.

use super::folder::Folder;
use super::shell;
use super::tools::{Role, Tool};
use crate::policy::RelPath;

/// Options that take the next word, which is then no path to check.
const VALUED: &str = "-c -f -k -m -n -o -p -r -x -W --color --config --config-file --configuration \
    --cov --cov-config --cov-report --deselect --dir --ds --error-format --exclude --exclude-group \
    --extra --features --file --filter --format --group --ignore --import --junit-xml --junitxml \
    --loader --out --output-format --project --rcfile --reporter --require --root --settings \
    --standard --tag --target --test-threads --testsuite";
/// Options that shape a report for the CI's pages.
const REPORTING: &str = "-f --ansi --color --colors --error-format --format --message-format --out \
    --out-format --output-file --output-format --report --reporter --shepherd";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    /// `None` for a command that is no known tool.
    pub tool: Option<&'static Tool>,
    /// The words that name the tool, without a launcher or a folder.
    pub start: Vec<String>,
    pub arguments: Vec<String>,
    /// The assignments in force, such as `TZ=UTC`.
    pub variables: Vec<String>,
    pub dir: RelPath,
    /// The script of `package.json` that makes this call.
    pub task: Option<String>,
    /// Whether it needs nothing that only the CI has.
    pub is_portable: bool,
    /// Whether no script on the way to it has a condition, a pipe or a redirection.
    pub is_plain: bool,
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
        shell::grouped(&self.arguments, &VALUED.split(' ').collect::<Vec<_>>())
    }

    /// Those of its options that are among `names`, and whose values are known.
    pub fn options(&self, names: &[&str]) -> Vec<String> {
        let is_wanted = |it: &String| names.contains(&shell::option(it)) && !shell::is_variable(it);
        self.groups().into_iter().filter(is_wanted).collect()
    }

    /// Its arguments, without those for reports and those that only the CI knows.
    pub fn known_arguments(&self) -> Vec<String> {
        let is_for_reports =
            |group: &str| REPORTING.split(' ').any(|it| it == shell::option(group));
        self.groups()
            .into_iter()
            .filter(|it| !is_for_reports(it) && !shell::is_variable(it))
            .collect()
    }

    /// Its arguments without those for reports, if they mean the same outside the CI.
    pub fn portable_arguments(&self) -> Option<Vec<String>> {
        let is_known = !self.arguments.iter().any(|word| shell::is_variable(word));
        (self.is_portable && is_known).then(|| self.known_arguments())
    }

    /// The assignment of `name` that is in force, if its value is known.
    pub fn variable(&self, name: &str) -> Option<&String> {
        let last = self.variables.iter().rev().find(|it| shell::option(it) == name);
        last.filter(|it| !shell::is_variable(it))
    }

    /// The arguments that name files or folders to check. `folder` is any of the project's.
    pub fn targets(&self, folder: &Folder) -> Vec<String> {
        let dir = folder.top().join(self.dir.as_str());
        let is_path = |it: &String| it.contains('*') || dir.has(shell::unquoted(it));
        self.groups().into_iter().filter(|it| !it.starts_with('-') && is_path(it)).collect()
    }
}
