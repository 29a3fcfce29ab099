//! Adds up what test runners say of their runs.

use super::format::Step;

/// What the marks of one format said.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    passed: u64,
    pub failed: u64,
    total: u64,
    pub skipped: u64,
    pub errors: u64,
    some: u64,
    uncounted: u64,
    doubtful: u64,
    marks: u64,
    unanswered_starts: u64,
    running: bool,
    abandoned: bool,
    ended: bool,
}

impl Tally {
    pub fn step(&mut self, step: Step) {
        self.marks += 1;
        match step {
            Step::Starts => self.unanswered_starts += 1,
            Step::Runs => self.running = true,
            Step::Between => self.abandoned |= self.running,
            Step::Counts => {}
            Step::Ends => {
                self.unanswered_starts = self.unanswered_starts.saturating_sub(1);
                self.running = false;
                self.ended = true;
            }
        }
    }

    pub fn add(&mut self, role: &str, count: u32) {
        let sum = match role {
            "passed" => &mut self.passed,
            "failed" => &mut self.failed,
            "total" => &mut self.total,
            "skipped" => &mut self.skipped,
            "errors" => &mut self.errors,
            "some" => &mut self.some,
            "doubtful" => &mut self.doubtful,
            "uncounted" => &mut self.uncounted,
            _ => return,
        };
        *sum = sum.saturating_add(count.into());
    }

    pub fn is_cut_short(&self) -> bool {
        self.marks > self.doubtful && (self.running || self.abandoned || self.unanswered_starts > 0)
    }

    fn ran(&self) -> u64 {
        let sum = match self.total {
            0 => self.passed.saturating_add(self.failed),
            total => total.saturating_sub(self.skipped),
        };
        sum.max(self.some.min(1))
    }

    fn is_uncounted(&self) -> bool {
        self.uncounted > 0 && self.ran() == 0 && self.skipped == 0
    }
}

/// The tests that ran under all runners. Zero only if each runner that spoke said so.
pub fn tests_run(tallies: &[Tally]) -> Option<u64> {
    let ended = || tallies.iter().filter(|tally| tally.ended);
    let ran = ended().map(Tally::ran).reduce(u64::saturating_add)?;
    (ran > 0 || !ended().any(Tally::is_uncounted)).then_some(ran)
}
