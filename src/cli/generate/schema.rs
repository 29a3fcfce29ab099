use crate::cli::context::say;
use crate::cli::{Context, Exit, Result};
use crate::config;

/// Print the JSON Schema of verify.toml, for editors
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

const EXAMPLES: &str = "\
Examples:
  # For a verify.toml that starts with `#:schema verify.schema.json`
  verify gen schema > verify.schema.json";

impl Args {
    #[expect(
        clippy::unused_self,
        clippy::unnecessary_wraps,
        reason = "all commands share this form"
    )]
    pub fn run(self, _: &Context) -> Result<Exit> {
        say(config::schema().trim_end());
        Ok(Exit::Green)
    }
}
