//! Reads the ledger and the runs of format 1.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;

use super::{
    Ending, Notes, Origin, Run, Runs, Standing, Tree, Turn, TurnLog, VerifierVerdict, runs,
};
use crate::gate::changes::{Activity, Writer, WriterKind, version1};
use crate::platform::Time;
use crate::policy::{
    Changes, CheckKind, CheckResult, Fact, Failure, FailureKind, Finding, Mode, Note, Paths, Phase,
    RelPath, Report, Rule, Status,
};
use crate::state::{Store, Unreadable, read_record};

pub const LEDGER: &str = "ledger.json";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ledger {
    root: PathBuf,
    phase: Option<Phase>,
    lost: Option<String>,
    generation: u64,
    digest: u128,
    unapproved: usize,
    calls: Vec<Call>,
    turns: BTreeMap<String, OldTurn>,
    last_activity: Option<Time>,
    review: Option<Review>,
    changed_in_review: Option<BTreeSet<RelPath>>,
    last_turn: Option<OldEnding>,
}

#[derive(Deserialize)]
struct Call {
    session: String,
    start: Time,
    target: Target,
    locks_tests: bool,
}

#[derive(Deserialize)]
enum Target {
    Anywhere,
    File(RelPath),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldTurn {
    opened_at: Time,
    shift: u128,
    needs_verdict: bool,
    is_blocked: bool,
    locks_tests: bool,
    is_orphan: bool,
    saved_by_human: BTreeSet<RelPath>,
    notices: Vec<String>,
}

#[derive(Deserialize)]
struct Review {
    passed: bool,
    gaps: String,
    voided_by: Option<String>,
    digest: u128,
}

#[derive(Deserialize)]
struct OldEnding {
    at: Time,
    digest: u128,
    standing: Standing,
    notices: Vec<String>,
}

pub fn turn_log(store: &Store) -> Result<Option<TurnLog>, Unreadable> {
    let Some(old) = read_record::<Ledger>(&store.path(LEDGER), 1)? else { return Ok(None) };
    let mut activity = Activity::with_commands(version1::command_times(store, old.generation));
    // Format 1 had not yet looked at what these calls wrote.
    for Call { session, start, target, locks_tests } in old.calls {
        let writer =
            Writer::new(WriterKind::Unseen, &session, "a call before the upgrade", locks_tests);
        let paths = if let Target::File(path) = target { Some(vec![path]) } else { None };
        activity.begin(Writer { paths, began: start, ..writer });
    }
    let notes = |lines: Vec<String>| lines.into_iter().map(Note::Text).collect::<Vec<_>>();
    let turn = |old: OldTurn| Turn {
        opened_at: old.opened_at,
        last_call: old.opened_at,
        shift: old.shift,
        needs_verdict: old.needs_verdict,
        is_blocked: old.is_blocked,
        has_run_commands: true,
        locks_tests: old.locks_tests,
        is_orphan: old.is_orphan,
        by_human: old.saved_by_human,
        brought_in: BTreeSet::new(),
        discarded: BTreeSet::new(),
        commits: BTreeMap::new(),
        notes: notes(old.notices),
    };
    let verdict = |Review { passed, gaps, voided_by, digest }| {
        let voided_by = voided_by.and_then(|paths| Paths::of([&RelPath::new(&paths)]));
        VerifierVerdict { passed, gaps, voided_by, tree: digest }
    };
    let ending = |it: &OldEnding| Ending {
        at: it.at,
        tree: it.digest,
        standing: it.standing.clone(),
        ended_without_a_run: true,
    };
    let mut kept = Notes::default();
    let of_last_turn = old.last_turn.iter().flat_map(|ending| ending.notices.clone()).collect();
    kept.keep(&notes(of_last_turn), &Changes::new(), &BTreeSet::new());
    Ok(Some(TurnLog {
        root: old.root,
        phase: old.phase,
        lost: old.lost,
        generation: old.generation,
        tree: old.digest,
        unapproved: old.unapproved,
        turns: old.turns.into_iter().map(|(session, old)| (session, turn(old))).collect(),
        activity,
        last_hook: old.last_activity,
        has_unmatched_run: true,
        verdict: old.review.map(verdict),
        changed_under_verifier: old.changed_in_review,
        last_turn: old.last_turn.as_ref().map(ending),
        notes: kept,
        ..TurnLog::default()
    }))
}

#[derive(Deserialize)]
struct OldRuns {
    runs: Vec<OldRun>,
    latest: Option<OldReport>,
}

#[derive(Deserialize)]
struct OldRun {
    started: Time,
    finished: Time,
    standing: Standing,
    tree: Tree,
    is_hearsay: bool,
    troubles: BTreeMap<String, Trouble>,
}

#[derive(Deserialize)]
struct Trouble {
    status: Status,
    failures: Vec<(Option<String>, u64)>,
}

#[derive(Deserialize)]
struct OldReport {
    mode: Mode,
    red_phase: bool,
    checks: Vec<CheckResult>,
    violations: Vec<Violation>,
    notices: Vec<String>,
}

#[derive(Deserialize)]
struct Violation {
    rule: Rule,
    path: Option<RelPath>,
    message: String,
}

/// They match no environment, so none is reused for a Stop.
pub fn runs(store: &Store) -> Option<Runs> {
    let old = read_record::<OldRuns>(&store.path(runs::FILE), 1).ok()??;
    let mut runs: Vec<_> = old.runs.into_iter().map(OldRun::migrate).collect();
    if let Some((run, latest)) = runs.last_mut().zip(old.latest) {
        let finding = |Violation { rule, path, message }| Finding {
            path,
            ..Finding::new(Fact::Stored { rule, message })
        };
        run.report = Report {
            red_phase: latest.red_phase,
            violations: latest.violations.into_iter().map(finding).collect(),
            notes: latest.notices.into_iter().map(Note::Text).collect(),
            ..Report::new(latest.mode, latest.checks)
        };
    }
    Some(Runs { runs, ..Runs::default() })
}

impl OldRun {
    fn migrate(self) -> Run {
        let failure = |(test, _)| Failure {
            test,
            file: None,
            line: None,
            message: String::new(),
            kind: FailureKind::Error,
            test_file: None,
        };
        let check = |(name, trouble): (String, Trouble)| CheckResult {
            flaky: trouble.status == Status::Passed,
            failures: trouble.failures.into_iter().map(failure).collect(),
            ..CheckResult::new(name, CheckKind::Other, trouble.status)
        };
        let mode = if self.standing == Standing::Partly { Mode::Partial } else { Mode::Full };
        Run {
            started: self.started,
            finished: self.finished,
            origin: if self.is_hearsay { Origin::Unconfirmed } else { Origin::Human },
            tree: self.tree,
            policy: None,
            environment: 0,
            no_container: false,
            calls: 0,
            environment_changes: 0,
            has_reruns: true,
            standing: self.standing,
            report: Report::new(mode, self.troubles.into_iter().map(check).collect()),
        }
    }
}
