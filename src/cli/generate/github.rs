use std::io::ErrorKind;
use std::path::Path;

use crate::agent;
use crate::cli::context::in_repository;
use crate::cli::output::{say, say_difference, say_file_change, say_next_steps};
use crate::cli::{Context, Error, Exit, Result};
use crate::policy::{AgentName, Policy};
use crate::report::workflow::{Source, Workflow, has_source, is_unedited};
use crate::state::replace_user_file;

/// Write a GitHub Actions workflow that rechecks each pull request
///
/// It runs lint-config, `gen AGENT --check` for each agent that is wired, and `run --base`. The
/// file is yours to edit; once you have, it is replaced only with --force.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Give each check a job of its own, and add a last job that is green only if all were
    #[arg(long)]
    matrix: bool,
    /// The label by which a reviewer accepts guarded changes
    #[arg(long, value_name = "NAME", default_value = "verify-accept", value_parser = label)]
    label: String,
    /// Install this version of verify from the releases of this GitHub repository
    #[arg(long, value_name = "URL", group = "source", value_parser = url)]
    release: Option<String>,
    /// Build this version's tag from this git repository, and cache the result
    #[arg(long, value_name = "URL", group = "source", value_parser = url)]
    git: Option<String>,
    /// Build this commit in place of the tag
    #[arg(long, value_name = "HASH", requires = "git", conflicts_with_all = ["release", "install"], value_parser = commit)]
    commit: Option<String>,
    /// Install verify with this command
    #[arg(long, value_name = "COMMAND", group = "source", value_parser = clap::builder::NonEmptyStringValueParser::new())]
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
  verify gen github --release https://github.com/OWNER/verify
  # Build verify from git, and spread the checks over several machines
  verify gen github --git https://github.com/OWNER/verify --matrix
  # Install verify your own way
  verify gen github --install 'sh ~/get-verify.sh'";

const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
/// Empty until Cargo.toml names one.
const REPOSITORY: &str = env!("CARGO_PKG_REPOSITORY");
const NAME_A_SOURCE: &str = "run this again with --release URL, --git URL or --install COMMAND";

/// GitHub evaluates this wherever it stands in a workflow.
const EXPRESSION: &str = "${{";

fn label(name: &str) -> std::result::Result<String, &'static str> {
    let is_plain =
        !name.trim().is_empty() && !name.contains(EXPRESSION) && !name.contains(char::is_control);
    is_plain.then(|| name.to_owned()).ok_or("give a name on one line, without `${{`")
}

fn url(text: &str) -> std::result::Result<String, &'static str> {
    let (_, rest) =
        text.split_once("://").ok_or("give a URL such as https://github.com/OWNER/verify")?;
    let login = rest.split('/').next().and_then(|host| host.rsplit_once('@'));
    if login.is_some() && !text.starts_with("ssh://") {
        Err("a login in the URL would be committed; use --install, with a secret")
    } else if text.contains(EXPRESSION) || text.contains(char::is_whitespace) {
        Err("give a URL without spaces or `${{`")
    } else {
        Ok(text.trim_end_matches('/').to_owned())
    }
}

fn commit(hash: &str) -> std::result::Result<String, &'static str> {
    let is_hash = hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| hash.to_owned()).ok_or("give a commit's hash: a branch would move")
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
        let source = self.source();
        let wired: Vec<_> = agent::installed(&root).iter().map(|client| client.name).collect();
        let workflow = Workflow {
            project: &project,
            matrix: self.matrix,
            label: &self.label,
            source: source.as_ref(),
            agents: if wired.is_empty() { &[AgentName::Claude] } else { &wired },
        };
        let text = workflow.text();
        if self.print {
            say(text.trim_end());
            return Ok(Exit::Green);
        }
        self.write(repository, &format!(".github/workflows/{}.yml", workflow.name()), &text)?;
        say_next_steps(next_steps(&workflow, &wired));
        Ok(Exit::Green)
    }

    fn source(&self) -> Option<Source> {
        if let Some(command) = &self.install {
            return Some(Source::Command(command.clone()));
        }
        if let Some(url) = &self.git {
            let revision = self.commit.as_deref().unwrap_or(TAG).to_owned();
            return Some(Source::Git { url: url.clone(), revision });
        }
        let url = self.release.as_deref().unwrap_or(REPOSITORY).trim_end_matches(".git");
        (!url.is_empty()).then(|| Source::Release(format!("{url}/releases/download/{TAG}")))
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
        if !has_source(text) && old.as_deref().is_some_and(has_source) {
            return Err(Error::usage(format!("where should {file} get verify?"), NAME_A_SOURCE));
        }
        if old.as_deref() != Some(text) {
            replace_user_file(&path, text.as_bytes())?;
        }
        say_file_change(file, old.as_deref(), Some(text));
        Ok(())
    }
}

fn next_steps(workflow: &Workflow, wired: &[AgentName]) -> Vec<String> {
    let mut steps = Vec::new();
    if workflow.source.is_none() {
        steps.push(format!("say where the workflow gets verify, or it fails: {NAME_A_SOURCE}"));
    }
    if wired.is_empty() {
        steps.push("run `verify gen claude`, whose files the workflow checks; or wire another agent, and run this again".into());
    }
    steps.push(
        "add the steps that install the project's tools, where the file's comment says".into(),
    );
    let (label, job) = (workflow.label, workflow.name());
    steps.push(format!("create the label `{label}`, and require the job `{job}`"));
    steps
}

/// The checks of a full run. One that another needs runs in that one's job.
fn matrix(policy: &Policy) -> Vec<&str> {
    let full = || policy.checks.iter().filter(|check| check.modes.full);
    let is_needed = |name: &String| full().any(|other| other.needs.contains(name));
    full().filter(|check| !is_needed(&check.name)).map(|check| check.name.as_str()).collect()
}
