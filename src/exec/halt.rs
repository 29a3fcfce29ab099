use std::io::{self, PipeReader, PipeWriter};
use std::sync::{Mutex, PoisonError};

use crate::platform::process::pipe;

/// Tells every running process to end: the first request allows a grace period, the second kills.
///
/// A request closes a pipe, which wakes all who wait on it.
#[derive(Debug)]
pub struct Halt {
    pub(super) polite: PipeReader,
    pub(super) forced: PipeReader,
    requests_left: Mutex<Vec<PipeWriter>>,
}

impl Halt {
    pub fn new() -> io::Result<Self> {
        let (polite, first) = pipe()?;
        let (forced, second) = pipe()?;
        Ok(Self { polite, forced, requests_left: Mutex::new(vec![second, first]) })
    }

    pub fn request(&self) {
        self.requests_left.lock().unwrap_or_else(PoisonError::into_inner).pop();
    }
}
