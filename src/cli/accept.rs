use anstyle::AnsiColor;

use super::output::say;
use super::{Context, Exit, Result};
use crate::gate::Summary;
use crate::report::diff;
use crate::report::words::count;

/// Show the agent's guarded changes, and approve them; only a human can
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The files or folders to approve [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Show the changes, and approve nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
}

const EXAMPLES: &str = "\
Examples:
  # Review what waits
  verify accept --dry-run
  # Approve one file
  verify accept tests/test_cart.py
  # Approve all, also after the state was lost
  verify accept";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (root, gate) = (context.root()?, context.gate());
        let is_human = context.require_human(&root, "verify accept");
        let shows_private = is_human.is_ok();
        let paths = gate.chosen_paths(&root, &context.cwd, &self.paths)?;
        // The lock is gone before anything is printed, since a pager may keep the output waiting.
        let accepted = if self.dry_run {
            gate.waiting(&root, paths.as_ref(), context.in_agent)?
        } else {
            is_human?;
            gate.accept(&root, paths.as_ref())?
        };
        accepted
            .shown
            .iter()
            .flat_map(|change| diff::lines(change, shows_private))
            .for_each(|line| show(&line));
        let files = count(accepted.shown.len(), "file");
        say(match accepted.lost {
            Some(cause) if self.dry_run => {
                format!("the state was lost ({cause}); review the project with git")
            }
            Some(_) => "accepted the project as it stands; run `verify run` to check it".to_owned(),
            None if accepted.shown.is_empty() => "no guarded change waits".to_owned(),
            None if self.dry_run => {
                format!("{files} to approve with `verify accept`, or to undo with `verify restore`")
            }
            None if gate.status(&root, false).is_ok_and(|it| it.summary == Summary::Verified) => {
                format!("accepted {files}; this tree is verified")
            }
            None => format!("accepted {files}; run `verify run` to check the project"),
        });
        Ok(Exit::Green)
    }
}

fn show(line: &str) {
    let color = match line.chars().next() {
        Some('+') => Some(AnsiColor::Green),
        Some('-') => Some(AnsiColor::Red),
        Some('@') => Some(AnsiColor::Cyan),
        _ => None,
    };
    let style = color.map(AnsiColor::on_default).unwrap_or_default();
    say(format!("{style}{line}{style:#}"));
}
