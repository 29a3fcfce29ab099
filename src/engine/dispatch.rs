//! The loop that owns a run: a thread per running check, and one channel back.

use std::fs::{File, TryLockError};
use std::io;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender};
use std::thread::{self, Scope};
use std::time::Instant;

use super::history::History;
use super::plan::{Plan, Step, all_needs};
use super::schedule::{Move, Schedule, State};
use super::step::{Done, Runner};
use super::{Event, Interrupted, locks, verdict};
use crate::policy::{CheckResult, Mode, Phase, Report, Status};

/// Checks often wait on a container or a database, so this many overlap even on a small machine.
const LEAST_DEFAULT_JOBS: usize = 8;

pub enum Message {
    Done(usize, Box<Done>),
    /// The step has to run, and a set-up step that it needs was only reused.
    LacksSetUp(usize),
    Locked(usize, io::Result<File>),
    Signal(u8),
}

pub struct Dispatcher<'a, 'e> {
    steps: &'a [Step<'a>],
    mode: Mode,
    phase: Phase,
    may_reuse: Vec<bool>,
    runner: &'a Runner<'a>,
    schedule: Schedule<'a>,
    history: History,
    sender: Sender<Message>,
    on_event: &'e mut dyn FnMut(Event),
    locks: Vec<Option<File>>,
    done: Vec<Option<Done>>,
}

impl<'a, 'e> Dispatcher<'a, 'e> {
    pub fn new(
        plan: &'a Plan,
        runner: &'a Runner,
        sender: Sender<Message>,
        on_event: &'e mut dyn FnMut(Event),
    ) -> Self {
        let history = History::read(runner.request.store);
        let steps = &plan.steps[..];
        let durations: Vec<_> = steps.iter().map(|step| history.of(step).duration_ms).collect();
        let jobs = runner.request.jobs.map_or_else(|| default_jobs(steps.len()), NonZeroUsize::get);
        let schedule = Schedule::new(steps, &durations, jobs);
        let locks = steps.iter().map(|_| None).collect();
        let done = steps.iter().map(|_| None).collect();
        let (mode, may_reuse) = (plan.mode(), vec![runner.request.reuse; steps.len()]);
        let phase = plan.phase;
        Self {
            steps,
            mode,
            phase,
            may_reuse,
            runner,
            schedule,
            history,
            sender,
            on_event,
            locks,
            done,
        }
    }

    pub fn run(mut self, messages: &Receiver<Message>) -> Result<Report, Interrupted> {
        let before = self.history.clone();
        let ran = thread::scope(|scope| self.drive(scope, messages));
        let _ = self.history.save_changes(&before, self.runner.request.store);
        ran.map(|()| Report::new(self.mode, self.results()))
    }

    fn results(&self) -> Vec<CheckResult> {
        let result = |(done, step): (&Option<Done>, &Step)| match done {
            Some(done) => done.result.clone(),
            None => verdict::out_of_time(step.check),
        };
        self.done.iter().zip(self.steps).map(result).collect()
    }

    fn drive<'s>(
        &mut self,
        scope: &'s Scope<'s, 'a>,
        messages: &Receiver<Message>,
    ) -> Result<(), Interrupted> {
        let mut interrupted = None;
        loop {
            let deadline = self.runner.request.deadline;
            let time_left = deadline.map(|end| end.saturating_duration_since(Instant::now()));
            let goes_on = interrupted.is_none() && time_left.is_none_or(|left| !left.is_zero());
            while goes_on && let Some(next) = self.schedule.next_move() {
                match next {
                    Move::Start(at) => self.start(at, scope),
                    Move::Skip { step, need } => {
                        let need = &self.steps[need].check.name;
                        self.finish(step, verdict::skipped(self.steps[step].check, need).into());
                    }
                }
            }
            let awaits_lock = goes_on && self.schedule.count(State::Blocked) > 0;
            if self.schedule.count(State::Running) == 0 && !awaits_lock {
                return interrupted.map_or(Ok(()), Err);
            }
            let message = match time_left.filter(|_| goes_on) {
                Some(left) => messages.recv_timeout(left).ok(),
                None => messages.recv().ok(),
            };
            match message {
                Some(Message::Done(at, done)) => self.finish(at, *done),
                Some(Message::LacksSetUp(at)) => self.set_up_again(at),
                Some(Message::Locked(at, lock)) => self.take_lock(at, lock),
                Some(Message::Signal(signal)) => {
                    interrupted.get_or_insert(Interrupted { signal });
                    self.runner.halt.request();
                }
                None => {}
            }
        }
    }

    fn start<'s>(&mut self, at: usize, scope: &'s Scope<'s, 'a>) {
        let step = &self.steps[at];
        if let (Some(name), None) = (step.lock(), &self.locks[at]) {
            return self.ask_for_lock(at, name);
        }
        self.schedule.states[at] = State::Running;
        (self.on_event)(Event::Started(&step.check.name));
        let mut past = self.history.of(step);
        past.passed_on.take_if(|_| !self.may_reuse[at]);
        let needs = self.grounds_of_needs(at);
        let is_set_up = self.reused_needs(at).iter().all(|&need| !self.steps[need].may_build());
        let (runner, sender) = (self.runner, self.sender.clone());
        let worker = thread::Builder::new().spawn_scoped(scope, move || {
            let done = catch_unwind(AssertUnwindSafe(|| {
                runner.run(step, past, needs.as_deref(), is_set_up)
            }));
            let crashed =
                |_| Some(verdict::could_not_run(step.check, "verify itself failed").into());
            let _ = sender.send(match done.unwrap_or_else(crashed) {
                Some(done) => Message::Done(at, Box::new(done)),
                None => Message::LacksSetUp(at),
            });
        });
        if let Err(error) = worker {
            self.finish(at, verdict::could_not_run(step.check, &error.to_string()).into());
        }
    }

    /// Hashes of the needed steps' definitions and inputs. `None` if the inputs of one are unknown.
    fn grounds_of_needs(&self, at: usize) -> Option<Vec<u128>> {
        let mut grounds = Vec::new();
        for need in all_needs(self.steps, at) {
            let step = &self.steps[need];
            if step.may_build() {
                grounds.push(step.definition().into());
            }
            if !step.check.inputs.is_empty() {
                grounds.push(self.done[need].as_ref()?.grounds?);
            }
        }
        Some(grounds)
    }

    /// All that a step needs, directly or not, and that kept an earlier pass.
    fn reused_needs(&self, at: usize) -> Vec<usize> {
        let is_reused = |at: &usize| self.done[*at].as_ref().is_some_and(|done| done.result.cached);
        all_needs(self.steps, at).into_iter().filter(is_reused).collect()
    }

    /// Runs the reused set-up steps after all: what they once made may be gone or out of date.
    fn set_up_again(&mut self, at: usize) {
        for need in self.reused_needs(at) {
            self.may_reuse[need] &= !self.steps[need].may_build();
            if self.schedule.states[need] == State::Passed {
                self.schedule.states[need] = State::Pending;
            }
        }
        self.locks[at] = None;
        self.schedule.states[at] = State::Pending;
    }

    fn ask_for_lock(&mut self, at: usize, name: &str) {
        let lock = locks::open(self.runner.services.root, name);
        match lock.map(|file| (file.try_lock(), file)) {
            Ok((Ok(()), file)) => self.take_lock(at, Ok(file)),
            Ok((Err(TryLockError::WouldBlock), file)) => {
                self.schedule.states[at] = State::Blocked;
                (self.on_event)(Event::Waiting(&self.steps[at].check.name));
                let sender = self.sender.clone();
                // This wait cannot be cancelled, so the run does not wait for its thread.
                thread::spawn(move || {
                    sender.send(Message::Locked(at, file.lock().map(|()| file))).is_ok()
                });
            }
            Ok((Err(TryLockError::Error(error)), _)) | Err(error) => self.take_lock(at, Err(error)),
        }
    }

    fn take_lock(&mut self, at: usize, lock: io::Result<File>) {
        match lock {
            Ok(file) => {
                self.locks[at] = Some(file);
                self.schedule.states[at] = State::Ready;
            }
            Err(error) => {
                let cause = format!("cannot take its lock: {error}");
                self.finish(at, verdict::could_not_run(self.steps[at].check, &cause).into());
            }
        }
    }

    fn finish(&mut self, at: usize, done: Done) {
        self.locks[at] = None;
        let passed = done.result.status == Status::Passed
            || (self.phase == Phase::Red && done.result.fails_by_assertion());
        self.schedule.states[at] = if passed { State::Passed } else { State::NotPassed };
        self.history.note(&self.steps[at], &done.result, done.passed_on());
        (self.on_event)(Event::Finished(&done.result));
        self.done[at] = Some(done);
    }
}

fn default_jobs(steps: usize) -> usize {
    if steps <= LEAST_DEFAULT_JOBS {
        return LEAST_DEFAULT_JOBS;
    }
    thread::available_parallelism().map_or(1, NonZeroUsize::get).max(LEAST_DEFAULT_JOBS)
}
