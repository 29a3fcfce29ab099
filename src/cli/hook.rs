use std::io::{IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::context::user_settings;
use super::output::say;
use super::{Context, Error, Exit, Result};
use crate::agent::claude::hook::{self, Answer, BLOCKS_IN_A_ROW, Payload, Setting};
use crate::agent::claude::wiring::{BLOCK_CAP, CLIENT_TIMEOUT, Event};
use crate::gate::{self, RunOptions};

/// Answer an agent's hook; the generated settings call this
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The agent whose event is on standard input
    agent: Agent,
    /// The event's name, in case its payload is unreadable
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// The hook's timeout; the answer comes before it
    #[arg(long, value_name = "SECONDS", default_value_t = CLIENT_TIMEOUT)]
    within: u64,
}

const EXAMPLES: &str = "\
Examples:
  # Answer the event in stop.json
  verify hook claude < stop.json";

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Agent {
    Claude,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Agent::Claude = self.agent;
        if std::io::stdin().is_terminal() {
            let help = "`verify gen claude` sets up the hooks, and `verify doctor` tries them";
            return Err(Error::usage("this command reads an event from standard input", help));
        }
        let setting = self.setting(context);
        let payload =
            Payload::read(std::io::stdin().lock(), context.session.as_deref(), &context.cwd);
        let Some(event) = payload.event(self.event.as_deref()) else { return Ok(Exit::Green) };
        let gate = context.gate();
        let served =
            panic::catch_unwind(AssertUnwindSafe(|| hook::serve(&gate, event, &payload, setting)));
        let cause = match served {
            Ok(Ok(answer)) => return Ok(reply(&answer)),
            Ok(Err(gate::Error::Interrupted(_))) => {
                return Ok(reply(&Answer::Halt(
                    "NOT VERIFIED: the checks were interrupted".to_owned(),
                )));
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it crashed, which is a bug in verify".to_owned(),
        };
        // A turn that Stop could not judge stays open. A call that went unrecorded is lost.
        let is_call =
            matches!(event, Event::PreToolUse | Event::PostToolUse | Event::PostToolUseFailure);
        let is_on_record = !is_call || gate.forget(&payload.session_id);
        Ok(reply(&hook::own_failure(event, &payload, &cause, is_on_record)))
    }

    fn setting(&self, context: &Context) -> Setting {
        // Ending the checks and scanning the tree again take time too.
        let within = Duration::from_secs(self.within.min(u32::MAX.into()));
        let margin =
            (within / 10).clamp(Duration::from_secs(5), Duration::from_secs(60)).min(within / 2);
        let cap = std::env::var(BLOCK_CAP).ok().and_then(|cap| cap.parse().ok());
        Setting {
            home: std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from),
            user_home: super::settings::home(),
            user_settings: user_settings(),
            options: RunOptions {
                deadline: Some(Instant::now() + within.saturating_sub(margin)),
                ..context.run_options()
            },
            until_green: context.settings.until_green,
            blocks_in_a_row: cap.filter(|cap| *cap > 0).unwrap_or(BLOCKS_IN_A_ROW),
        }
    }
}

/// Answers a hook that could not even start. A usage error's exit code would block every event.
pub fn answer_failure(cause: &str) -> Exit {
    let payload = Payload::read(std::io::stdin().lock(), None, &PathBuf::new());
    let event = payload.event(None);
    event.map_or(Exit::Green, |event| reply(&hook::own_failure(event, &payload, cause, true)))
}

fn reply(answer: &Answer) -> Exit {
    answer.json().into_iter().for_each(say);
    answer.objection().map_or(Exit::Green, |reason| {
        let _ = writeln!(std::io::stderr(), "{reason}");
        Exit::Block
    })
}
