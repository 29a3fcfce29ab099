use crate::config::Invalid;
use crate::engine::{Interrupted, PlanError};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{}", .0.summary())]
    Policy(#[from] Invalid),
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
    /// The request cannot be met as it stands.
    #[error("{message}")]
    Usage { message: String, help: String },
}

impl Error {
    pub(super) fn usage(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Usage { message: message.into(), help: help.into() }
    }
}
