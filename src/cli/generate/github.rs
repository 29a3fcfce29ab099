use std::io::ErrorKind;

use similar::TextDiff;

use crate::cli::context::say;
use crate::cli::format::in_repository;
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
        let shown = format!(".github/workflows/{}.yml", workflow.name());
        let path = repository.join(&shown);
        let verb = match fs_err::read(&path).as_deref().map(String::from_utf8_lossy) {
            Ok(old) if old == text => "unchanged",
            Ok(old) if self.force || is_unedited(&old) => "updated",
            Ok(old) => {
                say(TextDiff::from_lines(&*old, &text)
                    .unified_diff()
                    .context_radius(1)
                    .to_string()
                    .trim_end());
                let help =
                    "merge what --print shows by hand, or make the changes above with --force";
                return Err(Error::usage(
                    format!("{shown} holds your own edits, and was left as it is"),
                    help,
                ));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => "created",
            Err(error) => {
                return Err(Error::could_not_run(error, "make that file readable, or remove it"));
            }
        };
        if verb != "unchanged" {
            replace_user_file(&path, text.as_bytes())?;
        }
        say(format!("{verb:9} {shown}\n\nNext:"));
        say("- add the steps that install the project's tools, where the file's comment says");
        if self.install.is_none() {
            say("- set the repository variable VERIFY_GIT_URL to the git URL of verify");
        }
        say(format!(
            "- create the label `{}`, and require the job `{}`",
            self.label,
            workflow.name()
        ));
        Ok(Exit::Green)
    }
}

/// The checks of a full run. One that another needs runs in that one's job.
fn matrix(policy: &Policy) -> Vec<&str> {
    let full = || policy.checks.iter().filter(|check| check.modes.full);
    let names = full().map(|check| &check.name);
    names
        .filter(|name| !full().any(|other| other.needs.contains(name)))
        .map(String::as_str)
        .collect()
}
