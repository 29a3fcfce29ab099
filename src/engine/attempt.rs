//! Runs a check's command once and gathers the evidence.

use std::io::{self, BufReader, Read};
use std::path::Path;
use std::time::Instant;

use super::container::Entry;
use super::junit_reports::{Junit, JunitReports};
use super::plan::Step;
use super::verdict::Evidence;
use super::{before, checkouts, launch, missing_tool, preload};
use crate::exec::{Ending, Halt, Invocation, Leftovers, Log, Process};
use crate::policy::{Check, CheckKind, RelPath};
use crate::reason::{self, Reading, Site};

/// Output up to this size is read once the exit code is known, which tells how closely to read.
/// More is read as it comes, since neither memory nor the log keeps all of it.
const HELD_OUTPUT: u64 = 1 << 20;

const INSTALL: &str = "install it or correct the check's command";

enum Output {
    Held(Vec<u8>),
    Read(Reading),
}

/// Runs on the host, or through `entry`. The error says why the check could not run.
pub fn attempt(
    step: &Step,
    root: &Path,
    entry: Option<&Entry>,
    limit: Instant,
    halt: &Halt,
    log: &mut Log,
) -> Result<(Evidence, Option<Leftovers>), String> {
    let check = step.check;
    let (invocation, _proof) = match entry {
        Some(entry) => entry.invocation(step),
        None => (on_host(step, root)?, None),
    };
    let place = entry.map(|entry| &entry.place);
    let top = place.map(|place| place.top.clone()).unwrap_or_default();
    let site = Site {
        root: &top.under(root),
        dir: place.map_or(&check.dir, |place| &place.dir),
        container_root: place.map(|place| place.top_inside.as_str()),
    };
    let report = check.junit.as_ref().map(|glob| JunitReports::before_run(root, glob));

    let unreadable = |error| format!("cannot read its output: {error}");
    let mut process = Process::start(&invocation, limit, halt)
        .map_err(|error| not_started(&invocation, root, &error))?;
    let output = take_output(&mut process, check, site, log);
    let finished = process.finish().map_err(unreadable)?;
    let output = output.map_err(unreadable)?;
    let held = if let Output::Held(bytes) = &output { &bytes[..] } else { &[] };
    let finished = match entry {
        Some(entry) => entry.conclude(step, finished, held)?,
        None => finished,
    };

    let ending = finished.ending;
    let missing_tool = missing_tool::complaint(held, ending)
        .map(|said| format!("{said}; {}", entry.map_or(INSTALL.into(), Entry::how_to_install)));
    let mut output = match &output {
        Output::Read(reading) => reading.clone(),
        Output::Held(bytes) => read_held(bytes, check, ending, site).map_err(unreadable)?,
    };
    let may_be_silent = check.kind == CheckKind::Test && !output.has_summary;
    let silent_runner = may_be_silent.then(|| launch::runner(step, root, held)).flatten();
    let mut junit = report.map(|report| report.read(site));
    move_under(&top, &mut output);
    if let Some(complaint) = checkouts::complaint(&output.failures) {
        return Err(complaint);
    }
    if let Some(Junit::Read(report)) = &mut junit {
        move_under(&top, report);
    }
    let has_failed = ending != Ending::Exited(0) || output.ends_red;
    let may_be_excused = has_failed && !check.quarantine.is_empty();
    let lost = may_be_excused.then(|| launch::lost_to_a_failure(step, root)).flatten();
    Ok((Evidence { ending, output, junit, missing_tool, silent_runner, lost }, finished.leftovers))
}

fn on_host(step: &Step, root: &Path) -> Result<Invocation, String> {
    let dir = step.check.dir.under(root);
    if !dir.is_dir() {
        return Err(format!("its folder {} does not exist; correct `dir`", step.check.dir));
    }
    let mut env = checkouts::environment(root, &dir, &step.check.env).map_err(|e| e.to_string())?;
    if step.check.kind == CheckKind::Test {
        // An agent's sandbox may forbid the write. The run is then judged by its summary alone.
        let _ = preload::watch_rspec(root, &dir, &mut env);
    }
    Ok(Invocation::on_host(&before::command(step, root), &dir, &env))
}

fn take_output(
    process: &mut Process,
    check: &Check,
    site: Site,
    log: &mut Log,
) -> io::Result<Output> {
    let mut source = log.recording(process);
    let mut held = Vec::new();
    if (source.by_ref().take(HELD_OUTPUT).read_to_end(&mut held)? as u64) < HELD_OUTPUT {
        return Ok(Output::Held(held));
    }
    let mut rest = BufReader::with_capacity(64 << 10, source);
    let reading = reason::read(held.as_slice().chain(&mut rest), check, true, site);
    io::copy(&mut rest, &mut io::sink())?;
    reading.map(Output::Read)
}

/// Failures are looked for only once the exit code or the runner's summary tells of one.
fn read_held(output: &[u8], check: &Check, ending: Ending, site: Site) -> io::Result<Reading> {
    let failed = ending != Ending::Exited(0);
    let reading = reason::read(output, check, failed, site)?;
    if reading.ends_red && !failed { reason::read(output, check, true, site) } else { Ok(reading) }
}

/// A container that has only the folder `top` names files from there.
fn move_under(top: &RelPath, reading: &mut Reading) {
    let files = reading
        .failures
        .iter_mut()
        .flat_map(|failure| failure.file.iter_mut().chain(&mut failure.test_file));
    for file in files.filter(|file| !top.is_root() && !file.starts_with('/')) {
        top.join(file).as_str().clone_into(file);
    }
}

fn not_started(invocation: &Invocation, root: &Path, error: &io::Error) -> String {
    let program = Path::new(&invocation.program);
    let program = program.strip_prefix(root).unwrap_or(program).display();
    match error.kind() {
        io::ErrorKind::NotFound => format!("{program}: not found; {INSTALL}"),
        io::ErrorKind::PermissionDenied => {
            format!("{program}: permission denied; make it executable")
        }
        _ => format!("cannot start {program}: {error}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::{Failure, FailureKind};

    #[test]
    fn the_place_and_the_test_file_both_move_under_the_mounted_folder() {
        let failure = |file: &str, test_file: &str| Failure {
            test: None,
            file: Some(file.into()),
            line: None,
            message: String::new(),
            kind: FailureKind::Error,
            test_file: Some(test_file.into()),
        };
        let failures = vec![failure("src/a", "tests/a"), failure("/usr/b", "tests/b")];
        let mut reading = Reading { failures, ..Reading::default() };
        move_under(&RelPath::new("api"), &mut reading);
        let moved = [failure("api/src/a", "api/tests/a"), failure("/usr/b", "api/tests/b")];
        assert_eq!(reading.failures, moved);
    }
}
