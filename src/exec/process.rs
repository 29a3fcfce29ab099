use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::watchdog::Watchdog;
use super::{Halt, Invocation, Leftovers};
use crate::platform::process::{
    ProcessGroup, adopt_orphans, bytes_in_pipe, pipe, spawning, wait_for_pipes,
};

/// How long output may still arrive after the command's own end, as through a `tee`.
const LINGER: Duration = Duration::from_millis(100);

/// How long a command runs before it gets a watchdog, which costs as much as the quickest check.
const UNWATCHED: Duration = Duration::from_millis(20);

/// How many bytes are kept of a client's standard error.
const LAST_WORDS: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// By a signal that was not ours.
    Killed(i32),
    TimedOut,
    Halted,
}

#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    pub leftovers: Option<Leftovers>,
    /// The standard error of a client.
    pub client_said: String,
}

/// A running command. Reading it yields its two streams, merged, and enforces its time limit.
#[derive(Debug)]
pub struct Process<'a> {
    group: ProcessGroup,
    halt: &'a Halt,
    /// `None` once closed.
    output: Option<PipeReader>,
    /// Closes when the command itself ends; `None` after that.
    alive: Option<PipeReader>,
    /// A client's standard input and standard error.
    lifeline: Option<PipeWriter>,
    client_errors: Option<PipeReader>,
    client_said: Vec<u8>,
    waiter: JoinHandle<io::Result<ExitStatus>>,
    /// When the watchdog is due. A client needs none: it ends when its standard input closes.
    watch_from: Option<Instant>,
    watchdog: Option<Watchdog>,
    stage: Stage,
    stage_limit: Instant,
    cut_off: Option<Ending>,
}

#[derive(Debug, Clone, Copy)]
enum Stage {
    Running,
    /// Asked to end.
    Stopping,
    /// Ended, while something else holds its output open.
    Lingering,
    /// Only this many bytes are still read.
    Draining(u64),
}

impl<'a> Process<'a> {
    /// The time between the request to end and the kill.
    pub const GRACE: Duration = Duration::from_secs(2);

    pub fn start(invocation: &Invocation, limit: Instant, halt: &'a Halt) -> io::Result<Self> {
        adopt_orphans();
        let (output, output_end) = pipe()?;
        let (alive, alive_end) = pipe()?;
        let command = invocation.expression();
        let (command, lifeline, client_errors) = if invocation.is_client {
            let (input, lifeline) = pipe()?;
            let (errors, errors_end) = pipe()?;
            (command.stdin_file(input).stderr_file(errors_end), Some(lifeline), Some(errors))
        } else {
            (command.stdin_null().stderr_to_stdout(), None, None)
        };
        let child = spawning(|| command.stdout_file(output_end).start())?;
        let group = child.pids().first().copied().and_then(ProcessGroup::led_by);
        let group = group.ok_or_else(|| io::Error::other("the process has no id"))?;
        let waiter = thread::Builder::new().spawn(move || {
            let status = child.wait().map(|output| output.status);
            drop(alive_end);
            status
        });
        Ok(Self {
            group,
            halt,
            output: Some(output),
            alive: Some(alive),
            lifeline,
            client_errors,
            client_said: Vec::new(),
            waiter: waiter.inspect_err(|_| group.kill())?,
            watch_from: (!invocation.is_client).then(|| Instant::now() + UNWATCHED),
            watchdog: None,
            stage: Stage::Running,
            stage_limit: limit,
            cut_off: None,
        })
    }

    /// Waits for the end, dropping any output that was not read.
    pub fn finish(mut self) -> io::Result<Finished> {
        let drained = io::copy(&mut self, &mut io::sink());
        if drained.is_err() || self.cut_off.is_some() {
            self.group.kill();
        }
        drained?;
        self.hear_client()?;
        let ending = if let Some(ending) = self.cut_off {
            ending
        } else {
            let status = self.waiter.join().map_err(|_| io::Error::other("lost the process"))??;
            status.code().map_or(Ending::Killed(status.signal().unwrap_or(0)), Ending::Exited)
        };
        let client_said = String::from_utf8_lossy(&self.client_said).into_owned();
        Ok(Finished { ending, leftovers: Leftovers::of(self.group, self.output), client_said })
    }

    /// Waits for something to happen, and tells whether there is output to read.
    fn wait(&mut self) -> io::Result<bool> {
        let alarm = match self.stage {
            Stage::Running => Some(&self.halt.polite),
            Stage::Stopping => Some(&self.halt.forced),
            Stage::Lingering | Stage::Draining(_) => None,
        };
        let limit = self.watch_from.map_or(self.stage_limit, |due| due.min(self.stage_limit));
        let pipes = [self.output.as_ref(), self.client_errors.as_ref(), self.alive.as_ref(), alarm];
        let [readable, client_spoke, ended, halted] = wait_for_pipes(pipes, limit)?;
        if client_spoke {
            self.hear_client()?;
        }
        if ended {
            self.alive = None;
            if let Stage::Running = self.stage {
                self.enter(Stage::Lingering, LINGER);
            }
        } else if halted || Instant::now() >= self.stage_limit {
            self.escalate(if halted { Ending::Halted } else { Ending::TimedOut })?;
            return Ok(false);
        } else if self.watch_from.take_if(|due| *due <= Instant::now()).is_some() {
            self.watchdog = Watchdog::over(self.group);
        }
        Ok(readable)
    }

    /// Takes what the client's standard error holds now. It would block once that is full.
    fn hear_client(&mut self) -> io::Result<()> {
        let Some(errors) = &self.client_errors else { return Ok(()) };
        if errors.take(bytes_in_pipe(errors)?).read_to_end(&mut self.client_said)? == 0 {
            self.client_errors = None;
        }
        self.client_said.drain(..self.client_said.len().saturating_sub(LAST_WORDS));
        Ok(())
    }

    fn escalate(&mut self, cause: Ending) -> io::Result<()> {
        if let Stage::Running = self.stage {
            self.cut_off = Some(cause);
            if self.lifeline.take().is_none() {
                self.group.terminate();
            }
            self.enter(Stage::Stopping, Self::GRACE);
        } else {
            self.stage = Stage::Draining(self.output.as_ref().map_or(Ok(0), bytes_in_pipe)?);
        }
        Ok(())
    }

    fn enter(&mut self, stage: Stage, length: Duration) {
        self.stage = stage;
        self.stage_limit = Instant::now() + length;
    }
}

impl Read for Process<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() && (self.output.is_some() || self.alive.is_some()) {
            if let Stage::Draining(left) = &mut self.stage {
                let count = self.output.as_ref().map_or(Ok(0), |o| o.take(*left).read(buffer))?;
                *left -= count as u64;
                return Ok(count);
            }
            if self.wait()?
                && let Some(output) = &mut self.output
            {
                match output.read(buffer)? {
                    0 => self.output = None,
                    count => return Ok(count),
                }
            }
        }
        Ok(0)
    }
}
