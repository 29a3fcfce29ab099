use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use crate::platform::REPOSITORY_VARIABLES;
use crate::policy::Command;

/// A program to start on this machine.
#[derive(Debug, Clone)]
pub struct Invocation {
    pub program: OsString,
    pub args: Vec<String>,
    pub dir: PathBuf,
    /// Added to this process's own variables.
    pub env: BTreeMap<String, String>,
    /// Whether the program only relays work done elsewhere, as `docker exec` does. Its standard
    /// error is then kept apart, and it is asked to end by the closing of its standard input.
    pub is_client: bool,
}

impl Invocation {
    pub fn on_host(command: &Command, dir: &Path, env: &BTreeMap<String, String>) -> Self {
        let mut args = argv(command);
        let program = args.remove(0);
        let program = if program.contains('/') { dir.join(program).into() } else { program.into() };
        Self { program, args, dir: dir.to_owned(), env: env.clone(), is_client: false }
    }

    pub(super) fn expression(&self) -> duct::Expression {
        let mut env = self.env.clone();
        env.entry("PWD".into()).or_insert_with(|| self.dir.to_string_lossy().into_owned());
        let prepare = move |command: &mut std::process::Command| {
            for name in REPOSITORY_VARIABLES {
                command.env_remove(name);
            }
            command.envs(&env).process_group(0);
            Ok(())
        };
        duct::cmd(&self.program, &self.args).dir(&self.dir).unchecked().before_spawn(prepare)
    }
}

/// The program and arguments that run `command`.
pub fn argv(command: &Command) -> Vec<String> {
    match command {
        // The last word is the name under which the shell reports a missing program.
        Command::Shell(script) => ["/bin/sh", "-c", script, "sh"].map(String::from).into(),
        Command::Argv(words) => words.clone(),
    }
}
