use super::output::say;
use super::{Context, Error, Exit, Result};
use crate::config;

/// Print the merged policy, and where each value came from
///
/// An origin is a file and a line. A built-in preset is named like `<python>`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print only this key and those below it
    key: Option<String>,
    /// Print an array of {key, value, origin}
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  # The whole policy, as TOML
  verify config
  # One check
  verify config checks.phpunit
  # The guarded globs, for a script
  verify config protect --json";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let mut settings = config::explain(&context.root()?)?;
        if let Some(key) = &self.key {
            let start = format!("{key}.");
            settings.retain(|setting| (setting.key.join(".") + ".").starts_with(&start));
            if settings.is_empty() {
                let message = format!("the policy does not set `{key}`");
                return Err(Error::usage(message, "run `verify config` to see what it sets"));
            }
        }
        if self.json {
            say(format_args!("{:#}", serde_json::json!(settings)));
        } else {
            say(config::to_toml(&settings).trim_end());
        }
        Ok(Exit::Green)
    }
}
