use clap_complete::Shell;

use crate::cli::output::say;
use crate::cli::{Exit, grammar};

/// Print the completion script for a shell
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

const EXAMPLES: &str = "\
Examples:
  verify gen completions bash > ~/.local/share/bash-completion/completions/verify
  verify gen completions zsh > ~/.zfunc/_verify
  verify gen completions fish > ~/.config/fish/completions/verify.fish";

impl Args {
    pub fn run(self) -> Exit {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut grammar(), "verify", &mut script);
        say(String::from_utf8_lossy(&script).trim_end());
        Exit::Green
    }
}
