//! What the agent and the human read at Stop.

use std::path::Path;

use super::Reply;
use crate::engine::{REASON_LIMIT, plain_line};
use crate::gate::{Examination, Stopped};
use crate::policy::stop::{Cause, Finding, Verdict};
use crate::policy::{Mode, Report};
use crate::report::text;

const BLOCK_LIMIT: usize = 1200;
const NOTICE_LIMIT: usize = 1000;

const FIX_IT: &str = "Fix the cause without weakening tests or checks, then run `verify run`. \
                      If you cannot, run `verify escalate \"why\"` and stop.";
const RED_PHASE: &str = "This is the red phase: a new test must fail by assertion, and all else pass. \
                         You may write empty stubs so that it loads. \
                         If you cannot, run `verify escalate \"why\"` and stop.";
const NO_VERDICT: &str = "verify: the checks gave no verdict, and your code is not the cause.";
const NOT_THE_CODE: &str = "Leave the code as it is. Mend the set-up if that is yours to do; \
                            otherwise stop, and the human will be told. `verify escalate \"why\"` adds your words.";

pub fn answer(stopped: &Stopped, cwd: &Path) -> Reply {
    // What is still red in a project that this turn left alone is no part of a verdict.
    let reminders = stopped.reminders.iter().filter(|_| stopped.verdict == Verdict::Quiet);
    reminders.fold(verdict(stopped, cwd), |answer, line| {
        answer.with_notice(&plain_line(line, NOTICE_LIMIT))
    })
}

fn verdict(stopped: &Stopped, cwd: &Path) -> Reply {
    let Stopped { verdict, budget, examinations, .. } = stopped;
    let reports = || examinations.iter().filter_map(|examination| examination.report.as_ref());
    let block = |head: &str, tail: &str, notice: String| {
        let room = BLOCK_LIMIT - head.chars().count() - tail.chars().count() - 2;
        Reply::Block {
            reason: format!("{head}\n{}\n{tail}", faults(examinations, cwd, room)),
            notice: Some(notice),
        }
    };
    match verdict {
        Verdict::Quiet if stopped.has_given_up => {
            Reply::Halt("NOT VERIFIED: the turn has already been given up".to_owned())
        }
        Verdict::Quiet => Reply::Nothing,
        Verdict::NotYet => {
            Reply::Notice("NOT VERIFIED yet: a subagent is still at work".to_owned())
        }
        Verdict::Verified => {
            let line = reports().map(closing_line).collect::<Vec<_>>().join("; ");
            Reply::Notice(plain_line(&line, NOTICE_LIMIT))
        }
        Verdict::Block { attempt } => {
            let names = plain_line(
                &reports().flat_map(Report::faulty_names).collect::<Vec<_>>().join(", "),
                REASON_LIMIT,
            );
            block(
                &format!("verify: this turn cannot end yet (attempt {attempt} of {budget})."),
                if reports().any(|report| report.red_phase) { RED_PHASE } else { FIX_IT },
                format!(
                    "verify: red ({names}); the agent goes back to work, attempt {attempt} of {budget}"
                ),
            )
        }
        Verdict::BlockForFault => {
            block(NO_VERDICT, NOT_THE_CODE, "verify: the checks could not run".to_owned())
        }
        Verdict::NotVerified(cause) => {
            let mut lines = vec![
                format!("NOT VERIFIED: {}", headline(cause)),
                faults(examinations, cwd, NOTICE_LIMIT),
            ];
            let reservations =
                examinations.iter().flat_map(|examination| &examination.reservations);
            lines.extend(reservations.take(5).map(|why| {
                format!("{}; review it, then run `verify accept`", plain_line(why, REASON_LIMIT))
            }));
            lines.extend(
                reports()
                    .flat_map(|report| &report.notices)
                    .map(|notice| plain_line(notice, REASON_LIMIT)),
            );
            if reports().any(|report| report.violations.iter().any(|broken| broken.path.is_some()))
            {
                lines.push(
                    "To keep these changes instead, see `verify accept --dry-run`.".to_owned(),
                );
            }
            lines.retain(|line| !line.is_empty());
            Reply::Halt(lines.join("\n"))
        }
    }
}

pub fn own_failure(cause: &str, may_block: bool) -> Reply {
    if may_block {
        let reason = format!("{NO_VERDICT}\nERROR verify: {cause}\n{NOT_THE_CODE}");
        Reply::Block { reason, notice: Some(format!("verify failed: {cause}")) }
    } else {
        Reply::Halt(format!("NOT VERIFIED: verify itself failed: {cause}"))
    }
}

fn headline(cause: &Cause) -> String {
    match cause {
        Cause::BudgetSpent { attempts: 0 } => "the turn ends red".to_owned(),
        Cause::BudgetSpent { attempts: 1 } => "still red after 1 attempt".to_owned(),
        Cause::BudgetSpent { attempts } => format!("still red after {attempts} attempts"),
        Cause::Escalated(why) => format!("the agent escalated: {}", plain_line(why, NOTICE_LIMIT)),
        Cause::Fault => "the checks gave no verdict".to_owned(),
        Cause::NeedsHuman => "the checks pass, but the turn needs your review".to_owned(),
    }
}

fn closing_line(report: &Report) -> String {
    let due = (report.mode == Mode::Fast).then(|| "a full `verify run` is still due".to_owned());
    let notes = text::notes(report).into_iter().chain(due);
    // With hundreds of checks, their names must not crowd out what the human has to be told.
    [plain_line(&text::closing_line(report), REASON_LIMIT)]
        .into_iter()
        .chain(notes)
        .collect::<Vec<_>>()
        .join("; ")
}

/// The `ERROR` lines of every project, in at most `limit` characters.
fn faults(examinations: &[Examination], cwd: &Path, limit: usize) -> String {
    let faulty: Vec<_> = examinations
        .iter()
        .filter(|examination| examination.finding() > Finding::NeedsHuman)
        .collect();
    let share = (limit / faulty.len().max(1)).saturating_sub(1);
    let describe = |examination: &&Examination| {
        let root = &examination.root;
        let is_elsewhere = root.is_absolute() && (examinations.len() > 1 || !cwd.starts_with(root));
        let mut lines = Vec::from_iter(is_elsewhere.then(|| {
            plain_line(&format!("In {} (run commands there):", root.display()), share / 3)
        }));
        lines.extend(
            examination
                .fault
                .iter()
                .map(|fault| plain_line(&format!("ERROR verify: {fault}"), share / 2)),
        );
        let left = share.saturating_sub(lines.iter().map(|line| line.chars().count() + 1).sum());
        lines.extend(examination.report.iter().map(|report| text::digest(report, left)));
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    };
    faulty.iter().map(describe).collect::<Vec<_>>().join("\n")
}
