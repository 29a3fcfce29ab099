use std::io::ErrorKind;
use std::path::Path;

use crate::agent;
use crate::cli::context::in_repository;
use crate::cli::output::{say, say_difference, say_file_change, say_next_steps};
use crate::cli::{Context, Error, Exit, Result};
use crate::policy::Policy;
use crate::report::workflow::{Workflow, is_unedited};
use crate::state::replace_user_file;

/// Write a GitHub Actions workflow that rechecks each pull request
///
/// It runs lint-config, `gen claude --check` and `run --base`. The file is yours to edit; once you
/// have, it is replaced only with --force.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Give each check a job of its own, and add a last job that is green only if all were
    #[arg(long)]
    matrix: bool,
    /// The label by which a reviewer accepts guarded changes
    #[arg(long, value_name = "NAME", default_value = "verify-accept", value_parser = label)]
    label: String,
    /// How the workflow installs verify [default: with cargo, from the variable `VERIFY_GIT_URL`]
    #[arg(long, value_name = "COMMAND", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    install: Option<String>,
    /// Print the workflow, and write nothing
    #[arg(long)]
    print: bool,
    /// Replace the file even if it was edited
    #[arg(long, conflicts_with = "print")]
    force: bool,
    /// Print the matrix's checks as JSON, and write nothing; the workflow calls this
    #[arg(long, conflicts_with_all = ["print", "force"])]
    list_checks: bool,
}

const EXAMPLES: &str = "\
Examples:
  # Write .github/workflows/verify.yml
  verify gen github
  # Spread the checks over several machines
  verify gen github --matrix
  # Install verify your own way
  verify gen github --install 'sh ~/get-verify.sh'";

/// GitHub evaluates this wherever it stands in a workflow.
const EXPRESSION: &str = "${{";

fn label(name: &str) -> std::result::Result<String, &'static str> {
    let is_plain =
        !name.trim().is_empty() && !name.contains(EXPRESSION) && !name.contains(char::is_control);
    is_plain.then(|| name.to_owned()).ok_or("give a name on one line, without `${{`")
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (root, policy) = context.project()?;
        if self.list_checks {
            say(serde_json::json!(matrix(&policy)));
            return Ok(Exit::Green);
        }
        let (repository, project) = in_repository(&root);
        if project.as_str().contains(EXPRESSION) {
            return Err(Error::usage(
                format!("GitHub would evaluate the folder name {project}"),
                "rename the folder",
            ));
        }
        let workflow = Workflow {
            project: &project,
            matrix: self.matrix,
            label: &self.label,
            install: self.install.as_deref(),
        };
        let text = workflow.text();
        if self.print {
            say(text.trim_end());
            return Ok(Exit::Green);
        }
        self.write(repository, &format!(".github/workflows/{}.yml", workflow.name()), &text)?;
        say_next_steps(self.next_steps(&root, &workflow));
        Ok(Exit::Green)
    }

    fn write(&self, repository: &Path, file: &str, text: &str) -> Result<()> {
        let path = repository.join(file);
        let old = match fs_err::read(&path) {
            Ok(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => {
                return Err(Error::could_not_run(error, "make that file readable, or remove it"));
            }
        };
        if let Some(edited) = old.as_ref().filter(|old| !self.force && !is_unedited(old)) {
            say_difference(edited, text);
            return Err(Error::usage(
                format!("{file} holds your own edits, and was left as it is"),
                "merge what --print shows by hand, or make the changes above with --force",
            ));
        }
        if old.as_deref() != Some(text) {
            replace_user_file(&path, text.as_bytes())?;
        }
        say_file_change(file, old.as_deref(), Some(text));
        Ok(())
    }

    fn next_steps(&self, root: &Path, workflow: &Workflow) -> Vec<String> {
        let mut steps = Vec::new();
        if agent::installed(root).is_empty() {
            steps.push("run `verify gen claude`: the workflow checks the files that it writes");
        }
        steps.push("add the steps that install the project's tools, where the file's comment says");
        if self.install.is_none() {
            steps.push("set the repository variable VERIFY_GIT_URL to the git URL of verify");
        }
        let (label, job) = (&self.label, workflow.name());
        let last = format!("create the label `{label}`, and require the job `{job}`");
        steps.into_iter().map(str::to_owned).chain([last]).collect()
    }
}

/// The checks of a full run. One that another needs runs in that one's job.
fn matrix(policy: &Policy) -> Vec<&str> {
    let full = || policy.checks.iter().filter(|check| check.modes.full);
    let is_needed = |name: &String| full().any(|other| other.needs.contains(name));
    full().filter(|check| !is_needed(&check.name)).map(|check| check.name.as_str()).collect()
}
