//! Sets up what the checks of a run share, and hands them to the dispatcher.

use std::io;
use std::path::Path;
use std::sync::mpsc;

use super::container::{Docker, Services};
use super::dispatch::{Dispatcher, Message};
use super::log_folder::LogFolder;
use super::step::Runner;
use super::{Event, Interrupted, Plan, Request, verdict};
use crate::exec::{Halt, catching_signals};
use crate::policy::{Note, Report};

/// Runs the plan to its end. Nothing that it started is left running.
pub fn run(
    plan: &Plan,
    request: &Request,
    on_event: &mut dyn FnMut(Event),
) -> Result<Report, Interrupted> {
    run_at(plan, request, None, on_event)
}

/// Runs the plan on `copy`, with the locks and the services of the project at the request's root.
pub fn run_in_copy(plan: &Plan, request: &Request, copy: &Path) -> Result<Report, Interrupted> {
    run_at(plan, request, Some(copy), &mut |_| {})
}

fn run_at(
    plan: &Plan,
    request: &Request,
    copy: Option<&Path>,
    on_event: &mut dyn FnMut(Event),
) -> Result<Report, Interrupted> {
    try_run(plan, request, copy, on_event).unwrap_or_else(|error| {
        let fail = |check| verdict::could_not_run(check, &error.to_string());
        Ok(Report::new(plan.mode(), plan.checks().map(fail).collect()))
    })
}

fn try_run(
    plan: &Plan,
    request: &Request,
    copy: Option<&Path>,
    on_event: &mut dyn FnMut(Event),
) -> io::Result<Result<Report, Interrupted>> {
    let Request { root, store, tests_locked, deadline, .. } = *request;
    let halt = Halt::new()?;
    let engine = Docker { halt: &halt, deadline };
    let services =
        Services::new(root, plan.policy, tests_locked, engine, Some(store)).on_copy(copy);
    let root = copy.unwrap_or(root);
    let request = &Request { root, ..*request };
    let runner = Runner { request, halt: &halt, services, logs: LogFolder::claim(root).ok() };

    let (sender, messages) = mpsc::channel();
    let for_signals = sender.clone();
    let on_signal = move |signal| drop(for_signals.send(Message::Signal(signal)));
    let mut report = catching_signals(on_signal, || {
        Dispatcher::new(plan, &runner, sender, on_event).run(&messages)
    })?;
    let late_signal = messages.try_iter().find_map(|message| match message {
        Message::Signal(signal) => Some(signal),
        _ => None,
    });
    if let Some(signal) = late_signal {
        return Ok(Err(Interrupted { signal }));
    }
    if let (Ok(report), true) = (&mut report, tests_locked) {
        let missing = runner.services.mounts_in_use().into_iter().filter(|mount| !mount.in_force);
        report.notes.extend(missing.map(|mount| Note::Text(mount.to_string())));
    }
    Ok(report)
}
