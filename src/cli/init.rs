use std::io::Write;
use std::path::Path;

use super::output::{say, say_next_steps};
use super::{Context, Error, Exit, Result};
use crate::agent::{self, Client};
use crate::config;
use crate::init::{self, Options, Proposal};
use crate::policy::POLICY_FILE;
use crate::state::work_folder;

/// Write a verify.toml for the project in this folder
///
/// Detects the stacks here and in subfolders, the checks that their CI runs, and the Compose
/// service that mounts them. It names what it leaves out, and overwrites nothing.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print the policy and write nothing
    #[arg(long)]
    print: bool,
    /// Skip detection: this shell command runs the tests
    #[arg(long, value_parser = not_blank)]
    command: Option<String>,
    /// Run the checks on the host, even if a Compose service mounts the project
    #[arg(long)]
    no_container: bool,
}

const EXAMPLES: &str = "\
Examples:
  # Detect the project and write verify.toml
  verify init
  # See what it would write
  verify init --print
  # For a language with no preset
  verify init --command 'zig build test'";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let root = &context.cwd;
        let file = root.join(POLICY_FILE);
        if !self.print && file.symlink_metadata().is_ok() {
            let help = "edit it, or see what a new one would hold with `verify init --print`";
            return Err(Error::usage(format!("{POLICY_FILE} already exists"), help));
        }
        let compose_files = std::env::var("COMPOSE_FILE").ok();
        let options = Options {
            command: self.command.as_deref(),
            no_container: self.no_container,
            compose_files: compose_files.as_deref(),
        };
        let Proposal { policy, found, left_out, advice } = init::propose(root, options)
            .ok_or_else(|| {
                Error::usage(
                    format!("found no project to check in {}", root.display()),
                    "name the command that runs the tests: verify init --command 'make test'",
                )
            })?;
        config::load_from(&|_| Ok(policy.clone().into()))?;
        if self.print {
            say(policy.trim_end());
            return Ok(Exit::Green);
        }
        fs_err::write(work_folder(root, "")?.join(init::SCHEMA_FILE), config::schema())?;
        fs_err::File::create_new(file)?.write_all(policy.as_bytes())?;
        say(format!("Wrote {POLICY_FILE}.\n  {}", found.join("\n  ")));
        if !left_out.is_empty() {
            say(format!(
                "\nLeft out; add as [checks.NAME] what the agent must pass:\n  {}",
                left_out.join("\n  ")
            ));
        }
        let try_them =
            "run `verify run` to try the checks; mend a red one, or set its `enabled = false`";
        say_next_steps(advice.into_iter().chain([try_them.to_owned()]).chain(wiring_steps(root)));
        Ok(Exit::Green)
    }
}

/// One step for each agent that the project shows signs of.
fn wiring_steps(root: &Path) -> Vec<String> {
    let step = |client: &Client| {
        format!("run `verify gen {}` to hold {} to them", client.name.as_str(), client.title)
    };
    match &agent::seen_in(root)[..] {
        [] => vec![step(agent::CLIENTS[0])],
        seen => seen.iter().map(|client| step(client)).collect(),
    }
}

fn not_blank(command: &str) -> std::result::Result<String, &'static str> {
    if command.trim().is_empty() { Err("the command is empty") } else { Ok(command.to_owned()) }
}
