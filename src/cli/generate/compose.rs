use crate::cli::output::say;
use crate::cli::{Context, Error, Exit, Result};
use crate::engine;

/// Write the Compose override that mounts the locked folders read-only
///
/// It covers the folders that `[protect]` locks whole, in each service that mounts the project.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print the override and write nothing
    #[arg(long)]
    print: bool,
}

const EXAMPLES: &str = "\
Examples:
  # Write it, and print the command that applies it
  verify gen compose
  # See what it would mount
  verify gen compose --print";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (root, policy) = context.project()?;
        if policy.checks.iter().all(|check| check.container.is_none()) {
            let help = "set `container` to a Compose service, in [defaults] or in a check";
            return Err(Error::usage("no check runs in a container", help));
        }
        let overrides = engine::read_only_overrides(&root, &policy).map_err(|cause| {
            Error::could_not_run(cause, "`docker compose config` must work in this project")
        })?;
        if overrides.is_empty() {
            return Err(Error::usage(
                "no service mounts a folder that is locked whole",
                "name an existing folder in [protect], as in tests = [\"tests/**\"]",
            ));
        }
        for (index, file) in overrides.iter().enumerate() {
            if self.print {
                let separator = if index == 0 { "" } else { "---\n" };
                say(format_args!("{separator}{}", file.yaml.trim_end()));
            } else {
                file.write(&root)?;
                say(format_args!("Wrote {}. Apply it from the project's root with:", file.path));
                say(format_args!("  {}", file.command(&root)));
            }
        }
        Ok(Exit::Green)
    }
}
