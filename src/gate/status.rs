//! What is known of the tree as it is now.

use std::rc::Rc;

use super::project::{Project, Remedies};
use super::store::{Ending, Flaky, Origin, Run, Runs, Standing, Turn, VerifierVerdict};
use crate::platform::Time;
use crate::policy::{FileNote, Finding, Mode, Note, Outcome, Phase, Policy, Report};

/// After this many full runs in a row with no failure, a test can come off the quarantine.
const PASSES_TO_LEAVE_QUARANTINE: u32 = 20;

#[derive(Debug)]
pub struct Status {
    pub now: Time,
    pub policy: Rc<Policy>,
    pub phase: Phase,
    pub summary: Summary,
    pub last_turn: Option<Ending>,
    /// Whether the tree is still as that turn left it.
    pub last_turn_holds: bool,
    /// The newest run that speaks for this tree.
    pub run: Option<Run>,
    /// That run's checks, with the violations, questions and notes that stand now.
    pub report: Report,
    pub remedies: Remedies,
    pub lost: Option<String>,
    /// The verifier's verdict on this tree.
    pub verdict: Option<VerifierVerdict>,
    pub flaky: Vec<Flaky>,
    /// Each check and entry of its quarantine that has not failed for long, with its passes.
    pub recovered: Vec<(String, String, u32)>,
    has_unapproved: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Summary {
    Verified,
    RightlyRed,
    Review(Vec<Finding>),
    Violations(Vec<Finding>),
    LostState,
    /// The checks failed on this tree, or the turn ended with no verdict.
    Failed(String),
    OnlyFast,
    RerunsDue,
    MidTurn,
    NeverChecked,
    /// No full run is known of this tree.
    Unchecked,
}

impl Summary {
    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Verified | Self::RightlyRed => Outcome::Green,
            Self::Review(_) => Outcome::Review,
            _ => Outcome::Red,
        }
    }
}

impl Status {
    /// Of a project that has just been looked at.
    pub(super) fn of(project: &mut Project, policy: Rc<Policy>) -> Self {
        let (runs, findings) =
            (Runs::read(project.state.store()), project.standing_findings(&policy));
        let (phase, policy_key) = (project.phase(), project.policy_key());
        let has_check_files = project.changed_check_files().is_ok_and(|files| !files.is_empty());
        let (log, tracker) = project.state.parts();
        let tree = tracker.tree();
        let mut of_tree = runs.newest_first().filter(|run| run.is_of(tree, policy_key));
        let run = of_tree
            .clone()
            .find(|it| it.standing != Standing::Partly)
            .or_else(|| of_tree.find(|it| it.report.mode == Mode::Fast));
        let ending = log.last_turn.as_ref().filter(|ending| ending.tree == tree);
        let overriding = ending
            .filter(|it| it.ended_without_a_run && run.is_none_or(|run| run.finished <= it.at));
        let verdict = log.verdict.clone().filter(|verdict| verdict.tree == tree);
        // An agent's own run cannot stand in for the verifier.
        let lacks_verdict = run.is_some_and(|run| run.origin == Origin::Agent)
            && !tracker.changes().is_empty()
            && policy.requires_verifier()
            && !verdict.as_ref().is_some_and(|it| it.passed && it.voided_by.is_none());
        // A run from before a turn began knows nothing of what the turn has replaced.
        let has_reruns = |run: &Run| {
            run.has_reruns
                && log.turns.values().all(|it| !it.has_work() || it.opened_at <= run.finished)
        };
        let summary = match overriding.map(|it| &it.standing).or(run.map(|it| &it.standing)) {
            _ if !findings.violations.is_empty() => {
                Summary::Violations(findings.violations.clone())
            }
            _ if log.lost.is_some() => Summary::LostState,
            Some(Standing::NotVerified(why)) => Summary::Failed(why.clone()),
            Some(_) if lacks_verdict => Summary::Failed("failing: verifier".to_owned()),
            Some(_) if !findings.questions.is_empty() => {
                Summary::Review(findings.questions.clone())
            }
            Some(Standing::Partly) => Summary::OnlyFast,
            Some(_) if has_check_files && !run.is_none_or(has_reruns) => Summary::RerunsDue,
            Some(Standing::RightlyRed) if phase == Phase::Red => Summary::RightlyRed,
            Some(Standing::Verified) => Summary::Verified,
            _ if log.turns.values().any(Turn::has_work) => Summary::MidTurn,
            _ if log.last_turn.is_none() && runs.latest().is_none() => Summary::NeverChecked,
            _ => Summary::Unchecked,
        };
        let mut report = Report::new(Mode::Full, Vec::new());
        if let Some(run) = run {
            report = Report {
                red_phase: run.report.red_phase,
                ..Report::new(run.report.mode, run.report.checks.clone())
            };
        }
        report.add(findings);
        let mut notes = log.notes.standing(|path| tracker.version(path));
        // In this order, since finding discarded work asks git of each change.
        notes.retain(|note| {
            !matches!(note, Note::Files(FileNote::Discarded, _))
                || !tracker.discarded_work().is_empty()
        });
        for note in notes {
            report.notes.extend((!report.notes.contains(&note)).then_some(note));
        }
        // A run in mid-turn has notes that are not kept yet.
        let of_run = run.iter().flat_map(|run| &run.report.notes).filter(|note| {
            has_check_files && matches!(note, Note::Rerun(_)) && !log.notes.contains(note)
        });
        report.notes.extend(of_run.cloned());
        let is_listed = |check: &String, entry| {
            policy.checks.iter().any(|it| it.name == *check && it.quarantine.contains(entry))
        };
        let recovered = runs.quarantine_passes().filter(|(check, entry, passes)| {
            *passes >= PASSES_TO_LEAVE_QUARANTINE && is_listed(check, entry)
        });
        let status = Self {
            remedies: Remedies::default(),
            now: Time::now(),
            phase,
            summary,
            last_turn: log.last_turn.clone(),
            last_turn_holds: ending.is_some(),
            run: run.cloned(),
            report,
            lost: log.lost.clone(),
            verdict,
            flaky: runs.flaky().into_iter().filter(|it| !it.is_in_quarantine(&policy)).collect(),
            recovered: recovered
                .map(|(check, entry, passes)| (check.clone(), entry.clone(), passes))
                .collect(),
            has_unapproved: tracker.source_changes().any(|(_, change)| !change.is_ignored),
            policy,
        };
        Self { remedies: project.remedies(&status.report), ..status }
    }

    /// What a turn that changed nothing tells of earlier work, if anything.
    pub(super) fn reminder(
        &self,
        has_ended_red: bool,
        is_another_at_work: bool,
    ) -> Option<Summary> {
        match self.summary {
            Summary::Verified | Summary::RightlyRed | Summary::OnlyFast => None,
            Summary::Review(_) | Summary::Violations(_) | Summary::LostState => {
                Some(self.summary.clone())
            }
            Summary::Failed(_) if has_ended_red => Some(self.summary.clone()),
            _ if is_another_at_work => None,
            Summary::Unchecked if !self.report.questions.is_empty() => {
                Some(Summary::Review(self.report.questions.clone()))
            }
            _ => self.has_unapproved.then(|| self.summary.clone()),
        }
    }
}
