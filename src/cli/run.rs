use super::format::print_report;
use super::settings::RunFlags;
use super::{Context, Exit, Result};
use crate::engine::{Event, Selection};
use crate::gate::{Base, RunOptions};
use crate::policy::{Outcome, Pattern, PatternSet};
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
    #[command(flatten)]
    pub flags: RunFlags,
    /// Run checks even if their inputs are unchanged
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    base: BaseFlags,
}

#[derive(Debug, clap::Args)]
pub struct BaseFlags {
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

impl BaseFlags {
    pub fn into_base(self) -> Option<Base> {
        Some(Base {
            revision: self.base?,
            accepted: PatternSet::new(self.accept),
            enforces_scope: self.scope,
        })
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let base = self.base.into_base();
        // A branch that deletes the policy is still judged by the base's.
        let root = if base.is_some() { context.root_or_here() } else { context.root()? };
        let (gate, usual) = (context.gate(), context.run_options());
        // A pre-commit hook must let through the commit by which the human answers a question.
        let is_humans_commit = self.fast && !context.in_agent && base.is_none();
        let options = RunOptions {
            is_before_commit: is_humans_commit
                && context.environment.get("GIT_INDEX_FILE").is_some(),
            selection: Selection { fast: self.fast, names: self.checks },
            reuse: usual.reuse && !self.no_cache && base.is_none(),
            ..usual
        };
        let mut progress = None;
        let mut observer =
            |count, event: Event| progress.get_or_insert_with(|| Progress::new(count)).show(event);
        let ran = match &base {
            Some(base) => gate.run_against(&root, base, &options, &mut observer),
            None => {
                gate.run(&root, &options, context.agent(), &mut observer).map(|it| (it, Vec::new()))
            }
        };
        drop(progress);
        let (report, changes) = ran?;
        print_report(context.settings.format, &report, &changes, &root)?;
        Ok(match report.outcome() {
            Outcome::Review if is_humans_commit => Exit::Green,
            outcome => outcome.into(),
        })
    }
}
