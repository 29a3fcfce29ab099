//! Short calls to the `docker` client, whose faults come back in words that say what to do.

use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use crate::exec::{Ending, Halt, Invocation, Process};

/// How long the engine may take to answer a question.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// The client is a Go program that lives for a moment. These spare it some of its start-up.
const LEAN_CLIENT: [(&str, &str); 2] = [("GOGC", "800"), ("GOMAXPROCS", "1")];

const START_DAEMON: &str =
    if cfg!(target_os = "macos") { "open -a Docker" } else { "sudo systemctl start docker" };

#[derive(Debug, Clone, Copy)]
pub struct Docker<'a> {
    pub halt: &'a Halt,
    pub deadline: Option<Instant>,
}

pub fn docker<S: Into<String>>(dir: &Path, args: impl IntoIterator<Item = S>) -> Invocation {
    let args: Vec<String> = args.into_iter().map(Into::into).collect();
    // Compose would also put these into the files that it reads.
    let is_compose = args.first().is_some_and(|word| word == "compose");
    let env = LEAN_CLIENT.iter().filter(|_| !is_compose);
    Invocation {
        program: "docker".into(),
        args,
        dir: dir.to_owned(),
        env: env.map(|&(name, value)| (name.to_owned(), value.to_owned())).collect(),
        is_client: true,
    }
}

impl Docker<'_> {
    /// The standard output of a call that succeeds.
    pub fn ask(&self, call: &Invocation) -> Result<String, String> {
        let patience = Instant::now() + PATIENCE;
        let limit = self.deadline.map_or(patience, |deadline| deadline.min(patience));
        let mut answer = Vec::new();
        let finished = Process::start(call, limit, self.halt).and_then(|mut process| {
            process.read_to_end(&mut answer)?;
            process.finish()
        });
        let finished = finished.map_err(|error| not_started(&error))?;
        match finished.ending {
            Ending::Exited(0) => Ok(String::from_utf8_lossy(&answer).into_owned()),
            Ending::TimedOut => Err("the Docker daemon does not answer; try `docker info`".into()),
            _ => Err(explain(&finished.client_said)),
        }
    }

    pub fn ask_json<T: DeserializeOwned>(&self, call: &Invocation) -> Result<T, String> {
        serde_json::from_str(&self.ask(call)?)
            .map_err(|error| format!("cannot read the answer of docker: {error}"))
    }
}

fn not_started(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "docker is not installed; install it, or set \
                                    VERIFY_NO_CONTAINER=1 to run the checks on this machine"
            .into(),
        _ => format!("cannot start docker: {error}"),
    }
}

/// What the client wrote to standard error, as a cause and its cure.
pub fn explain(client_said: &str) -> String {
    let lower = client_said.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let last_line =
        client_said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it failed");
    if says(&["connect to the docker", "error during connect"]) {
        if says(&["permission denied", "operation not permitted"]) {
            "no access to the Docker daemon; allow its socket in the sandbox, or run \
             `sudo usermod -aG docker $USER` and log in again"
                .into()
        } else {
            format!("the Docker daemon is not running; start it, as with `{START_DAEMON}`")
        }
    } else if let Some(service) = last_line.strip_prefix("no such service: ") {
        format!(
            "the Compose file has no service {service:?}; correct `container`, or its `profile`; \
             `docker compose config --services` lists them"
        )
    } else if says(&["no configuration file provided"]) {
        "there is no Compose file; name it with `container = { service = …, files = […] }`".into()
    } else if says(&[
        "not a docker command",
        "unknown command",
        "unknown shorthand flag",
        "unknown flag",
    ]) {
        "`docker compose` is not installed; install the Compose plugin, version 2 or later".into()
    } else {
        format!("docker: {last_line}")
    }
}
