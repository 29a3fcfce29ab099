use std::io::{self, PipeReader};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use super::{Halt, Invocation, Process};
use crate::platform::process::ProcessGroup;

/// Processes that outlived the command that started them. Dropping this ends them.
#[derive(Debug)]
pub struct Leftovers(Whereabouts);

#[derive(Debug)]
enum Whereabouts {
    Here {
        group: ProcessGroup,
        output_closed: Receiver<()>,
    },
    /// Out of the reach of a signal; this command ends them.
    Elsewhere(Invocation),
}

impl Leftovers {
    const GRACE: Duration = Duration::from_millis(200);

    pub fn ended_by(command: Invocation) -> Self {
        Self(Whereabouts::Elsewhere(command))
    }

    pub(super) fn of(group: ProcessGroup, output: Option<PipeReader>) -> Option<Self> {
        let (closed, output_closed) = mpsc::channel();
        if let Some(mut output) = output {
            // A server would block, or die, on a pipe that nobody reads.
            let _ = std::thread::Builder::new().spawn(move || {
                let _ = io::copy(&mut output, &mut io::sink());
                let _ = closed.send(());
            });
        }
        group.has_members().then(|| Self(Whereabouts::Here { group, output_closed }))
    }
}

impl Drop for Leftovers {
    fn drop(&mut self) {
        match &self.0 {
            Whereabouts::Here { group, output_closed } => {
                group.terminate();
                let _ = output_closed.recv_timeout(Self::GRACE);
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
