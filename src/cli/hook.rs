use std::io::{IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use super::context::environment;
use super::output::say;
use super::{Context, Error, Exit, Result};
use crate::agent::claude::Claude;
use crate::agent::claude::wiring::CLIENT_TIMEOUT;
use crate::agent::{self, Answer, Client, Event, Hook, Payload, Reply, Setting};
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
        let environment = environment();
        let payload = Payload::read(std::io::stdin().lock(), self.event.as_deref(), &context.cwd);
        let Some(hook) = Claude.translate(&payload, &environment) else { return Ok(Exit::Green) };
        let reply = self.serve(context, &hook);
        Ok(send(Claude.answer(&hook, reply, &environment)))
    }

    fn serve(&self, context: &Context, hook: &Hook) -> Reply {
        let (gate, setting) = (context.gate(), self.setting(context));
        let served = panic::catch_unwind(AssertUnwindSafe(|| agent::serve(&gate, hook, setting)));
        let cause = match served {
            Ok(Ok(reply)) => return reply,
            Ok(Err(gate::Error::Interrupted(_))) => {
                return Reply::Halt("NOT VERIFIED: the checks were interrupted".to_owned());
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it crashed, which is a bug in verify".to_owned(),
        };
        // A turn that Stop could not judge stays open. A call that went unrecorded is lost.
        let is_call = matches!(hook.event, Event::CallBegins(_) | Event::CallEnds(_));
        let is_on_record = !is_call || gate.forget(&hook.session);
        agent::own_failure(hook, &cause, is_on_record)
    }

    fn setting(&self, context: &Context) -> Setting {
        // Ending the checks and scanning the tree again take time too.
        let within = Duration::from_secs(self.within.min(u32::MAX.into()));
        let margin =
            (within / 10).clamp(Duration::from_secs(5), Duration::from_secs(60)).min(within / 2);
        Setting {
            user_home: super::settings::home(),
            options: RunOptions {
                deadline: Some(Instant::now() + within.saturating_sub(margin)),
                ..context.run_options()
            },
            until_green: context.settings.until_green,
        }
    }
}

/// Answers a hook that could not even start. A usage error's exit code would block every event.
pub fn answer_failure(cause: &str) -> Exit {
    let environment = environment();
    let payload = Payload::read(std::io::stdin().lock(), None, &environment.cwd);
    let Some(hook) = Claude.translate(&payload, &environment) else { return Exit::Green };
    send(Claude.answer(&hook, agent::own_failure(&hook, cause, true), &environment))
}

fn send(answer: Answer) -> Exit {
    answer.json.into_iter().for_each(say);
    answer.objection.map_or(Exit::Green, |reason| {
        let _ = writeln!(std::io::stderr(), "{reason}");
        Exit::Block
    })
}
