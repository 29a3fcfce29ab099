//! `verify status`: one screen for a human who comes back.

use super::text;
use super::words::ago;
use crate::engine::{REASON_LIMIT, plain_line};
use crate::gate::{Remedies, Standing, Status, Summary};
use crate::policy::name_some;

const ERRORS_LIMIT: usize = 1000;
/// The most rows of one kind.
const ROWS: usize = 8;

/// `mounts` say whether the read-only mount is in force in each service.
pub fn render(status: &Status, mounts: &[String]) -> String {
    let mut lines = vec![headline(status).to_owned()];
    let dated = |at, standing| format!("{}, {}", ago(status.now.since(at)), describe(standing));
    if let Some(turn) = &status.last_turn {
        let since = match (&turn.standing, &status.summary) {
            (Standing::Review, Summary::Verified) => ", which is settled",
            (_, summary) if status.last_turn_holds || *summary == Summary::Verified => "",
            _ => "; the tree has changed since",
        };
        lines.push(row("last turn", &(dated(turn.at, &turn.standing) + since)));
    }
    let is_later = |at| status.last_turn.as_ref().is_none_or(|turn| at > turn.at);
    if let Some(run) = status.run.as_ref().filter(|run| is_later(run.finished)) {
        lines.push(row("last run", &dated(run.finished, &run.standing)));
    }
    lines.push(row("phase", &status.phase.to_string()));
    lines.extend(mounts.iter().map(|mount| row("", mount)));
    lines.extend(status.lost.iter().map(|cause| row("lost state", cause)));
    let notes = text::notes(&status.report);
    lines.extend(notes.iter().skip(notes.len().saturating_sub(ROWS)).map(|note| row("note", note)));
    for flaky in status.flaky.iter().take(ROWS) {
        let tests = name_some(&flaky.tests).map(|tests| format!(" ({tests})")).unwrap_or_default();
        let advice = "changed its verdict on an unchanged tree; mend it, or quarantine it";
        lines.push(row("flaky", &format!("{}{tests} {advice}", flaky.check)));
    }
    for (check, entry, passes) in status.recovered.iter().take(ROWS) {
        lines.push(row(
            "quarantine",
            &format!("{entry} of {check} has passed {passes} runs in a row; take it off the list"),
        ));
    }
    lines.extend(Some(text::digest(&status.report, ERRORS_LIMIT)).filter(|it| !it.is_empty()));
    lines.extend(text::questions(&status.report.questions, 3 * ERRORS_LIMIT));
    lines.extend(next_step(status).map(|step| row("next", &step)));
    lines.join("\n")
}

fn row(label: &str, text: &str) -> String {
    format!("{label:10} {}", plain_line(text, 2 * REASON_LIMIT))
}

pub fn headline(status: &Status) -> &'static str {
    let checks_pass = status.run.is_some() && status.report.checks_pass();
    match status.summary {
        Summary::Verified => "VERIFIED: all checks passed on this tree",
        Summary::RightlyRed => {
            "OK red: a test fails by assertion on this tree, as the red phase asks"
        }
        Summary::Review(_) => "REVIEW: the checks pass on this tree, but a question stands",
        Summary::Violations(_) if checks_pass => {
            "NOT VERIFIED: the checks pass, but the agent's changes need your review"
        }
        Summary::Violations(_) | Summary::LostState => {
            "NOT VERIFIED: the agent's changes need your review"
        }
        Summary::Failed(_) if status.report.has_only_old_failures() => {
            "NOT VERIFIED: this tree is red, but nothing new fails"
        }
        Summary::Failed(_) => "NOT VERIFIED: this tree did not end green",
        Summary::OnlyFast => "NOT VERIFIED: only the fast checks passed on this tree",
        Summary::RerunsDue => {
            "NOT VERIFIED: the checks pass, but the changed tests have not been rerun"
        }
        Summary::MidTurn => {
            "NOT VERIFIED: a turn changed this tree, and is still running or was interrupted"
        }
        Summary::NeverChecked => "NOT VERIFIED: nothing has been checked yet",
        Summary::Unchecked => "NOT VERIFIED: no full run has passed on this tree",
    }
}

fn next_step(status: &Status) -> Option<String> {
    let step = match status.summary {
        Summary::Verified => return None,
        Summary::RightlyRed => "review the new tests, then run `verify phase green`",
        Summary::LostState => "review the project with git, then run `verify accept`",
        Summary::Review(_) | Summary::Violations(_) => {
            return Some(ways_to_decide("run `verify accept`", status.remedies));
        }
        _ if !status.report.checks_pass() => {
            "read the output with `verify log CHECK`; fix it or prompt the agent again, then `verify run`"
        }
        _ => "run `verify run`",
    };
    Some(step.to_owned())
}

/// What the human can do about findings. `accept` says how they approve one where they are.
pub fn ways_to_decide(accept: &str, remedies: Remedies) -> String {
    let commit = if remedies.can_commit { "commit them or " } else { "" };
    let undo = if remedies.can_restore {
        "`verify restore` puts the guarded files back"
    } else {
        "`verify restore PATH` puts a file back"
    };
    format!("To keep these changes, {commit}{accept}. `verify report` shows them, and {undo}.")
}

pub(super) fn describe(standing: &Standing) -> String {
    match standing {
        Standing::Verified => "green".to_owned(),
        Standing::RightlyRed => "red by assertion, as asked".to_owned(),
        Standing::Partly => "green on the fast checks".to_owned(),
        Standing::Review => "green, with a question for you".to_owned(),
        Standing::NotVerified(why) => why.clone(),
    }
}
