use super::Reading;
use crate::policy::{Failure, FailureKind};

/// Failures past this many are counted, not listed.
const LISTED: usize = 200;
/// A flood of repeats ends the listing too, because each must be extracted to be compared.
const COMPARED: u64 = 5000;

/// Failures in the order found, without repeats.
#[derive(Debug, Default)]
pub struct Findings {
    listed: Vec<Failure>,
    count: usize,
    /// Repeats included.
    pub seen: u64,
    has_error: bool,
    handed_out: usize,
}

impl Findings {
    pub fn push(&mut self, failure: Failure) {
        if self.listed.contains(&failure) {
            self.seen += 1;
            return;
        }
        self.count_unlisted(failure.kind);
        if !self.is_full() {
            self.listed.push(failure);
        }
    }

    pub fn count_unlisted(&mut self, kind: FailureKind) {
        self.count += 1;
        self.seen += 1;
        self.has_error |= kind == FailureKind::Error;
    }

    /// Those listed since the last call.
    pub fn latest(&mut self) -> &mut [Failure] {
        let start = std::mem::replace(&mut self.handed_out, self.listed.len());
        &mut self.listed[start..]
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn is_full(&self) -> bool {
        self.listed.len() >= LISTED || self.seen > COMPARED
    }

    pub fn into_reading(self) -> Reading {
        Reading {
            only_assertions: !self.is_empty() && !self.has_error,
            failure_count: self.count,
            failures: self.listed,
            ..Reading::default()
        }
    }
}
