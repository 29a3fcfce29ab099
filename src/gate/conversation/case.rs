//! How a turn ends in one project.

use std::time::Duration;

use super::examine::Examination;
use crate::config::Invalid;
use crate::gate::records::ending::{Ending, Standing};
use crate::gate::records::ledger::{Ledger, Turn};
use crate::gate::records::runs::{Run, Runs};
use crate::gate::records::worktree::Worktree;
use crate::platform::Time;
use crate::policy::stop::{Cause, Verdict};
use crate::policy::{Mode, Policy, Report};

/// After this long with no tool call, an open turn is no longer taken to be under way.
const IDLE: Duration = Duration::from_secs(120);

/// A project in which the turn needs a verdict.
pub struct Case<'a> {
    pub worktree: Worktree<'a>,
    pub policy: std::result::Result<Policy, Invalid>,
    pub own_run: Option<(Run, Report)>,
    pub has_work: bool,
}

impl Case<'_> {
    /// What the guard alone has to say.
    pub(super) fn glance(&self) -> Examination {
        let policy = self.policy.as_ref().ok();
        let mut report = Report::new(Mode::Partial, Vec::new());
        report.add(policy.map(|policy| self.worktree.findings(policy)).unwrap_or_default());
        let reservations = self.worktree.reservations(policy);
        Examination {
            root: self.worktree.root.clone(),
            report: Some(report),
            fault: None,
            reservations,
        }
    }

    /// `fault` is what was wrong with the request itself.
    pub(super) fn settle(
        &mut self,
        session: &str,
        verdict: &Verdict,
        examination: &Examination,
        fault: Option<&str>,
    ) {
        let standing = match verdict {
            Verdict::NotVerified(Cause::Escalated(why)) => {
                Standing::NotVerified(format!("the agent escalated: {why}"))
            }
            _ => examination.standing(fault),
        };
        // A block on behalf of another project does not keep a green one open.
        if verdict.blocks() && matches!(standing, Standing::NotVerified(_)) {
            let turn = self.worktree.ledger.turn(session);
            (turn.needs_verdict, turn.is_blocked) = (true, true);
        } else {
            if let Some(report) = examination.report.as_ref().filter(|_| standing.is_green()) {
                self.worktree.ledger.note_test_counts(report);
            }
            let once_accepted = examination.once_accepted();
            let is_all_that_holds_it = *verdict == Verdict::NotVerified(Cause::NeedsHuman);
            self.end_turn(
                session,
                Ending {
                    at: Time::now(),
                    digest: self.worktree.ledger.digest,
                    standing,
                    once_accepted: once_accepted.filter(|_| is_all_that_holds_it),
                    notices: examination.report.iter().flat_map(|it| it.notices.clone()).collect(),
                },
            );
        }
    }

    fn end_turn(&mut self, session: &str, ending: Ending) {
        let worktree = &mut self.worktree;
        worktree.load_archive();
        let has_passed = !matches!(ending.standing, Standing::NotVerified(_));
        if has_passed && !worktree.archive.changes.is_empty() {
            worktree.archive.changes.clear();
            worktree.archive_is_dirty = true;
            // What is approved here may be another conversation's work, whose human must hear of it too.
            for turn in worktree.ledger.turns.values_mut() {
                turn.notices.extend(ending.notices.iter().cloned());
            }
        }
        if has_passed {
            (worktree.ledger.failures, worktree.ledger.disputed_failures) = Default::default();
        } else if let Ok(policy) = &self.policy {
            worktree.ledger.disputed_failures = worktree.disputed_failures(policy);
        }
        worktree.close_turn(session);
        worktree.ledger.last_turn = Some(ending);
    }
}

impl Worktree<'_> {
    pub(super) fn close_turn(&mut self, session: &str) {
        self.clear_approved_commits();
        let ledger = &mut self.ledger;
        ledger.turns.remove(session);
        (ledger.is_armed, ledger.changed_in_review, ledger.review) =
            (false, None, ledger.review.take().filter(|review| review.digest == ledger.digest));
        if ledger.turns.is_empty() {
            ledger.failures = ledger.disputed_failures.clone();
        }
    }

    /// Why earlier work is not verified, unless a green run has come since.
    pub(super) fn reminder(&self, session: &str) -> Option<String> {
        let Ledger { turns, calls, last_activity, .. } = &self.ledger;
        let is_left_open = |(other, turn): (&String, &Turn)| {
            other != session && (turn.has_work() || calls.iter().any(|call| call.session == *other))
        };
        if turns.iter().any(is_left_open)
            && last_activity.is_some_and(|last| Time::now().since(last) > IDLE)
        {
            return Some("another conversation left its turn unfinished".to_owned());
        }
        let Ending { standing: Standing::NotVerified(why), at, .. } =
            self.ledger.last_turn.as_ref()?
        else {
            return None;
        };
        let runs = Runs::read(&self.store);
        let is_mended = runs
            .newest_first()
            .next()
            .is_some_and(|run| run.finished > *at && run.standing.is_green());
        (!is_mended).then(|| why.clone())
    }
}
