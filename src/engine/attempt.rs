//! Runs a check's command once and gathers the evidence.

use std::io::{self, BufReader, Read};
use std::time::Instant;

use super::Request;
use super::junit_file::JunitFile;
use super::missing_tool;
use super::plan::Step;
use super::verdict::Evidence;
use crate::exec::{Ending, Finished, Halt, Invocation, Leftovers, Log, Process};
use crate::policy::{Check, CheckKind, Command};
use crate::reason::{self, Reading, Site};

/// Output up to this size is read once the exit code is known, and only if that is needed.
/// More is read as it comes, since neither memory nor the log keeps all of it.
const HELD_OUTPUT: u64 = 1 << 20;

/// The error says why the check could not run.
pub fn attempt(
    step: &Step,
    request: &Request,
    limit: Instant,
    halt: &Halt,
    log: &mut Log,
) -> Result<(Evidence, Option<Leftovers>), String> {
    let check = step.check;
    let dir = check.dir.under(request.root);
    if !dir.is_dir() {
        return Err(format!("its folder {} does not exist; correct `dir`", check.dir));
    }
    if check.container.is_some() && !request.no_container {
        return Err("containers are not supported yet; pass --no-container".into());
    }
    let site = Site { root: request.root, dir: &check.dir, container_root: None };
    let report = check.junit.as_ref().map(|path| JunitFile::before_run(path.under(request.root)));
    let invocation = Invocation::on_host(step.command, &dir, &check.env);
    let process = Process::start(&invocation, limit, halt).map_err(|e| not_started(step, &e))?;
    let (Finished { ending, leftovers }, output, missing_tool) = observe(process, check, site, log)
        .map_err(|error| format!("cannot read its output: {error}"))?;
    let junit = report.map(|report| report.read(site));
    Ok((Evidence { ending, output, junit, missing_tool }, leftovers))
}

fn observe(
    mut process: Process,
    check: &Check,
    site: Site,
    log: &mut Log,
) -> io::Result<(Finished, Reading, Option<String>)> {
    let mut held = Vec::new();
    let size = log.recording(&mut process).take(HELD_OUTPUT).read_to_end(&mut held);
    if size.is_ok_and(|size| size as u64 == HELD_OUTPUT) {
        let mut rest = BufReader::with_capacity(64 << 10, log.recording(&mut process));
        let reading = reason::read(held.as_slice().chain(&mut rest), check, true, site);
        let logged = io::copy(&mut rest, &mut io::sink());
        drop(rest);
        let finished = process.finish()?;
        return logged.and(reading).map(|reading| (finished, reading, None));
    }
    let finished = process.finish()?;
    let failed = finished.ending != Ending::Exited(0);
    let has_rules =
        check.kind == CheckKind::Test || check.min_tests.is_some() || check.fail_if.is_some();
    let reading = if failed || has_rules {
        reason::read(&held[..], check, failed, site)?
    } else {
        Reading::default()
    };
    let missing_tool = match finished.ending {
        Ending::Exited(code) if failed => missing_tool::complaint(&held, code),
        _ => None,
    };
    Ok((finished, reading, missing_tool))
}

fn not_started(step: &Step, error: &io::Error) -> String {
    let program = match step.command {
        Command::Shell(_) => "sh",
        Command::Argv(words) => &words[0],
    };
    match error.kind() {
        io::ErrorKind::NotFound => {
            format!("{program}: not found; install it or correct the check's command")
        }
        io::ErrorKind::PermissionDenied => {
            format!("{program}: permission denied; make it executable")
        }
        _ => format!("cannot start {program}: {error}"),
    }
}
