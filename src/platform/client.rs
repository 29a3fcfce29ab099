//! The process that started this hook, by which a conversation is known to be alive.

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

const SHELLS: [&str; 9] = ["sh", "bash", "dash", "zsh", "ksh", "fish", "tcsh", "nu", "env"];

/// The nearest process above this one that is no shell, nor the npm package's launcher.
pub fn client_process() -> Option<u32> {
    let launcher = std::env::var("VERIFY_LAUNCHER").ok().and_then(|id| id.parse().ok());
    let mut id = std::os::unix::process::parent_id();
    loop {
        let (parent, name) = describe(id)?;
        if launcher != Some(id)
            && !SHELLS.contains(&name.rsplit('/').next()?.trim_start_matches('-'))
        {
            return Some(id);
        }
        id = parent;
    }
}

pub fn is_alive(id: u32) -> bool {
    let process = id.try_into().ok().and_then(Pid::from_raw);
    process.is_some_and(|process| test_kill_process(process) != Err(Errno::SRCH))
}

/// The parent and the name of a process.
#[cfg(target_os = "linux")]
fn describe(id: u32) -> Option<(u32, String)> {
    let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
    Some((rest.split_whitespace().nth(1)?.parse().ok()?, name.to_owned()))
}

/// The parent and the name of a process.
#[cfg(not(target_os = "linux"))]
fn describe(id: u32) -> Option<(u32, String)> {
    let command = duct::cmd!("ps", "-o", "ppid=", "-o", "comm=", "-p", id.to_string());
    let line = command.stdin_null().stderr_null().read().ok()?;
    let (parent, name) = line.trim().split_once(' ')?;
    Some((parent.parse().ok()?, name.trim().to_owned()))
}
