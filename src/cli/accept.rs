use anstyle::AnsiColor;
use similar::TextDiff;

use super::context::say;
use super::{Context, Exit, Result};
use crate::gate::Accepted;
use crate::policy::{EntryKind, Version};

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
        let mut count = 0;
        let lost = context.gate().accept(&root, paths.as_ref(), self.dry_run, &mut |change| {
            count += 1;
            show(&change);
        })?;
        let files = if count == 1 { "1 file".to_owned() } else { format!("{count} files") };
        say(match (self.dry_run, count, lost) {
            (true, _, Some(cause)) => {
                format!("the state was lost ({cause}); review the project with git")
            }
            (false, _, Some(_)) => {
                "accepted the project as it stands; run `verify run` to check it".to_owned()
            }
            (_, 0, None) => "no guarded change waits".to_owned(),
            (true, ..) => {
                format!("{files} to approve with `verify accept`, or to undo with `verify restore`")
            }
            (false, ..) => format!("accepted {files}; run `verify run` to check the project"),
        });
        Ok(Exit::Green)
    }
}

fn show(change: &Accepted) {
    let Accepted { path, before, after } = change;
    let kinds = [kind(before.0), kind(after.0)];
    let [was, is] =
        kinds.map(|kind| if kinds[0] == kinds[1] { String::new() } else { format!(" ({kind})") });
    say(format!("--- approved/{path}{was}\n+++ current/{path}{is}"));
    let text = |(version, bytes): &(Version, Option<Vec<u8>>)| match (version, bytes) {
        (None, _) => Some(String::new()),
        (_, bytes) => bytes
            .as_ref()
            .filter(|bytes| !bytes.contains(&0))
            .map(|bytes| String::from_utf8_lossy(bytes).into_owned()),
    };
    let (Some(before), Some(after)) = (text(before), text(after)) else {
        return say("(binary, or too large to show)");
    };
    let diff = TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(&before, &after);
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
