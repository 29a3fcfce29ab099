use std::path::PathBuf;

use crate::cli::output::say;
use crate::cli::{Exit, Result, grammar};

/// Print the manual page, or write one page per command
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Write verify.1, verify-run.1 and the others into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  verify gen man | man -l -
  verify gen man --out ~/.local/share/man/man1";

impl Args {
    pub fn run(self) -> Result<Exit> {
        let command = grammar().disable_help_subcommand(true);
        if let Some(folder) = self.out {
            fs_err::create_dir_all(&folder)?;
            clap_mangen::generate_to(command, &folder)?;
            say(format!("wrote the manual pages to {}", folder.display()));
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(command).render(&mut page)?;
            say(String::from_utf8_lossy(&page).trim_end());
        }
        Ok(Exit::Green)
    }
}
