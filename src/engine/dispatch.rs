//! The loop that owns a run: a thread per running check, and one channel back.

use std::fs::{File, TryLockError};
use std::io;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};
use std::time::Instant;

use super::container::{Docker, Services};
use super::history::History;
use super::log_folder::LogFolder;
use super::plan::{Plan, Step};
use super::schedule::{Move, Schedule, State};
use super::step::{Done, Runner};
use super::{Event, Interrupted, Request, locks, verdict};
use crate::exec::{Halt, catching_signals};
use crate::policy::{CheckResult, Report, Status};

/// Checks often wait on a container or a database, so this many overlap even on a small machine.
const LEAST_DEFAULT_JOBS: usize = 8;

enum Message {
    Done(usize, Box<Done>),
    Locked(usize, io::Result<File>),
    Signal(u8),
}

/// Runs the plan to its end. Nothing that it started is left running.
pub fn run(
    plan: &Plan,
    request: &Request,
    on_event: &mut dyn FnMut(Event),
) -> Result<Report, Interrupted> {
    let (sender, messages) = mpsc::channel();
    let for_signals = sender.clone();
    let on_signal = move |signal| drop(for_signals.send(Message::Signal(signal)));
    let ran = Halt::new().and_then(|halt| {
        let engine = Docker { halt: &halt, deadline: request.deadline };
        let services = Services::new(
            request.root,
            plan.policy,
            request.tests_locked,
            engine,
            Some(request.store),
        );
        let logs = LogFolder::claim(request.root).ok();
        let runner = Runner { request, halt: &halt, services, logs };
        let results = catching_signals(on_signal, || {
            Dispatcher::new(plan, &runner, sender, on_event).run(&messages)
        })?;
        Ok(results.map(|results| Report {
            notices: notices(&runner),
            ..Report::new(plan.mode(), results)
        }))
    });
    let late_signal = messages.try_iter().find_map(|message| match message {
        Message::Signal(signal) => Some(Interrupted { signal }),
        _ => None,
    });
    late_signal.map_or(Ok(()), Err)?;
    ran.unwrap_or_else(|error| {
        let fail = |check| verdict::could_not_run(check, &error.to_string());
        Ok(Report::new(plan.mode(), plan.checks().map(fail).collect()))
    })
}

fn notices(runner: &Runner) -> Vec<String> {
    let mounts = runner.request.tests_locked.then(|| runner.services.mounts_in_use());
    mounts.iter().flatten().filter(|mount| !mount.in_force).map(ToString::to_string).collect()
}

struct Dispatcher<'a, 'e> {
    steps: &'a [Step<'a>],
    runner: &'a Runner<'a>,
    schedule: Schedule<'a>,
    history: History,
    sender: Sender<Message>,
    on_event: &'e mut dyn FnMut(Event),
    locks: Vec<Option<File>>,
    done: Vec<Option<Done>>,
}

impl<'a, 'e> Dispatcher<'a, 'e> {
    fn new(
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
        Self { steps, runner, schedule, history, sender, on_event, locks, done }
    }

    fn run(mut self, messages: &Receiver<Message>) -> Result<Vec<CheckResult>, Interrupted> {
        let before = self.history.clone();
        thread::scope(|scope| self.drive(scope, messages))?;
        let _ = self.history.save_changes(&before, self.runner.request.store);
        let result = |(done, step): (Option<Done>, &Step)| {
            done.map_or_else(|| verdict::out_of_time(step.check), |done| done.result)
        };
        Ok(self.done.into_iter().zip(self.steps).map(result).collect())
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
        let (runner, past, sender) = (self.runner, self.history.of(step), self.sender.clone());
        let worker = thread::Builder::new().spawn_scoped(scope, move || {
            let done = catch_unwind(AssertUnwindSafe(|| runner.run(step, past)));
            let crashed = |_| verdict::could_not_run(step.check, "verify itself failed").into();
            let _ = sender.send(Message::Done(at, Box::new(done.unwrap_or_else(crashed))));
        });
        if let Err(error) = worker {
            self.finish(at, verdict::could_not_run(step.check, &error.to_string()).into());
        }
    }

    fn ask_for_lock(&mut self, at: usize, name: &str) {
        let lock = locks::open(self.runner.request.root, name);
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
        let passed = done.result.status == Status::Passed;
        self.schedule.states[at] = if passed { State::Passed } else { State::NotPassed };
        self.history.note(&self.steps[at], &done.result, done.passed_on);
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
