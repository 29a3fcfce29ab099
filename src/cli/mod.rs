//! The command line. It owns the environment and the streams.

mod accept;
mod config;
mod context;
mod doctor;
mod escalate;
mod exit;
mod format;
mod generate;
mod hook;
mod init;
mod lint_config;
mod log;
mod output;
mod phase;
mod report;
mod restore;
mod run;
mod settings;
mod status;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use context::Context;
use exit::{Error, Exit, Result};
use settings::Settings;

/// Holds a coding agent to your checks.
///
/// A turn that changed code ends green on unweakened checks, or you are told that it did not.
#[derive(Debug, Parser)]
#[command(name = "verify", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: settings::GlobalFlags,
}

const EXAMPLES: &str = "\
Examples:
  # Write a verify.toml for this project
  verify init
  # Run its checks
  verify run
  # Hold Claude Code to them; or codex, gemini, copilot
  verify gen claude
  # See how the last turn ended
  verify status

Exit codes: 0 green, 1 red, 2 wrong usage or invalid policy, 3 could not run, 4 to review.";

#[derive(Debug, Subcommand)]
enum Command {
    Init(init::Args),
    Run(run::Args),
    LintConfig(lint_config::Args),
    Config(config::Args),
    #[command(subcommand, name = "gen")]
    Generate(generate::Target),
    Status(status::Args),
    Report(report::Args),
    Log(log::Args),
    Phase(phase::Args),
    Accept(accept::Args),
    Restore(restore::Args),
    Escalate(escalate::Args),
    Doctor(doctor::Args),
    Hook(hook::Args),
}

/// The grammar of the command line, for manual pages, completions and the tests of the docs.
pub fn grammar() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    let is_hook = std::env::args_os().nth(1).is_some_and(|word| word == "hook")
        && !std::io::stdin().is_terminal();
    if std::env::args_os().len() == 1
        && let Some(exit) = hook::answer_bare_call()
    {
        return exit.into();
    }
    let cli = match Cli::try_parse() {
        Err(error) if is_hook && error.use_stderr() => {
            return hook::answer_failure(&error.to_string()).into();
        }
        parsed => parsed.unwrap_or_else(|error| error.exit()),
    };
    match cli.run() {
        Ok(exit) => exit,
        Err(error) if is_hook => hook::answer_failure(&error.report.to_string()),
        Err(error) => error.print(),
    }
    .into()
}

impl Cli {
    fn run(self) -> Result<Exit> {
        let run_flags = match &self.command {
            Command::Run(args) => Some(&args.flags),
            _ => None,
        };
        let context = Context::new(Settings::load(&self.flags, run_flags)?)?;
        self.command.run(&context)
    }
}

impl Command {
    fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Init(args) => args.run(context),
            Self::Run(args) => args.run(context),
            Self::LintConfig(args) => args.run(context),
            Self::Config(args) => args.run(context),
            Self::Generate(target) => target.run(context),
            Self::Status(args) => args.run(context),
            Self::Report(args) => args.run(context),
            Self::Log(args) => args.run(context),
            Self::Phase(args) => args.run(context),
            Self::Accept(args) => args.run(context),
            Self::Restore(args) => args.run(context),
            Self::Escalate(args) => args.run(context),
            Self::Doctor(_) => doctor::run(context),
            Self::Hook(args) => args.run(context),
        }
    }
}
