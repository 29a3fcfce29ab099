use std::time::Duration;

use anstyle::AnsiColor;
use similar::TextDiff;

use super::output::say;
use super::{Context, Exit, Result};
use crate::gate::Accepted;
use crate::policy::{EntryKind, Version};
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
        let root = context.root()?;
        if !self.dry_run {
            context.require_human(&root, "verify accept")?;
        }
        let paths = context.chosen_paths(&root, &self.paths)?;
        let mut shown = 0;
        let lost = context.gate().accept(&root, paths.as_ref(), self.dry_run, &mut |change| {
            shown += 1;
            show(&change);
        })?;
        let files = count(shown, "file");
        say(match lost {
            Some(cause) if self.dry_run => {
                format!("the state was lost ({cause}); review the project with git")
            }
            Some(_) => "accepted the project as it stands; run `verify run` to check it".to_owned(),
            None if shown == 0 => "no guarded change waits".to_owned(),
            None if self.dry_run => {
                format!("{files} to approve with `verify accept`, or to undo with `verify restore`")
            }
            None => format!("accepted {files}; run `verify run` to check the project"),
        });
        Ok(Exit::Green)
    }
}

fn show(change: &Accepted) {
    let Accepted { path, before, after } = change;
    let (was, is) = (kind(before.0), kind(after.0));
    let label = |kind| if was == is { String::new() } else { format!(" ({kind})") };
    say(format!("--- approved/{path}{}\n+++ current/{path}{}", label(was), label(is)));
    match (text(before), text(after)) {
        (Some(before), Some(after)) => show_lines(&before, &after),
        _ => say("(binary, or too large to show)"),
    }
}

/// An absent file is empty.
fn text((version, bytes): &(Version, Option<Vec<u8>>)) -> Option<String> {
    if version.is_none() {
        return Some(String::new());
    }
    let bytes = bytes.as_ref().filter(|bytes| !bytes.contains(&0))?;
    Some(String::from_utf8_lossy(bytes).into_owned())
}

fn show_lines(before: &str, after: &str) {
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(before, after);
    for line in diff.unified_diff().to_string().lines() {
        let color = match line.chars().next() {
            Some('+') => Some(AnsiColor::Green),
            Some('-') => Some(AnsiColor::Red),
            Some('@') => Some(AnsiColor::Cyan),
            _ => None,
        };
        let style = color.map(AnsiColor::on_default).unwrap_or_default();
        // An escape code in the agent's text could hide a line from the one who reviews it.
        let line = line.replace(|letter: char| letter.is_control() && letter != '\t', "\u{fffd}");
        say(format!("{style}{line}{style:#}"));
    }
}

fn kind(version: Version) -> &'static str {
    match version.map(|entry| entry.kind) {
        None => "absent",
        Some(EntryKind::File) => "file",
        Some(EntryKind::Executable) => "executable",
        Some(EntryKind::Link) => "link",
    }
}
