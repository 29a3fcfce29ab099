use super::output::say;
use super::{Context, Error, Exit, Result};
use crate::engine::plain_line;

const REASON_LIMIT: usize = 1000;

/// For an agent: end this turn unverified, and tell the human why
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What stands in the way
    #[arg(required = true)]
    why: Vec<String>,
}

const EXAMPLES: &str = "\
Examples:
  # Hand over a contradiction
  verify escalate \"test_total expects 100, but the spec says 90\"";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let why = plain_line(&self.why.join(" "), REASON_LIMIT);
        if why.is_empty() {
            return Err(Error::usage("the reason is empty", "say what stands in the way"));
        }
        let gate = context.gate();
        match (context.root(), &context.session) {
            // Outside a project there is no inbox to leave word in.
            (Err(_), Some(session)) => {
                let mut conversation = gate.conversation(session, &context.cwd, None, true)?;
                conversation.escalate(why);
                conversation.save()?;
            }
            (root, session) => gate.escalate(&root?, session.as_deref(), why)?,
        }
        say("Escalated. Stop now: the turn will end NOT VERIFIED, and the human will read why.");
        Ok(Exit::Green)
    }
}
