//! `verify log --why`: who changed a file, in which call, and which rule judged it.

use super::words::ago;
use crate::engine::{REASON_LIMIT, plain_line};
use crate::gate::{Logged, Status};
use crate::policy::attribution::Decision;
use crate::policy::{Guard, PatternSet};

const ROWS: usize = 30;

pub fn render(decisions: &[Logged], status: &Status, paths: &PatternSet) -> String {
    let row = |logged: &Logged| {
        let guard = status
            .policy
            .guard(&logged.path)
            .map(|it| format!(" ({})", key(it)))
            .unwrap_or_default();
        let call =
            if logged.call.is_empty() { String::new() } else { format!(": {}", logged.call) };
        format!(
            "{}, {}{guard} {}{call}",
            ago(status.now.since(logged.at)),
            logged.path,
            describe(logged.decision)
        )
    };
    let mut lines: Vec<_> =
        decisions.iter().skip(decisions.len().saturating_sub(ROWS)).map(row).collect();
    if lines.is_empty() {
        lines.push("no change to it has been seen".to_owned());
    }
    for (level, findings) in
        [("a violation", &status.report.violations), ("a question", &status.report.questions)]
    {
        let about_it =
            findings.iter().filter(|it| it.files().iter().any(|path| paths.covers(path)));
        lines.extend(
            about_it.take(ROWS).map(|it| format!("now {level} of the rule {}: {it}", it.rule())),
        );
    }
    lines.iter().map(|line| plain_line(line, 2 * REASON_LIMIT)).collect::<Vec<_>>().join("\n")
}

fn describe(decision: Decision) -> &'static str {
    match decision {
        Decision::ByHuman => "changed while no call was open, so it is the human's",
        Decision::OverAgent => {
            "changed while no call was open, so it is the human's, in place of an unapproved change"
        }
        Decision::ByAgent => "was changed by an agent, in a call",
        Decision::InDoubt => {
            "was changed by the human or by an agent, while this could have been running"
        }
        Decision::Returned => "holds again what an agent wrote, which nobody has approved",
        Decision::Undone => "was put back as approved by an agent",
        Decision::BroughtIn => {
            "came with a commit or a stash that no agent made, so it is approved"
        }
        Decision::Discarded => "lost the human's uncommitted work to an agent, in a call",
        Decision::TakenBack => "is approved, as an agent took back its own work",
        Decision::Verified => "was approved by a green run",
        Decision::Accepted => "was accepted by the human",
        Decision::Committed => "was committed by the human, who had been told of it",
    }
}

fn key(guard: Guard) -> &'static str {
    match guard {
        Guard::Protected => "protect.paths",
        Guard::Baseline => "protect.baselines",
        Guard::Setting => "protect.settings",
        Guard::Test => "protect.tests",
        Guard::Watched => "protect.watch",
    }
}
