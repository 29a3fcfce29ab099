use std::path::Path;

use super::output::say;
use super::status::mount_lines;
use super::{Context, Exit, Result};
use crate::agent;
use crate::policy::{Phase, Policy, name_some};

/// Show or set the phase of this worktree
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The phase to set; only a human can
    phase: Option<Name>,
}

const EXAMPLES: &str = "\
Examples:
  # Show the phase
  verify phase
  # Have the agent write a failing test
  verify phase red
  # Lock the tests, and have it make them pass
  verify phase green";

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Name {
    /// Tests may change, unless that weakens them; all checks must pass
    Open,
    /// A test must fail by assertion; the other checks must pass
    Red,
    /// Tests are locked; all checks must pass
    Green,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let root = context.root()?;
        let phase = match self.phase {
            Some(Name::Open) => Phase::Open,
            Some(Name::Red) => Phase::Red,
            Some(Name::Green) => Phase::Green,
            None => {
                say(context.phase(&root));
                return Ok(Exit::Green);
            }
        };
        context.require_human(&root, &format!("verify phase {phase}"))?;
        let rewire =
            |policy: &Policy| agent::follow_phase(&root, policy, phase).map(|()| policy.clone());
        let policy = context.gate().set_phase(&root, phase, rewire)??;
        describe(context, &root, &policy, phase);
        Ok(Exit::Green)
    }
}

fn describe(context: &Context, root: &Path, policy: &Policy, phase: Phase) {
    let tests = name_some(policy.protect.tests.patterns());
    match (phase, tests) {
        (Phase::Open, _) => {
            say("phase open: tests may change, and are rerun to see that none is weakened");
        }
        (Phase::Red, _) => {
            say("phase red: a turn ends when a test fails by assertion and the other checks pass");
            say("Ask for the tests, review them, then run `verify phase green`.");
        }
        (Phase::Green, None) => {
            say("phase green, but nothing is locked: list your tests under `protect.tests`");
        }
        (Phase::Green, Some(tests)) => {
            say(format!("phase green: locked {tests}"));
            mount_lines(context, root, policy).into_iter().for_each(say);
            say(
                "Start a fresh conversation, so that the agent writing the code has not seen the tests written.",
            );
        }
    }
    if context.settings.lock_tests && !phase.locks_tests() {
        say("The setting `lock_tests` is on, so the tests stay locked all the same.");
    }
}
