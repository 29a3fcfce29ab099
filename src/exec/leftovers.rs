use std::io::{self, PipeReader};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::platform::process::ProcessGroup;

/// Processes that outlived the command that started them. Dropping this ends them.
#[derive(Debug)]
pub struct Leftovers {
    group: ProcessGroup,
    output_closed: Receiver<()>,
}

impl Leftovers {
    const GRACE: Duration = Duration::from_millis(200);

    pub(super) fn of(group: ProcessGroup, output: Option<PipeReader>) -> Option<Self> {
        let (closed, output_closed) = mpsc::channel();
        if let Some(mut output) = output {
            // A server would block, or die, on a pipe that nobody reads.
            let _ = std::thread::Builder::new().spawn(move || {
                let _ = io::copy(&mut output, &mut io::sink());
                let _ = closed.send(());
            });
        }
        group.has_members().then(|| Self { group, output_closed })
    }
}

impl Drop for Leftovers {
    fn drop(&mut self) {
        self.group.terminate();
        let _ = self.output_closed.recv_timeout(Self::GRACE);
        self.group.kill();
    }
}
