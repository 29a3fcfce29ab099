use std::io;
use std::path::Path;

use super::output::say;
use super::{Context, Error, Exit, Result};
use crate::policy::{CheckResult, Report, Status, WORK_FOLDER};
use crate::report::{decisions, text};

/// Show the last run, or all that one check printed in it
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The check whose output to print
    check: Option<String>,
    /// Say who changed this file or folder, in which call, and which rule judged it
    #[arg(long, value_name = "PATH", conflicts_with = "check")]
    why: Option<String>,
}

const EXAMPLES: &str = "\
Examples:
  # List the checks of the last run
  verify log
  # Read one check's output
  verify log phpunit | less
  # Find out whose change it is
  verify log --why tests/test_cart.py";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let root = context.root()?;
        if let Some(path) = self.why {
            let gate = context.gate();
            let status = gate.status(&root, context.in_agent)?;
            let paths = gate.chosen_paths(&root, &context.cwd, &[path])?.unwrap_or_default();
            say(decisions::render(&gate.decisions(&root, &paths), &status, &paths));
            return Ok(Exit::Green);
        }
        if let Some(check) = self.check {
            return print_log(&root, &check, context.gate().latest_report(&root));
        }
        let Some(report) = context.gate().latest_report(&root) else {
            say("no run yet; start one with `verify run`");
            return Ok(Exit::Red);
        };
        say(summary(&report));
        Ok(Exit::Green)
    }
}

fn print_log(root: &Path, check: &str, latest: Option<Report>) -> Result<Exit> {
    let folder = root.join(WORK_FOLDER).join("logs");
    let logs = std::fs::read_dir(&folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = logs
        .filter_map(|log| Some(log.file_name().to_str()?.strip_suffix(".log")?.to_owned()))
        .collect();
    if !names.iter().any(|name| name == check) {
        names.sort();
        let help = if names.is_empty() {
            "run `verify run` first".to_owned()
        } else {
            format!("there are logs of {}", names.join(", "))
        };
        return Err(Error::usage(format!("there is no log of `{check}`"), help));
    }
    // A run that overlapped another has its logs in a folder of its own.
    let result = latest.into_iter().flat_map(|report| report.checks).find(|it| it.name == check);
    let own = result.and_then(|it| Some(it.log?.under(root))).filter(|log| log.exists());
    let mut log = fs_err::File::open(own.unwrap_or_else(|| folder.join(format!("{check}.log"))))?;
    match io::copy(&mut log, &mut io::stdout().lock()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(Exit::Green),
    }
}

fn summary(report: &Report) -> String {
    let width = report.checks.iter().map(|check| check.name.len()).max().unwrap_or(0);
    let row = |check: &CheckResult| {
        let status = match check.status {
            Status::Passed => "passed",
            Status::Failed => "failed",
            Status::Error => "not run",
            Status::Skipped => "skipped",
        };
        let log = check.log.as_ref().map(ToString::to_string).unwrap_or_default();
        format!("{:width$}  {status:7}  {:>6} ms  {log}", check.name, check.duration_ms)
            .trim_end()
            .to_owned()
    };
    let mut lines: Vec<_> = report.checks.iter().map(row).collect();
    lines.push("That run ended:".to_owned());
    // An old `OK` line must not pass for the result of a run just made.
    lines.extend(text::render(report).lines().map(|line| format!("  {line}")));
    lines.join("\n")
}
