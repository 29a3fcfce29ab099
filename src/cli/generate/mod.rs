mod claude;
mod completions;
mod compose;
mod github;
mod man;
mod schema;

use super::{Context, Exit, Result};

/// Generate hooks, a CI workflow and other files from the policy
#[derive(Debug, clap::Subcommand)]
#[command(after_help = EXAMPLES)]
pub enum Target {
    Claude(claude::Args),
    Compose(compose::Args),
    Github(github::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Man(man::Args),
}

const EXAMPLES: &str = "\
Examples:
  # Hold Claude Code to the policy
  verify gen claude
  # Recheck each pull request
  verify gen github";

impl Target {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Claude(args) => args.run(context),
            Self::Compose(args) => args.run(context),
            Self::Github(args) => args.run(context),
            Self::Schema(_) => Ok(schema::run()),
            Self::Completions(args) => Ok(args.run()),
            Self::Man(args) => args.run(),
        }
    }
}
