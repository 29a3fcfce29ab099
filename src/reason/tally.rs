//! Adds up what test runners say of their runs.

use super::format::Step;

/// What the marks of one format said.
#[derive(Debug, Clone, Default)]
struct Tally {
    passed: u64,
    failed: u64,
    total: u64,
    skipped: u64,
    errors: u64,
    faults: u64,
    stopped: u64,
    kept: u64,
    spoke: u64,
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
    fn step(&mut self, step: Step) {
        self.marks += 1;
        match step {
            Step::Starts => self.unanswered_starts += 1,
            Step::Runs => self.running = true,
            Step::Between => self.abandoned |= self.running,
            Step::Aborts => self.abandoned = true,
            Step::Counts | Step::Quotes => {}
            Step::Reports | Step::Ends | Step::Answers => {
                self.unanswered_starts = self.unanswered_starts.saturating_sub(1);
                self.running = false;
                self.ended = true;
            }
        }
    }

    fn open_runs(&self) -> u64 {
        self.unanswered_starts.max(self.running.into())
    }

    fn is_cut_short(&self) -> bool {
        self.marks > self.doubtful && (self.abandoned || self.open_runs() > 0)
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

/// What all runners said. A format is known by its index.
pub struct Tallies {
    by_format: Vec<Tally>,
    /// A runner, and the tallies as they were before the first line that its tests may have printed.
    unquoted: Option<(usize, Vec<Tally>)>,
    /// The runner that is showing what a test printed.
    quoting: Option<usize>,
    /// Only the last summary counts: earlier ones may be of retried runs, or quoted by a test.
    pub ends_red: bool,
}

impl Tallies {
    pub fn new(formats: usize) -> Self {
        Self {
            by_format: vec![Tally::default(); formats],
            unquoted: None,
            quoting: None,
            ends_red: false,
        }
    }

    pub fn step(&mut self, format: usize, step: Step) {
        let unquoted = self.unquoted.as_ref().filter(|(runner, _)| *runner == format);
        let is_only_run = self.by_format[format].open_runs() == 1;
        match (step, unquoted) {
            (Step::Starts | Step::Runs | Step::Between, Some(_)) => self.unquoted = None,
            (Step::Answers, Some((_, tallies))) => {
                let abandoned = self.by_format[format].abandoned;
                self.by_format.clone_from(tallies);
                self.by_format[format].abandoned = abandoned;
            }
            (Step::Quotes | Step::Answers, None) if is_only_run => {
                self.unquoted = Some((format, self.by_format.clone()));
            }
            _ => {}
        }
        if step == Step::Quotes {
            self.quoting = Some(format);
        } else {
            self.quoting.take_if(|runner| *runner == format);
        }
        self.by_format[format].step(step);
        self.ends_red &= !step.is_summary();
    }

    /// Whether a line in `format` can only be a test's own output.
    pub fn is_quoted(&self, format: usize) -> bool {
        self.quoting.is_some_and(|runner| runner != format)
    }

    pub fn add(&mut self, format: usize, step: Step, role: &str, count: u32) {
        let is_bad =
            matches!(role, "failed" | "faults" | "red") || (step.is_summary() && role == "errors");
        self.ends_red |= is_bad && count > 0;
        let tally = &mut self.by_format[format];
        let sum = match role {
            "passed" => &mut tally.passed,
            "failed" => &mut tally.failed,
            "total" => &mut tally.total,
            "skipped" => &mut tally.skipped,
            "errors" => &mut tally.errors,
            "faults" => &mut tally.faults,
            "stopped" => &mut tally.stopped,
            "went_on" => return tally.stopped = 0,
            "kept" => &mut tally.kept,
            "spoke" => &mut tally.spoke,
            "some" => &mut tally.some,
            "doubtful" => &mut tally.doubtful,
            "uncounted" => &mut tally.uncounted,
            _ => return,
        };
        *sum = sum.saturating_add(count.into());
    }

    /// The tests that ran under all runners. Zero only if each runner that spoke said so.
    pub fn tests_run(&self) -> Option<u64> {
        let ended = || self.by_format.iter().filter(|tally| tally.ended);
        let ran = ended().map(Tally::ran).reduce(u64::saturating_add)?;
        (ran > 0 || !ended().any(Tally::is_uncounted)).then_some(ran)
    }

    pub fn failed(&self) -> u64 {
        self.sum(|tally| tally.failed)
    }

    /// Every failure that a runner counted. Zero while none has reached its summary.
    pub fn counted_failures(&self) -> u64 {
        let counted = [self.failed(), self.errors(), self.sum(|tally| tally.faults)];
        let has_ended = self.by_format.iter().any(|tally| tally.ended);
        if has_ended { counted.into_iter().fold(0, u64::saturating_add) } else { 0 }
    }

    pub fn has_summary(&self) -> bool {
        self.by_format.iter().any(|tally| tally.ended || tally.spoke > 0 || tally.some > 0)
    }

    pub fn has_stopped(&self) -> bool {
        self.sum(|tally| tally.stopped) > 0
    }

    pub fn has_kept_a_result(&self) -> bool {
        self.sum(|tally| tally.kept) > 0
    }

    pub fn errors(&self) -> u64 {
        self.sum(|tally| tally.errors)
    }

    pub fn skipped(&self) -> u64 {
        self.sum(|tally| tally.skipped)
    }

    pub fn is_cut_short(&self) -> bool {
        self.by_format.iter().any(Tally::is_cut_short)
    }

    fn sum(&self, field: fn(&Tally) -> u64) -> u64 {
        self.by_format.iter().map(field).fold(0, u64::saturating_add)
    }
}
