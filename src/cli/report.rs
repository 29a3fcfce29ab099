use super::output::say;
use super::run::BaseFlags;
use super::{Context, Exit, Result};
use crate::gate::RunOptions;
use crate::report::{markdown, status, text};

/// Print Markdown for a pull request: the checks, the proof, and each question with its diff
///
/// It tells what is known of this tree, and runs no check. With --base it rechecks the branch.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    base: BaseFlags,
}

const EXAMPLES: &str = "\
Examples:
  # What the last turns left
  verify report
  # Describe a branch
  verify report --base main > report.md";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let gate = context.gate();
        if let Some(base) = self.base.into_base() {
            let options = RunOptions { reuse: false, ..context.run_options() };
            let (report, changes) =
                gate.run_against(&context.root_or_here(), &base, &options, &mut |_, _| {})?;
            say(markdown::render(&text::closing_line(&report), &report, &changes, None).trim_end());
            return Ok(report.outcome().into());
        }
        let root = context.root()?;
        let (known, changes) = gate.status_with_changes(&root, context.in_agent)?;
        say(markdown::render(
            status::headline(&known),
            &known.report,
            &changes,
            known.verdict.as_ref(),
        )
        .trim_end());
        Ok(known.summary.outcome().into())
    }
}
