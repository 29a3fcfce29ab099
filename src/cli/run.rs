use std::num::NonZeroUsize;

use crate::cli::format::print_report;
use crate::cli::settings::Format;
use crate::cli::{Context, Exit, Result};
use crate::engine::{Event, Selection};
use crate::gate::{Base, RunOptions};
use crate::policy::{Pattern, PatternSet};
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
    #[arg(long, short, value_name = "N", value_parser = count)]
    jobs: Option<NonZeroUsize>,
    /// Run container checks on this machine instead
    #[arg(long)]
    no_container: bool,
    /// Run checks even if their inputs are unchanged
    #[arg(long)]
    no_cache: bool,
    /// For CI: judge all changes since the merge base with REV, by REV's policy
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// With --base: fail on changes out of scope, instead of naming them
    #[arg(long, requires = "base")]
    scope: bool,
    /// With --base: pass the reviewed changes that GLOB covers
    #[arg(long, value_name = "GLOB", requires = "base", value_parser = Pattern::new)]
    accept: Vec<Pattern>,
}

const EXAMPLES: &str = "\
Examples:
  # Run every check; only this prints `OK verify`
  verify run
  # Run the quick ones while you work
  verify run --fast
  # Run one check
  verify run phpunit
  # Print the result for a program
  verify run --format json
  # Recheck a branch, guard included
  verify run --base main";

fn count(text: &str) -> std::result::Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "give a whole number, 1 or more")
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        // A branch that deletes the policy is still judged by the base's.
        let root = context
            .root()
            .or_else(|error| self.base.as_ref().map(|_| context.cwd.clone()).ok_or(error))?;
        let (gate, usual) = (context.gate(), context.run_options());
        let options = RunOptions {
            selection: Selection { fast: self.fast, names: self.checks },
            jobs: self.jobs.or(usual.jobs),
            no_container: self.no_container || usual.no_container,
            reuse: usual.reuse && !self.no_cache && self.base.is_none(),
            ..usual
        };
        let mut progress = None;
        let mut observer =
            |count, event: Event| progress.get_or_insert_with(|| Progress::new(count)).show(event);
        let ran = if let Some(revision) = self.base {
            let base = Base {
                revision,
                accepted: PatternSet::new(self.accept),
                enforces_scope: self.scope,
            };
            gate.run_against(&root, &base, &options, &mut observer)
        } else {
            let agent = context.in_agent.then(|| context.session.as_deref().unwrap_or_default());
            gate.run(&root, &options, agent, &mut observer)
        };
        drop(progress);
        let report = ran?;
        print_report(self.format.unwrap_or(context.settings.format), &report, &root)?;
        Ok(report.outcome().into())
    }
}
