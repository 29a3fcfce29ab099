use std::io::{self, PipeReader};
use std::thread;
use std::time::{Duration, Instant};

use super::watchdog::Watchdog;
use super::{Halt, Invocation, Process};
use crate::platform::process::ProcessGroup;

/// Nothing tells when a group has become empty, so it is asked this often.
const PROBE_PERIOD: Duration = Duration::from_millis(2);

/// Processes that outlived the command that started them. Dropping this ends them.
#[derive(Debug)]
pub struct Leftovers {
    whereabouts: Whereabouts,
    _watchdog: Option<Watchdog>,
}

#[derive(Debug)]
enum Whereabouts {
    Here(ProcessGroup),
    /// Out of the reach of a signal; this command ends them.
    Elsewhere(Invocation),
}

impl Leftovers {
    /// The time between TERM and KILL.
    pub const GRACE: Duration = Duration::from_millis(200);

    pub fn ended_by(command: Invocation) -> Self {
        Self {
            _watchdog: Watchdog::running(&command),
            whereabouts: Whereabouts::Elsewhere(command),
        }
    }

    pub(super) fn of(group: ProcessGroup, output: Option<PipeReader>) -> Option<Self> {
        if let Some(mut output) = output {
            // A server would block, or die, on a pipe that nobody reads.
            let _ = thread::Builder::new().spawn(move || io::copy(&mut output, &mut io::sink()));
        }
        let whereabouts = Whereabouts::Here(group);
        group.has_members().then(|| Self { whereabouts, _watchdog: Watchdog::over(group) })
    }
}

impl Drop for Leftovers {
    fn drop(&mut self) {
        match &self.whereabouts {
            Whereabouts::Here(group) => {
                let limit = Instant::now() + Self::GRACE;
                group.terminate();
                while group.has_members() && Instant::now() < limit {
                    thread::sleep(PROBE_PERIOD);
                }
                group.kill();
            }
            Whereabouts::Elsewhere(command) => {
                let limit = Instant::now() + Process::GRACE;
                let _ =
                    Halt::new().and_then(|halt| Process::start(command, limit, &halt)?.finish());
            }
        }
    }
}
