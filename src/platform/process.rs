//! Opening and waiting on pipes, and signalling process groups.

use std::io::{self, PipeReader, PipeWriter};
use std::sync::{PoisonError, RwLock};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{
    Pid, Signal, WaitOptions, kill_process_group, test_kill_process_group, waitpgid,
};

/// macOS opens a pipe and marks it close-on-exec in two steps. A child that another thread started
/// between them would hold the pipe open, so the two take turns.
static SPAWNING: RwLock<()> = RwLock::new(());

/// A pipe that no child started through [`spawning`] inherits by accident.
#[expect(clippy::disallowed_methods)]
pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let _alone = cfg!(target_vendor = "apple")
        .then(|| SPAWNING.write().unwrap_or_else(PoisonError::into_inner));
    io::pipe()
}

/// Calls `start`, which starts a child and does not wait for it, while no [`pipe`] is half open.
pub fn spawning<T>(start: impl FnOnce() -> T) -> T {
    let _shared = SPAWNING.read().unwrap_or_else(PoisonError::into_inner);
    start()
}

/// Waits until a pipe has bytes or is closed, or until `limit`. Tells which ones are ready.
pub fn wait_for_pipes<const N: usize>(
    pipes: [Option<&PipeReader>; N],
    limit: Instant,
) -> io::Result<[bool; N]> {
    let mut watched: Vec<_> =
        pipes.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    // macOS takes the wait as a 32-bit count of milliseconds.
    let wait = limit.saturating_duration_since(Instant::now());
    let wait = Timespec {
        tv_sec: wait.as_secs().min(86_400).cast_signed(),
        tv_nsec: wait.subsec_nanos().into(),
    };
    rustix::io::retry_on_intr(|| poll(&mut watched, Some(&wait)))?;
    let mut ready = watched.iter().map(|pipe| !pipe.revents().is_empty());
    Ok(pipes.map(|pipe| pipe.is_some() && ready.next() == Some(true)))
}

/// How many bytes can be read from `pipe` without waiting.
pub fn bytes_in_pipe(pipe: &PipeReader) -> io::Result<u64> {
    Ok(rustix::io::ioctl_fionread(pipe)?)
}

/// Makes orphans our children. The first process of a container may never clear away dead ones.
pub fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

/// A process and all that it started. Signalling a group that is gone does nothing.
#[derive(Debug, Clone, Copy)]
pub struct ProcessGroup(Pid);

impl ProcessGroup {
    pub fn led_by(pid: u32) -> Option<Self> {
        Pid::from_raw(pid.try_into().ok()?).map(Self)
    }

    pub fn id(self) -> u32 {
        self.0.as_raw_nonzero().get().cast_unsigned()
    }

    pub fn terminate(self) {
        let _ = kill_process_group(self.0, Signal::TERM);
        // A process that was stopped for touching the terminal acts on nothing until it resumes.
        let _ = kill_process_group(self.0, Signal::CONT);
    }

    pub fn kill(self) {
        let _ = kill_process_group(self.0, Signal::KILL);
    }

    /// Orphans that have ended do not count, given [`adopt_orphans`].
    pub fn has_members(self) -> bool {
        while let Ok(Some(_)) = waitpgid(self.0, WaitOptions::NOHANG) {}
        test_kill_process_group(self.0).is_ok()
    }
}
