//! Takes one check through its attempts.

use std::time::Instant;

use super::attempt::attempt;
use super::container::{Entry, Services};
use super::history::Past;
use super::log_folder::LogFolder;
use super::plan::Step;
use super::{REASON_LIMIT, Request, reuse, verdict};
use crate::exec::{Ending, Halt, Leftovers, Log};
use crate::policy::{CheckResult, Status};
use crate::reason;

/// What the steps of a run share.
#[derive(Debug)]
pub struct Runner<'a> {
    pub request: &'a Request<'a>,
    pub halt: &'a Halt,
    pub services: Services<'a>,
    pub logs: Option<LogFolder>,
}

#[derive(Debug)]
pub struct Done {
    pub result: CheckResult,
    /// What a set-up step left running for the checks that need it.
    pub leftovers: Option<Leftovers>,
    /// The state of its inputs, if it has some and they did not change while it ran.
    pub grounds: Option<u128>,
}

impl Done {
    /// Its grounds, if the result may be reused.
    pub fn passed_on(&self) -> Option<u128> {
        let CheckResult { status, flaky, quarantined, .. } = &self.result;
        let is_clean = *status == Status::Passed && !flaky && quarantined.is_empty();
        self.grounds.filter(|_| is_clean && self.leftovers.is_none())
    }
}

impl From<CheckResult> for Done {
    fn from(result: CheckResult) -> Self {
        Self { result, leftovers: None, grounds: None }
    }
}

impl Runner<'_> {
    /// Keeps the pass in `past` if its grounds still hold. `needs` holds those of the needed steps.
    ///
    /// `None` if the step has to run, but is not set up.
    pub fn run(
        &self,
        step: &Step,
        past: Past,
        needs: Option<&[u128]>,
        is_set_up: bool,
    ) -> Option<Done> {
        let check = step.check;
        let inputs = reuse::read_inputs(step, self.request);
        let before = inputs.as_ref().and_then(|inputs| {
            let container = self.entry(step).ok()?.map(|entry| entry.id);
            Some(reuse::grounds(inputs, container.as_deref(), needs?))
        });
        if before.is_some() && before == past.passed_on {
            let passed = CheckResult::new(&check.name, check.kind, Status::Passed);
            let result = CheckResult { cached: true, tests_run: past.tests_run, ..passed };
            return Some(Done { grounds: before, ..result.into() });
        } else if !is_set_up {
            return None;
        }
        let done = self.with_log(step, past);
        let held_still = inputs.is_some_and(|inputs| inputs.are_untouched().unwrap_or(false));
        Some(Done { grounds: before.filter(|_| held_still), ..done })
    }

    fn with_log(&self, step: &Step, past: Past) -> Done {
        let started = Instant::now();
        let root = self.request.root;
        let path = self.logs.as_ref().map(|folder| folder.log_of(&step.check.name));
        let mut log = path.as_ref().map(|path| Log::create(&path.under(root))).unwrap_or_default();
        let mut done = self.with_retries(step, past, &mut log);
        if step.is_needed && step.check.container.is_none() {
            self.services.look_again();
        }
        let result = &mut done.result;
        let findings = result.failures.iter().map(|failure| reason::line(failure, REASON_LIMIT));
        let never_started = result.status == Status::Error && log.is_empty();
        let is_logged = log.close(findings);
        result.log = path.filter(|_| is_logged && !never_started);
        result.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        done
    }

    /// The way into the step's container, if it runs in one.
    fn entry<'s>(&'s self, step: &'s Step) -> Result<Option<Entry<'s>>, String> {
        let container = step.check.container.as_ref().filter(|_| !self.request.no_container);
        container.map(|container| self.services.enter(container, &step.check.dir)).transpose()
    }

    fn with_retries(&self, step: &Step, past: Past, log: &mut Log) -> Done {
        let mut done = self.once(step, past, log);
        for retry in 1..=step.check.retries {
            if done.result.status != Status::Failed {
                break;
            }
            log.append(format!("\n[verify: retry {retry} of {}]\n", step.check.retries).as_bytes());
            let failed = done.result;
            // If the failed attempt counted its tests, the retry must count them too.
            let mut past = past;
            past.tests_run = failed.tests_run.filter(|&count| count > 0).or(past.tests_run);
            done = self.once(step, past, log);
            match done.result.status {
                Status::Passed => {
                    let CheckResult { failures, failure_count, .. } = failed;
                    done.result =
                        CheckResult { flaky: true, failures, failure_count, ..done.result };
                }
                Status::Error => return failed.into(),
                Status::Failed | Status::Skipped => {}
            }
        }
        done
    }

    fn once(&self, step: &Step, past: Past, log: &mut Log) -> Done {
        let check = step.check;
        let entry = match self.entry(step) {
            Ok(entry) => entry,
            Err(cause) => return verdict::could_not_run(check, &cause).into(),
        };
        let timeout = Instant::now() + check.timeout;
        let limit = self.request.deadline.map_or(timeout, |deadline| deadline.min(timeout));
        let (evidence, leftovers) =
            match attempt(step, self.request.root, entry.as_ref(), limit, self.halt, log) {
                Ok(attempt) => attempt,
                Err(cause) => return verdict::could_not_run(check, &cause).into(),
            };
        let result = match evidence.ending {
            Ending::Halted => verdict::could_not_run(check, "interrupted"),
            Ending::TimedOut if limit < timeout => verdict::out_of_time(check),
            _ => verdict::judge(step, evidence, past.tests_run),
        };
        let leftovers = leftovers.filter(|_| step.is_needed && result.status == Status::Passed);
        Done { result, leftovers, grounds: None }
    }
}
