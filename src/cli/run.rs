use std::num::NonZeroUsize;

use crate::cli::format::print_report;
use crate::cli::settings::Format;
use crate::cli::{Context, Error, Exit, Result};
use crate::engine::{self, Plan, Request, Selection};
use crate::report::progress::Progress;

/// Run the checks
///
/// Prints one ERROR line for each check that fails, then OK or FAILED.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Run only these checks, and those that they need
    #[arg(value_name = "CHECK")]
    checks: Vec<String>,
    /// Run the fast checks, each with its fast command
    #[arg(long)]
    fast: bool,
    /// How to print the result [default: text]
    #[arg(long)]
    format: Option<Format>,
    /// How many checks run at once [default: the number of cores, at least 8]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run container checks on this machine instead
    #[arg(long)]
    no_container: bool,
    /// Run checks even if their inputs are unchanged
    #[arg(long)]
    no_cache: bool,
}

const EXAMPLES: &str = "\
Examples:
  verify run                  Run every check; only this prints `OK verify`
  verify run --fast           Run the quick ones while you work
  verify run phpunit          Run one check
  verify run --format json    Print the result for a program";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (root, policy) = context.project()?;
        let settings = &context.settings;
        let selection = Selection { fast: self.fast, names: self.checks };
        let plan = Plan::new(&policy, &selection).map_err(|e| Error::usage(&e, e.help()))?;
        let request = Request {
            root: &root,
            store: &context.store().worktree(&root),
            jobs: self.jobs.or(settings.jobs),
            no_container: self.no_container || settings.no_container,
            tests_locked: settings.lock_tests,
            deadline: None,
            reuse: !self.no_cache && !context.in_ci,
        };
        let mut progress = Progress::new(plan.checks().len());
        let ran = engine::run(&plan, &request, &mut |event| progress.show(event));
        drop(progress);
        let report = match ran {
            Ok(report) => report,
            Err(interrupted) => return Ok(Exit::Signal(interrupted.signal)),
        };
        print_report(self.format.unwrap_or(settings.format), &report, &root)?;
        Ok(report.outcome().into())
    }
}
