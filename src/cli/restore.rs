use super::output::say;
use super::{Context, Error, Exit, Result};
use crate::engine::plain_line;
use crate::report::text::QUESTION_LIMIT;

const MOST_NOTES: usize = 10;

/// Undo the agent's violations, and keep a copy of what is replaced
///
/// Puts back locked, deleted, questioned and out-of-scope files as they were approved, and takes away new ones.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Undo the agent's changes to these files or folders only, violations or not; or bring back what it discarded there
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
}

const EXAMPLES: &str = "\
Examples:
  # Undo every violation of a lock or of the scope
  verify restore
  # Undo what the agent did to one file
  verify restore src/cart.py";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let root = context.root()?;
        let paths = context.gate().chosen_paths(&root, &context.cwd, &self.paths)?;
        let restored =
            context.gate().restore(&root, &context.cwd, paths.as_ref(), context.agent())?;
        let undone = &restored.undone;
        undone.put_back.iter().for_each(|path| say(format!("restored {path}")));
        undone.removed.iter().for_each(|path| say(format!("removed {path}")));
        for path in &undone.lost {
            say(format!(
                "ERROR restore: {path}: its earlier content is lost, or was not kept; put it back by hand, or have a human accept it"
            ));
        }
        if let Some(folder) = &undone.kept_in {
            say(format!(
                "what was there is kept in {}",
                folder.strip_prefix(&root).unwrap_or(folder).display()
            ));
        }
        if undone.put_back.is_empty() && undone.removed.is_empty() && undone.lost.is_empty() {
            let is_there = |path: &&String| {
                [&context.cwd, &root].iter().any(|from| from.join(path).symlink_metadata().is_ok())
            };
            if let Some(typo) = self.paths.iter().find(|path| !is_there(path)) {
                return Err(Error::usage(
                    format!("there is no {typo}, and no agent deleted it"),
                    "`verify status` lists the violations",
                ));
            }
            say(match (self.paths.is_empty(), restored.left.is_empty()) {
                (true, true) => "nothing to restore",
                (true, false) => "nothing to restore without a PATH",
                (false, _) => "nothing to restore: no agent has an unapproved change there",
            });
        }
        if restored.leaves_code {
            say("the changes to the code are left as they are; `verify run` checks them");
        }
        for finding in restored.left.iter().take(MOST_NOTES) {
            say(format!(
                "NOTE this still stands: {}",
                plain_line(&finding.to_string(), QUESTION_LIMIT)
            ));
        }
        if !restored.left.is_empty() {
            say("`verify restore PATH` undoes all of the agent's changes to a file");
        }
        Ok(if undone.lost.is_empty() { Exit::Green } else { Exit::Red })
    }
}
