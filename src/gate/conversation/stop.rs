//! Stop: gathers the facts for the Stop machine, and books its verdict.

use std::path::Path;

use super::case::Case;
use super::examine::Examination;
use super::mail::Mail;
use super::tasks::Running;
use crate::config::Invalid;
use crate::gate::records::call::Call;
use crate::gate::records::ledger::Turn;
use crate::gate::records::runs::Runs;
use crate::gate::records::worktree::Worktree;
use crate::gate::tracking::sync::Depth;
use crate::gate::{Result, RunOptions, Visit};
use crate::platform::Time;
use crate::policy::stop::{Finding, Limits, Situation, Verdict};
use crate::policy::{Budget, Policy};

#[derive(Debug, Clone)]
pub struct StopRequest {
    pub options: RunOptions,
    /// Run the checks even if the turn changed nothing.
    pub until_green: bool,
    pub running: Running,
    /// How many blocks in a row the client honours.
    pub blocks_in_a_row: u32,
    /// The client says that a Stop was blocked since the last prompt.
    pub was_blocked: bool,
    /// What was wrong with the request itself.
    pub fault: Option<String>,
}

#[derive(Debug)]
pub struct Stopped {
    pub verdict: Verdict,
    pub budget: u32,
    pub examinations: Vec<Examination>,
    /// For the human, from the projects in which the turn changed nothing.
    pub reminders: Vec<String>,
    /// A turn has ended unverified since the human last spoke, so no goal may drive the agent on.
    pub has_given_up: bool,
}

impl<'a> Visit<'a> {
    pub fn stop(&mut self, request: &StopRequest) -> Result<Stopped> {
        let (mut cases, mut reminders) = (Vec::new(), Vec::new());
        let roots = self.roots();
        for root in &roots {
            cases.extend(self.open_case(root, request, &mut reminders)?);
        }
        let no_project = roots
            .is_empty()
            .then(|| "NOT VERIFIED: there is no verify.toml here or above".to_owned());
        let fault = request.fault.clone();
        reminders.extend(no_project);

        let needs_verdict = fault.is_some() || cases.iter().any(|case| case.has_work);
        let situation = Situation { needs_verdict, subagent_running: request.running.subagent };
        let policies = cases.iter().filter_map(|case| case.policy.as_ref().ok());
        let budget = policies
            .map(|policy| policy.budget.attempts)
            .max()
            .unwrap_or(Budget::default().attempts);
        let early = self.conversation.attempts.before_checks(situation);
        let mut examinations = Vec::new();
        let count = cases.len();
        for case in cases.iter_mut().filter(|_| early != Some(Verdict::NotYet)) {
            case.worktree.resume()?;
            examinations.push(if early.is_some() {
                case.glance()
            } else {
                case.worktree.examine(
                    &case.policy,
                    &self.id,
                    &request.options,
                    case.own_run.take(),
                )?
            });
            if count > 1 {
                case.worktree.release()?;
            }
        }
        examinations.extend(
            fault.map(|fault| Examination { fault: Some(fault), ..Examination::default() }),
        );

        let verdict = early.unwrap_or_else(|| {
            let finding =
                examinations.iter().map(Examination::finding).max().unwrap_or(Finding::Fault);
            // With the count of attempts gone, a second block could be the first of no end.
            let attempts = if self.is_lost && request.was_blocked { 0 } else { budget };
            self.conversation
                .attempts
                .after_checks(finding, Limits { attempts, in_a_row: request.blocks_in_a_row })
        });
        for (at, case) in cases.iter_mut().enumerate() {
            case.worktree.resume()?;
            if let Some(examination) = examinations.get(at) {
                case.settle(&self.id, &verdict, examination, request.fault.as_deref());
            }
            self.close(&mut case.worktree)?;
        }
        let has_given_up = self.conversation.attempts.has_given_up();
        Ok(Stopped { verdict, budget, examinations, reminders, has_given_up })
    }

    fn open_case(
        &mut self,
        root: &Path,
        request: &StopRequest,
        reminders: &mut Vec<String>,
    ) -> Result<Option<Case<'a>>> {
        let mut worktree = self.open(root)?;
        let is_home = self.main_root() == Some(root);
        worktree.ledger.adopt_orphans(&self.id);
        self.follow_tasks(&mut worktree, request.running);
        let turn = worktree.ledger.turns.get(&self.id);
        let has_turn = turn.is_some();
        let may_have_work = turn.is_some_and(Turn::has_work)
            || worktree.ledger.calls.iter().any(|call| call.session == self.id);
        let Mail { own_run, escalated, created, notices } = self.collect_mail(&mut worktree)?;
        let escalated = escalated || (is_home && self.conversation.attempts.has_escalated());
        let is_forced = request.until_green && is_home;

        if may_have_work || is_forced || escalated {
            self.enter(&mut worktree);
            let ties_to_tree = own_run.is_some() || worktree.ledger.review.is_some() || escalated;
            let policy = worktree.scan_before_checks(&self.id, ties_to_tree)?;
            worktree.mark_outputs(&created);
            worktree.ledger.last_activity = Some(Time::now());
            let has_work = is_forced || worktree.ledger.turn(&self.id).has_work();
            if has_work || escalated {
                worktree.ledger.turn(&self.id).notices.extend(notices);
                if self.roots().len() > 1 {
                    worktree.release()?;
                }
                return Ok(Some(Case { worktree, policy, own_run, has_work }));
            }
            if let Some((mut run, report)) = own_run {
                run.is_hearsay = policy.is_ok_and(|policy| worktree.awaits_review(&policy));
                Runs::append(&worktree.store, run, report)?;
            }
        }
        if (has_turn || may_have_work) && !request.running.subagent {
            worktree.close_turn(&self.id);
        }
        reminders.extend(notices);
        let place = if is_home { String::new() } else { format!(" in {}", root.display()) };
        reminders.extend(worktree.reminder(&self.id).map(|why| {
            format!("nothing changed in this turn; earlier work{place} is NOT VERIFIED ({why})")
        }));
        self.close(&mut worktree)?;
        Ok(None)
    }
}

impl Worktree<'_> {
    /// If the checks must run, the scan after them is thorough, and a quick one will do now.
    fn scan_before_checks(
        &mut self,
        session: &str,
        needs_whole_tree: bool,
    ) -> Result<std::result::Result<Policy, Invalid>> {
        if !needs_whole_tree {
            let policy = self.sync(Depth::Quick)?.policy;
            let checks_will_run = policy.is_ok() && self.ledger.turn(session).has_work();
            if checks_will_run || !self.ledger.calls.iter().any(Call::reaches_anywhere) {
                return Ok(policy);
            }
        }
        Ok(self.sync(Depth::Thorough)?.policy)
    }
}
