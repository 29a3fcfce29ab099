use std::io::{IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::context::environment;
use super::output::say;
use super::{Context, Error, Exit, Result};
use crate::agent::install::STOP_TIMEOUT;
use crate::agent::{
    self, Answer, Client, Environment, Event, Hook, Payload, Reply, Setting, Translation,
};
use crate::gate::{self, RunOptions};
use crate::policy::AgentName;

/// Answer an agent's hook; the generated settings call this
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The agent whose event is on standard input
    #[arg(value_parser = PossibleValuesParser::new(AgentName::ALL.map(AgentName::as_str)).map(|name| client(&name)))]
    agent: &'static Client,
    /// The event's name, in case its payload is unreadable
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// The hook's timeout; the answer comes before it
    #[arg(long, value_name = "SECONDS", default_value_t = STOP_TIMEOUT)]
    within: u64,
}

const EXAMPLES: &str = "\
Examples:
  # Answer the event in stop.json
  verify hook claude < stop.json";

impl Args {
    pub fn run(self, context: &Context) -> Result<Exit> {
        if std::io::stdin().is_terminal() {
            let help = "`verify gen AGENT` sets up the hooks, and `verify doctor` tries them";
            return Err(Error::usage("this command reads an event from standard input", help));
        }
        let event = self.event.as_deref();
        Ok(exchange(self.agent, event, &context.environment, |hook| self.serve(context, hook)))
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
        // A failed Stop leaves the turn open for the next one. A failed call leaves no record,
        // so the conversation is forgotten, and its next Stop finds the state lost.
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
            user_home: context.environment.user_home.clone(),
            program: std::env::current_exe().ok().map(|path| path.display().to_string()),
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
    let words: Vec<_> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let client = client(words.get(2).map_or("", String::as_str));
    let event = words.windows(2).find(|pair| pair[0] == "--event").map(|pair| pair[1].as_str());
    exchange(client, event, &environment(), |hook| agent::own_failure(hook, cause, true))
}

/// Answers a bare `verify` that was fed a hook's payload, as by a client that drops a hook's
/// arguments. The usage error would refuse every prompt there.
pub fn answer_bare_call() -> Option<Exit> {
    let mut input = std::io::stdin().lock();
    // A script's idle pipe must not hold up the usage text.
    let mut ready = [PollFd::new(&input, PollFlags::IN)];
    let patience = Timespec { tv_sec: 1, tv_nsec: 0 };
    let has_input = !input.is_terminal() && poll(&mut ready, Some(&patience)) == Ok(1);
    (has_input && Payload::read(&mut input, None, Path::new("")).is_sound()).then(|| {
        let text =
            "NOT VERIFIED: this client drops a hook's arguments; run `verify gen claude` again";
        send(serde_json::json!({"systemMessage": text}).into())
    })
}

/// The first client, for a name that is unknown.
fn client(name: &str) -> &'static Client {
    agent::CLIENTS.into_iter().find(|it| it.name.as_str() == name).unwrap_or(agent::CLIENTS[0])
}

/// Reads the payload, has `serve` reply to it, and answers in the client's form.
fn exchange(
    client: &Client,
    event: Option<&str>,
    environment: &Environment,
    serve: impl FnOnce(&Hook) -> Reply,
) -> Exit {
    let payload = Payload::read(std::io::stdin().lock(), event, &environment.cwd);
    send(match client.translate(&payload, environment) {
        Translation::Hook(hook) => client.answer(&payload, serve(&hook), environment),
        Translation::Answer(answer) => answer,
    })
}

fn send(answer: Answer) -> Exit {
    answer.json.into_iter().for_each(say);
    answer.objection.map_or(Exit::Green, |reason| {
        let _ = writeln!(std::io::stderr(), "{reason}");
        Exit::Block
    })
}
