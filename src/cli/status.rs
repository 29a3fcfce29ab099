use std::path::Path;

use super::output::say;
use super::{Context, Exit, Result};
use crate::policy::Policy;
use crate::{engine, report};

/// Show how the last turn ended, and whether that holds for this tree
///
/// Exits 0 only if this very tree is verified, and 4 if a question stands. Runs no check.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

const EXAMPLES: &str = "\
Examples:
  # What happened, and what to do next
  verify status
  # Give an unattended run an exit code
  claude -p \"Fix the cart\"; verify status";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let root = context.root()?;
        let status = context.gate().status(&root, context.in_agent)?;
        match self.format {
            Format::Json => say(report::json::status(&status)),
            Format::Text => {
                let mounts =
                    status.phase.locks_tests().then(|| mount_lines(context, &root, &status.policy));
                say(report::status::render(&status, &mounts.unwrap_or_default()));
            }
        }
        Ok(status.summary.outcome().into())
    }
}

/// Whether the locked folders are read-only in the containers, if the checks use any.
pub fn mount_lines(context: &Context, root: &Path, policy: &Policy) -> Vec<String> {
    let mounts = (!context.settings.no_container).then(|| engine::read_only_mount(root, policy));
    mounts.iter().flatten().map(ToString::to_string).collect()
}
