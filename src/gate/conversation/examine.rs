//! Judges one project at Stop.

use std::path::PathBuf;

use crate::config::Invalid;
use crate::engine::Selection;
use crate::gate::records::ending::Standing;
use crate::gate::records::runs::{Run, Runs, Tree};
use crate::gate::records::worktree::Worktree;
use crate::gate::{Error, Result, RunOptions};
use crate::policy::guard::name_some;
use crate::policy::stop::Finding;
use crate::policy::{Outcome, Phase, Policy, Report};

#[derive(Debug, Default)]
pub struct Examination {
    pub root: PathBuf,
    pub report: Option<Report>,
    /// Why the checks could not be run at all.
    pub fault: Option<String>,
    /// What only a human can clear.
    pub reservations: Vec<String>,
}

impl Examination {
    pub fn finding(&self) -> Finding {
        match self.report.as_ref().map(Report::outcome) {
            Some(Outcome::Red) => Finding::Red,
            _ if self.fault.is_some() => Finding::Fault,
            Some(Outcome::Error) | None => Finding::Fault,
            Some(Outcome::Green) if self.reservations.is_empty() => Finding::Green,
            Some(Outcome::Green) => Finding::NeedsHuman,
        }
    }

    /// What would stand but for the reservations, if nothing else is wrong.
    pub(super) fn once_accepted(&self) -> Option<Standing> {
        self.report.as_ref().filter(|_| self.finding() == Finding::NeedsHuman).map(Standing::of)
    }

    /// What stands if the turn ends now. `other_fault` lies outside this project.
    pub(super) fn standing(&self, other_fault: Option<&str>) -> Standing {
        let failing = match self.report.as_ref().map(Standing::of) {
            Some(Standing::NotVerified(why)) => Some(why),
            Some(passed) if self.finding() == Finding::Green && other_fault.is_none() => {
                return passed;
            }
            _ => None,
        };
        let faults = [failing.as_deref(), self.fault.as_deref(), other_fault].into_iter().flatten();
        let why: Vec<_> = faults.chain(self.reservations.iter().map(String::as_str)).collect();
        Standing::NotVerified(why.join("; "))
    }
}

impl Worktree<'_> {
    /// `own_run` is the agent's own run, if a hook saw it end green.
    pub(super) fn examine(
        &mut self,
        policy: &std::result::Result<Policy, Invalid>,
        session: &str,
        options: &RunOptions,
        own_run: Option<(Run, Report)>,
    ) -> Result<Examination> {
        let mut examination = Examination { root: self.root.clone(), ..Examination::default() };
        match policy {
            Ok(policy) => match self.verdict_of_checks(policy, session, options, own_run) {
                Ok((report, fault)) => {
                    (examination.report, examination.fault) = (Some(report), fault);
                }
                Err(Error::Plan(error)) => examination.fault = Some(error.to_string()),
                Err(error) => return Err(error),
            },
            Err(invalid) => {
                examination.fault = Some(format!("the policy is invalid: {}", invalid.summary()));
            }
        }
        examination.reservations = self.reservations(policy.as_ref().ok());
        if let Some(report) = &mut examination.report {
            report.notices.extend(self.ledger.lost_tests(report));
            let turn = self.ledger.turn(session);
            let saved = name_some(&turn.saved_by_human);
            report
                .notices
                .extend(saved.map(|paths| format!("changed by you in mid-turn: {paths}")));
            report.notices.extend(turn.notices.iter().cloned());
        }
        Ok(examination)
    }

    fn verdict_of_checks(
        &mut self,
        policy: &Policy,
        session: &str,
        options: &RunOptions,
        own_run: Option<(Run, Report)>,
    ) -> Result<(Report, Option<String>)> {
        let digest = self.ledger.digest;
        let holds = |(run, _): &(Run, Report)| options.reuse && run.tree == Tree::Digest(digest);
        let (mut report, started, mut fault);
        if let Some((run, own)) = own_run.filter(holds) {
            (report, started, fault) =
                (Report::new(own.mode, own.checks).in_phase(self.phase()), run.started, None);
            report.add(self.findings(policy));
            report.notices.push("reused the agent's own `verify run` on this same tree".to_owned());
        } else {
            // A red test outside the fast suite would go unseen.
            let fast = policy.claude.fast_stop && self.phase() != Phase::Red;
            let options =
                RunOptions { selection: Selection { fast, names: Vec::new() }, ..options.clone() };
            let mut attempt = || self.trial(policy, session, true, &options, &mut |_, _| {});
            let mut trial = attempt()?;
            // The checks passed on a tree that is no longer there.
            if trial.report.outcome() == Outcome::Green && !trial.disturbed.is_empty() {
                trial = attempt()?;
            }
            fault = name_some(&trial.disturbed)
                .map(|paths| format!("files kept changing while the checks ran: {paths}; if a check writes them, have git ignore them"));
            fault = fault.filter(|_| trial.report.outcome() == Outcome::Green);
            (report, started) = (trial.report, trial.started);
        }

        self.weigh_review(policy, [digest, self.ledger.digest], &mut report);
        let tree = if fault.is_none() { Tree::Digest(self.ledger.digest) } else { Tree::Unknown };
        Runs::append(&self.store, Run::new(&report, started, tree), report.clone())?;
        Ok((report, fault))
    }
}
