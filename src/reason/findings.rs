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
    errors: usize,
    /// How many of those listed belong to finished runs, and so cannot be cleared by a later pass.
    confirmed: usize,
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
        self.errors += usize::from(kind == FailureKind::Error);
    }

    /// Forgets what was taken for a failure of `test`.
    pub fn clear(&mut self, test: &str) {
        let is_cleared = |failure: &mut Failure| failure.test.as_deref() == Some(test);
        for failure in self.listed.extract_if(self.confirmed.., is_cleared) {
            self.count -= 1;
            self.seen -= 1;
            self.errors -= usize::from(failure.kind == FailureKind::Error);
        }
    }

    pub fn confirm(&mut self) {
        self.confirmed = self.listed.len();
    }

    pub fn first_unnamed(&mut self) -> Option<&mut Failure> {
        self.listed.iter_mut().find(|failure| failure.test.is_none())
    }

    /// Those listed since the last call.
    pub fn latest(&mut self) -> &mut [Failure] {
        self.confirm();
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
            only_assertions: !self.is_empty() && self.errors == 0,
            failure_count: self.count,
            failures: self.listed,
            ..Reading::default()
        }
    }
}
