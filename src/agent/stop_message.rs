//! What the agent and the human read at Stop.

use std::path::Path;

use super::Reply;
use crate::engine::{REASON_LIMIT, plain_line};
use crate::gate::{Judged, Remedies, Reminder, Stopped, Summary};
use crate::policy::stop::{Cause, Found, Verdict};
use crate::policy::{Fact, Finding, Note, Reader, RelPath, Report, name_some};
use crate::report::status::ways_to_decide;
use crate::report::text;

// Every reason for a block begins with one of these.
const RED: &str = "verify: this turn cannot end yet";
const ASKED: &str = "verify: the checks pass, but there is a question";
const ALREADY_RED: &str = "verify: the checks are red, as they were before your change";
const NO_VERDICT: &str = "verify: the checks gave no verdict, and your code is not the cause.";

const BLOCK_LIMIT: usize = 1200;
const NOTICE_LIMIT: usize = 1000;

const ESCALATE: &str = "If you cannot, run `verify escalate \"why\"` and stop.";
const FIX_IT: &str = "Fix the cause without weakening tests or checks, then run `verify run`.";
const RED_PHASE: &str = "This is the red phase: a new test must fail by assertion, and all else pass. \
    You may write empty stubs so that it loads.";
const NOT_YOURS: &str = "If you did not make one of these changes, leave it and escalate.";
const OLD_FAILURES: &str = "Nothing new fails. If the task is to fix this, do so. If not, change nothing and \
    stop again: the human will be told. `verify escalate \"why\"` adds your words.";
const QUESTION: &str = "Either fix the code and put back what you changed, or, if the task asked for this, \
    stop again and say why: the human will then review it.";
const IN_DOUBT: &str =
    "Where the author is in doubt and it was not you, leave the file as it is and stop again.";
const NOT_THE_CODE: &str = "Leave the code as it is. Mend the set-up if that is yours to do; \
    otherwise stop, and the human will be told. `verify escalate \"why\"` adds your words.";

/// `accept` is how the human approves a change in this client.
pub fn answer(stopped: &Stopped, cwd: &Path, accept: &str) -> Reply {
    let Stopped { verdict, budget, judged, .. } = stopped;
    match verdict {
        Verdict::Quiet => quiet(stopped),
        Verdict::NotYet => {
            Reply::Notice("NOT VERIFIED yet: a subagent is still at work".to_owned())
        }
        Verdict::Verified => {
            let lines: Vec<_> = judged.iter().map(|it| closing_line(&it.report)).collect();
            Reply::Notice(plain_line(&lines.join("; "), NOTICE_LIMIT))
        }
        Verdict::Block { found, attempt } => {
            block(judged, *found, &format!("attempt {attempt} of {budget}"), cwd)
        }
        Verdict::Review => review(judged, cwd, accept),
        Verdict::NotVerified(cause) => {
            ending(&format!("NOT VERIFIED: {}", headline(cause, judged)), judged, cwd, accept)
        }
    }
}

/// Some clients send the reason for a block back as if the human had typed it.
pub fn is_block(prompt: &str) -> bool {
    [RED, ASKED, ALREADY_RED, NO_VERDICT].iter().any(|head| prompt.trim_start().starts_with(head))
}

pub fn own_failure(cause: &str, may_block: bool) -> Reply {
    if may_block {
        let reason = format!("{NO_VERDICT}\nERROR verify: {cause}\n{NOT_THE_CODE}");
        Reply::Block { reason, notice: Some(format!("verify failed: {cause}")) }
    } else {
        Reply::Halt(format!("NOT VERIFIED: verify itself failed: {cause}"))
    }
}

fn quiet(stopped: &Stopped) -> Reply {
    let lines: Vec<_> =
        stopped.reminders.iter().map(|it| plain_line(&reminder(it), NOTICE_LIMIT)).collect();
    match (stopped.has_given_up, lines.join("\n")) {
        (true, text) if text.is_empty() => {
            Reply::Halt("verify: this turn is already over".to_owned())
        }
        (true, text) => Reply::Halt(text),
        (false, text) if text.is_empty() => Reply::Nothing,
        (false, text) => Reply::Notice(text),
    }
}

fn reminder(reminder: &Reminder) -> String {
    let (elsewhere, summary) = match reminder {
        Reminder::NoProject => {
            return "NOT VERIFIED: there is no verify.toml here or above".to_owned();
        }
        Reminder::Note(note) => return format!("verify: {note}"),
        Reminder::Earlier { elsewhere, summary } => (elsewhere, summary),
    };
    let place =
        elsewhere.as_ref().map(|root| format!(" in {}", root.display())).unwrap_or_default();
    let why = match summary {
        Summary::Review(questions) => {
            return format!(
                "REVIEW: an earlier question{place} still stands, on {}; see `verify status`",
                subjects(questions)
            );
        }
        Summary::Violations(violations) => format!("a rule is broken: {}", subjects(violations)),
        Summary::Failed(why) => why.clone(),
        Summary::LostState => "verify's state was lost".to_owned(),
        Summary::MidTurn => "another conversation left its turn unfinished".to_owned(),
        _ => "no full run has passed on it".to_owned(),
    };
    format!("verify: nothing changed in this turn; earlier work{place} is NOT VERIFIED ({why})")
}

/// The files that `findings` are about, or else their rules.
fn subjects(findings: &[Finding]) -> String {
    let subject =
        |it: &Finding| it.path.as_ref().map_or_else(|| it.rule().to_string(), ToString::to_string);
    let mut all: Vec<_> = findings.iter().map(subject).collect();
    all.dedup();
    name_some(all).unwrap_or_default()
}

fn review(judged: &[Judged], cwd: &Path, accept: &str) -> Reply {
    let questions: Vec<_> = judged.iter().flat_map(|it| it.report.questions.clone()).collect();
    if judged.iter().all(|it| it.are_questions_told) {
        let reminder = format!(
            "REVIEW: the checks pass, but an earlier question still stands, on {}",
            subjects(&questions)
        );
        let lines: Vec<_> =
            [plain_line(&reminder, NOTICE_LIMIT)].into_iter().chain(notes(judged)).collect();
        return Reply::Halt(lines.join("\n"));
    }
    let standing = match questions.len() {
        1 => "a question stands".to_owned(),
        count => format!("{count} questions stand"),
    };
    ending(&format!("REVIEW: the checks pass, but {standing}"), judged, cwd, accept)
}

/// The `NOTE` lines of an ending, without a ratchet's note on files that a question already names.
fn notes(judged: &[Judged]) -> Vec<String> {
    let of_project = |Judged { report, .. }: &Judged| {
        let is_asked = |path: &RelPath| report.questions.iter().any(|it| it.files().contains(path));
        let is_repeat = |note: &&Note| matches!(note, Note::Finding(it) if it.ratchet().is_some() && it.files().iter().all(is_asked));
        let notes = report.notes.iter().filter(|note| !is_repeat(note)).cloned().collect();
        text::notes(&Report { notes, ..report.clone() })
    };
    let notes = judged.iter().flat_map(of_project);
    notes.map(|note| plain_line(&format!("NOTE {note}"), REASON_LIMIT)).collect()
}

fn block(judged: &[Judged], found: Found, attempt: &str, cwd: &Path) -> Reply {
    let reports = || judged.iter().map(|it| &it.report);
    let names = plain_line(
        &reports().flat_map(Report::faulty_names).collect::<Vec<_>>().join(", "),
        REASON_LIMIT,
    );
    let (head, tail, notice) = match found {
        Found::Fault => {
            (NO_VERDICT.to_owned(), vec![NOT_THE_CODE], "the checks could not run".to_owned())
        }
        Found::NewQuestion => {
            let mut tail = vec![QUESTION];
            let has_doubt = reports().flat_map(|it| &it.questions).any(|it| it.is_doubtful);
            tail.push(if has_doubt { IN_DOUBT } else { NOT_YOURS });
            let notice = "the checks pass; the agent is asked about its changes".to_owned();
            (format!("{ASKED} ({attempt})."), tail, notice)
        }
        Found::OldFailures => {
            let notice = format!("already red ({names}); the agent is told so");
            let mut tail = vec![OLD_FAILURES];
            tail.extend(reports().any(|it| !it.questions.is_empty()).then_some(QUESTION));
            (format!("{ALREADY_RED} ({attempt})."), tail, notice)
        }
        _ => {
            let task = if reports().any(|it| it.red_phase) { RED_PHASE } else { FIX_IT };
            let mut tail = vec![task, ESCALATE];
            let names_file = reports().flat_map(|it| &it.violations).any(|it| it.path.is_some());
            let has_doubt = judged.iter().any(Judged::has_doubt);
            tail.extend((names_file || has_doubt).then_some(NOT_YOURS));
            let notice = format!("red ({names}); the agent goes back to work, {attempt}");
            (format!("{RED} ({attempt})."), tail, notice)
        }
    };
    let tail = tail.join(" ");
    let room = BLOCK_LIMIT - head.chars().count() - tail.chars().count() - 2;
    let asks = matches!(found, Found::NewQuestion | Found::OldFailures);
    let body = findings(judged, cwd, room, Reader::Agent, asks);
    Reply::Block {
        reason: format!("{head}\n{body}\n{tail}"),
        notice: Some(format!("verify: {notice}")),
    }
}

/// The end of a turn that leaves the human something to decide.
fn ending(headline: &str, judged: &[Judged], cwd: &Path, accept: &str) -> Reply {
    let reports = || judged.iter().map(|it| &it.report);
    let mut lines =
        vec![headline.to_owned(), findings(judged, cwd, 2 * NOTICE_LIMIT, Reader::Human, true)];
    let lost = judged
        .iter()
        .filter_map(|it| it.lost.clone())
        .map(|cause| Finding::new(Fact::LostState(cause)));
    lines.extend(lost.map(|it| {
        plain_line(&format!("{it}; review the project with git, then {accept}"), NOTICE_LIMIT)
    }));
    lines.extend(notes(judged));
    if reports()
        .any(|it| !it.questions.is_empty() || it.violations.iter().any(|it| it.path.is_some()))
    {
        let remedies = Remedies {
            can_commit: judged.iter().any(|it| it.remedies.can_commit),
            can_restore: judged.iter().any(|it| it.remedies.can_restore),
        };
        lines.push(ways_to_decide(accept, remedies));
    }
    lines.retain(|line| !line.is_empty());
    Reply::Halt(lines.join("\n"))
}

fn headline(cause: &Cause, judged: &[Judged]) -> String {
    let checks_pass = judged.iter().all(|it| it.report.checks_pass() && it.fault.is_none());
    match cause {
        Cause::BudgetSpent { .. } if checks_pass => {
            "the checks pass, but a rule is broken".to_owned()
        }
        Cause::BudgetSpent { attempts: 0 } => "the checks fail".to_owned(),
        Cause::BudgetSpent { attempts: 1 } => "still red after 1 attempt".to_owned(),
        Cause::BudgetSpent { attempts } => format!("still red after {attempts} attempts"),
        Cause::NothingNewFails => "the checks were red before, and nothing new fails".to_owned(),
        Cause::Escalated(why) => format!("the agent escalated: {}", plain_line(why, NOTICE_LIMIT)),
        Cause::Fault => "the checks gave no verdict".to_owned(),
        Cause::LostState => "the checks pass, but the turn needs your review".to_owned(),
    }
}

fn closing_line(report: &Report) -> String {
    // With hundreds of checks, their names must not crowd out what the human has to be told.
    let closing = plain_line(&text::closing_line(report), REASON_LIMIT);
    [closing].into_iter().chain(text::notes(report)).collect::<Vec<_>>().join("; ")
}

/// The `ERROR` lines of every project, and its `REVIEW` lines if asked, in at most `limit` characters.
fn findings(
    judged: &[Judged],
    cwd: &Path,
    limit: usize,
    reader: Reader,
    with_questions: bool,
) -> String {
    let faulty: Vec<_> = judged.iter().filter(|it| it.found != Found::Green).collect();
    let share = (limit / faulty.len().max(1)).saturating_sub(1);
    let describe = |one: &&Judged| {
        let Judged { root, fault, report, .. } = one;
        let left = |lines: &[String]| {
            share.saturating_sub(lines.iter().map(|it| it.chars().count() + 1).sum())
        };
        let is_elsewhere = root.is_absolute() && (judged.len() > 1 || !cwd.starts_with(root));
        let place =
            || plain_line(&format!("In {} (run commands there):", root.display()), share / 3);
        let mut lines = Vec::from_iter(is_elsewhere.then(place));
        lines.extend(
            fault.iter().map(|fault| plain_line(&format!("ERROR verify: {fault}"), share / 2)),
        );
        let has_questions = with_questions && !report.questions.is_empty();
        let room = left(&lines) / if has_questions { 2 } else { 1 };
        lines.push(text::digest(&Report { reader, ..report.clone() }, room));
        lines.retain(|line| !line.is_empty());
        if has_questions {
            lines.extend(text::questions(&report.questions, left(&lines)));
        }
        lines.join("\n")
    };
    faulty.iter().map(describe).collect::<Vec<_>>().join("\n")
}
