//! Judges one attempt at a check. No I/O and no clock.

use super::junit_reports::Junit;
use super::plan::Step;
use super::quarantine;
use crate::exec::Ending;
use crate::policy::{Check, CheckKind, CheckResult, Failure, Status};
use crate::reason::{self, Reading, plain_line};

/// The most characters in a reason.
pub const REASON_LIMIT: usize = 300;

/// All that is known of one attempt.
#[derive(Debug)]
pub struct Evidence {
    pub ending: Ending,
    pub output: Reading,
    pub junit: Option<Junit>,
    /// The tool that the command could not start, and how to get it.
    pub missing_tool: Option<String>,
    /// The known runner that the command started, if no summary came.
    pub silent_runner: Option<String>,
    /// What a failed test keeps the command from running, if some tests are in quarantine.
    pub lost: Option<String>,
}

/// `counted_before` is the number of tests that this same check last reported.
pub fn judge(step: &Step, evidence: Evidence, counted_before: Option<u64>) -> CheckResult {
    let Evidence { ending, output, junit, missing_tool, silent_runner, lost } = evidence;
    let check = step.check;
    let exited_well = ending == Ending::Exited(0);
    // A pipe, `|| true` or a hook of the runner can drop the exit code. A report knows better.
    let has_report = matches!(junit, Some(Junit::Read(_)));
    let tells_of_fault = (output.ends_red || missing_tool.is_some()) && !has_report;
    let ended_badly = !exited_well || (check.kind == CheckKind::Test && tells_of_fault);
    let failed = ended_badly || output.fail_if.is_some();
    let has_own_reason = ended_badly || (failed && check.failure_regex.is_some());
    let mut reading = if has_own_reason { output } else { without_failures(output) };
    if let Some(Junit::Read(report)) = &junit {
        reading = overlaid(reading, report);
    }
    if failed && let Some(cause) = environment_fault(ending, &reading, missing_tool) {
        return could_not_run(check, &cause);
    }
    if matches!(ending, Ending::TimedOut | Ending::Killed(_)) {
        // In unfinished output, only a failure that names its test is trusted.
        reading.failures.retain(|failure| failure.test.is_some());
        reading.failure_count = reading.failures.len();
    }
    let quarantined = quarantine::failed_tests(check, &reading);
    let is_all_named = quarantine::names_every_failure(&reading) && !reading.stopped_early;
    let reading = quarantine::set_aside(check, reading);
    let first = reading.failures.first().map(|failure| reason::line(failure, REASON_LIMIT));
    let is_excused = first.is_none() && !quarantined.is_empty();
    let lacking = || {
        let facts = Facts { junit: junit.as_ref(), silent_runner, counted_before };
        hollow_pass(step, &reading, facts)
    };
    let fault = match ending {
        Ending::Exited(_) if is_excused && is_all_named => lost
            .map(|lost| format!("{} is in quarantine, but {lost}", quarantined[0]))
            .or_else(lacking),
        Ending::Exited(_) if is_excused => Some(format!(
            "{} is in quarantine, but the runner stopped early or failed for more than its named tests",
            quarantined[0]
        )),
        Ending::Exited(0) => first.or_else(lacking),
        Ending::Exited(code) => Some(
            first
                .or(reading.fail_if.clone())
                .unwrap_or_else(|| format!("exited with code {code} and gave no reason")),
        ),
        Ending::Killed(signal) => Some(after(&format!("killed by {}", signal_name(signal)), first)),
        Ending::TimedOut | Ending::Halted => Some(after(
            &format!("timed out after {}", humantime::format_duration(check.timeout)),
            first,
        )),
    };
    let result = match fault {
        Some(reason) => not_passed(check, Status::Failed, &reason),
        None => CheckResult::new(&check.name, check.kind, Status::Passed),
    };
    let ran_to_its_end = matches!(ending, Ending::Exited(_)) && !reading.cut_short;
    CheckResult {
        only_assertions: ran_to_its_end
            && reading.only_assertions
            && !failed_to_load(step, &reading),
        failure_count: reading.failure_count,
        failures: reading.failures,
        tests_run: reading.tests_run.filter(|_| !reading.is_up_to_date),
        quarantined,
        ..result
    }
}

pub fn could_not_run(check: &Check, cause: &str) -> CheckResult {
    not_passed(check, Status::Error, &format!("could not run: {cause}"))
}

pub fn out_of_time(check: &Check) -> CheckResult {
    let cause = "the hook ran out of time; lower the checks' `timeout`, or run `verify doctor`";
    CheckResult { hint: None, ..could_not_run(check, cause) }
}

pub fn skipped(check: &Check, need: &str) -> CheckResult {
    let reason = format!("needs {need}, which did not pass");
    CheckResult { hint: None, ..not_passed(check, Status::Skipped, &reason) }
}

fn not_passed(check: &Check, status: Status, reason: &str) -> CheckResult {
    CheckResult {
        reason: Some(plain_line(reason, REASON_LIMIT)),
        hint: check.hint.clone(),
        ..CheckResult::new(&check.name, check.kind, status)
    }
}

/// Whether an assertion failed outside every test, while a runner was loading their file.
fn failed_to_load(step: &Step, reading: &Reading) -> bool {
    // A script that the command names needs no runner: its assertions are the test.
    let is_the_script =
        |file: &String| step.command_line().contains(file.rsplit('/').next().unwrap_or(file));
    let is_at_load = |failure: &Failure| {
        if let Some(count) = reading.tests_run {
            return count == 0 || failure.test_file.is_some();
        }
        let mut files = failure.test_file.iter().chain(&failure.file);
        failure.message.starts_with("AssertionError")
            && failure.file.is_some()
            && !files.any(is_the_script)
    };
    step.check.failure_regex.is_none()
        && reading.failures.iter().filter(|failure| failure.test.is_none()).any(is_at_load)
}

fn without_failures(reading: Reading) -> Reading {
    Reading { failures: Vec::new(), failure_count: 0, only_assertions: false, ..reading }
}

/// A report counts better than printed text. It may lack a crash, which the output then tells.
fn overlaid(output: Reading, report: &Reading) -> Reading {
    let with_failures = if report.failures.is_empty() { &output } else { report };
    Reading {
        failures: with_failures.failures.clone(),
        failure_count: with_failures.failure_count,
        only_assertions: with_failures.only_assertions,
        tests_run: report.tests_run,
        tests_skipped: report.tests_skipped,
        tests_failed: report.tests_failed.max(output.tests_failed),
        cut_short: false,
        ..output
    }
}

fn environment_fault(ending: Ending, reading: &Reading, missing: Option<String>) -> Option<String> {
    let tests_ran = reading.tests_run.is_some_and(|count| count > 0)
        || reading.failures.iter().any(|failure| failure.test.is_some());
    let missing = missing.filter(|_| !tests_ran);
    reading.could_not_run_if.clone().filter(|_| ending != Ending::TimedOut).or(missing)
}

/// What is known of an attempt besides its output.
struct Facts<'a> {
    junit: Option<&'a Junit>,
    silent_runner: Option<String>,
    counted_before: Option<u64>,
}

/// Why a run that shows no failure is not enough.
fn hollow_pass(step: &Step, reading: &Reading, facts: Facts) -> Option<String> {
    let Facts { junit, silent_runner, counted_before } = facts;
    let check = step.check;
    let report = check.junit.clone().unwrap_or_default();
    if let Some(line) = &reading.fail_if {
        return Some(format!("{line} (matches fail_if)"));
    }
    match junit {
        Some(Junit::Unreadable { report, cause }) => {
            return Some(format!("{report} is not a complete JUnit report: {cause}"));
        }
        Some(Junit::Read(read)) if read.tests_failed > 0 && read.failures.is_empty() => {
            return Some(format!("{report} counts {} failed, and names none", read.tests_failed));
        }
        _ => {}
    }
    if check.kind != CheckKind::Test && check.min_tests.is_none() {
        return None;
    }
    if reading.cut_short {
        return Some("the test runner stopped before its summary; look for an early exit".into());
    }
    // The floor and the report belong to the whole suite, of which `fast_command` runs a part.
    let is_whole = !step.is_shortened();
    let floor = check.min_tests.filter(|&floor| is_whole && floor > 0);
    match (reading.tests_run, floor, counted_before) {
        (_, None, _) if reading.is_up_to_date => None,
        (Some(0), ..) if reading.tests_skipped > 0 => {
            Some(format!("no test ran: all were skipped ({})", reading.tests_skipped))
        }
        (Some(0), ..) => Some("no test ran".into()),
        (Some(count), Some(floor), _) if count < floor => {
            Some(format!("too few tests ran: {count}, and min_tests is {floor}"))
        }
        (None, ..) if is_whole && junit == Some(&Junit::NotWritten) => {
            Some(format!("this run did not write the JUnit report {report}"))
        }
        (None, _, Some(count)) => Some(format!(
            "reported no count of tests, though it reported {count} before; make the tests run again"
        )),
        (None, Some(floor), _) => Some(format!(
            "min_tests is {floor}, but the output gives no count of tests; set `junit` to a report"
        )),
        (None, ..) if check.min_tests.is_none() => silent_runner.map(|runner| {
            format!(
                "{runner} ended with no summary; look for an early exit. \
                 If its reporter prints none, set `junit`, or `min_tests = 0`"
            )
        }),
        _ => None,
    }
}

fn after(ending: &str, first_failure: Option<String>) -> String {
    first_failure.map_or_else(|| ending.to_owned(), |line| format!("{ending}; before that: {line}"))
}

fn signal_name(signal: i32) -> String {
    signal_hook::low_level::signal_name(signal)
        .map_or_else(|| format!("signal {signal}"), Into::into)
}
