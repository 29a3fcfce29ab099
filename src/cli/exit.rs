use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::process::ExitCode;

use miette::miette;

use super::output::print_diagnostic;
use crate::agent::install;
use crate::config::Invalid;
use crate::gate;
use crate::policy::Outcome;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Green,
    /// A failed check or rule, drift, or nothing verified yet.
    Red,
    /// Wrong usage or an invalid policy.
    Usage,
    CouldNotRun,
    /// The checks pass, but a question stands.
    Review,
    /// A hook objects.
    Block,
    /// Ended by this signal.
    Signal(u8),
}

impl From<Outcome> for Exit {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Green => Self::Green,
            Outcome::Review => Self::Review,
            Outcome::Red => Self::Red,
            Outcome::Error => Self::CouldNotRun,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Green => 0,
            Exit::Red => 1,
            Exit::Usage | Exit::Block => 2,
            Exit::CouldNotRun => 3,
            Exit::Review => 4,
            Exit::Signal(number) => 128 + number,
        })
    }
}

/// Why a command could not do its job.
#[derive(Debug)]
pub struct Error {
    pub exit: Exit,
    pub report: miette::Report,
}

impl Error {
    pub fn usage(message: impl Display, help: impl Display) -> Self {
        Self { exit: Exit::Usage, report: miette!(help = help.to_string(), "{message}") }
    }

    pub fn could_not_run(message: impl Display, help: impl Display) -> Self {
        Self { exit: Exit::CouldNotRun, ..Self::usage(message, help) }
    }

    pub fn print(&self) -> Exit {
        print_diagnostic(self.report.as_ref());
        self.exit
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self { exit: Exit::Usage, report: invalid.into() }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let help = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                "free some disk space, and run the command again"
            }
            _ => "check that path and its permissions; `--state-dir` moves verify's own state",
        };
        Self::could_not_run(error, help)
    }
}

impl From<gate::Error> for Error {
    fn from(error: gate::Error) -> Self {
        match error {
            gate::Error::Io(error) => error.into(),
            gate::Error::Policy(invalid) => invalid.into(),
            gate::Error::Plan(error) => Self::usage(&error, error.help()),
            gate::Error::Interrupted(by) => {
                Self { exit: Exit::Signal(by.signal), report: miette!("{by}") }
            }
            gate::Error::Usage { message, help } => Self::usage(message, help),
        }
    }
}

impl From<install::Error> for Error {
    fn from(error: install::Error) -> Self {
        let is_io = matches!(error, install::Error::Io(_));
        Self { exit: if is_io { Exit::CouldNotRun } else { Exit::Usage }, report: error.into() }
    }
}
