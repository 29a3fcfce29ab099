use crate::cli::Exit;
use crate::cli::output::say;
use crate::config;

/// Print the JSON Schema of verify.toml, for editors
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

const EXAMPLES: &str = "\
Examples:
  # For a verify.toml that starts with `#:schema verify.schema.json`
  verify gen schema > verify.schema.json";

pub fn run() -> Exit {
    say(config::schema().trim_end());
    Exit::Green
}
