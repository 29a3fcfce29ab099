use super::output::{print_diagnostic, say};
use super::{Context, Error, Exit, Result};
use crate::config::{self, Lint};
use crate::report::words::count;

/// Report every mistake in verify.toml and its presets, without running a check
///
/// Also warns of what loads but cannot work as meant, such as a glob that matches no file.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

const EXAMPLES: &str = "\
Examples:
  # Exit 2 on a mistake
  verify lint-config
  # Exit 2 on a warning too
  verify lint-config --strict";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Lint { policy, warnings, warning_count } = config::lint(&context.root()?);
        for warning in &warnings {
            print_diagnostic(warning);
        }
        let policy = policy?;
        let warned = count(warning_count, "warning");
        if self.strict && warning_count > 0 {
            let message = format!("the policy has {warned}");
            return Err(Error::usage(message, "mend what is shown above, or leave out --strict"));
        }
        let (checks, ratchets) =
            (count(policy.checks.len(), "check"), count(policy.ratchets.len(), "ratchet"));
        say(format!("The policy is valid: {checks}, {ratchets}, {warned}."));
        Ok(Exit::Green)
    }
}
