use std::collections::BTreeMap;
use std::io::PipeWriter;
use std::path::Path;
use std::time::Duration;

use super::{Invocation, Process, argv};
use crate::platform::process::{ProcessGroup, pipe, spawning};
use crate::policy::Command;

/// Runs a command if this process dies, even by KILL. Dropping it calls that off.
#[derive(Debug)]
pub struct Watchdog {
    shell: duct::Handle,
    /// The shell waits for this pipe to close, which the kernel does when this process dies.
    _lifeline: PipeWriter,
}

impl Watchdog {
    /// The shell has a process group of its own, so it outlives a signal to ours.
    pub fn running(command: &Invocation) -> Option<Self> {
        let mut words = argv(&Command::Shell(r#"read -r _; exec "$@""#.into()));
        words.push(command.program.to_str()?.to_owned());
        words.extend_from_slice(&command.args);
        let shell = Invocation::on_host(&Command::Argv(words), &command.dir, &command.env);
        let (input, lifeline) = pipe().ok()?;
        let shell = shell.expression().stdin_file(input).stdout_null().stderr_null();
        Some(Self { shell: spawning(|| shell.start()).ok()?, _lifeline: lifeline })
    }

    /// Ends a process group of this machine.
    pub fn over(group: ProcessGroup) -> Option<Self> {
        let script = Command::Shell(ending_script(group.id(), Process::GRACE));
        Self::running(&Invocation::on_host(&script, Path::new("/"), &BTreeMap::new()))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.shell.kill().and_then(|()| self.shell.wait());
    }
}

/// A script that ends a process group: TERM, then KILL.
pub fn ending_script(group: u32, grace: Duration) -> String {
    format!("kill -TERM -{group} && sleep {}; kill -KILL -{group}", grace.as_secs_f32())
}
