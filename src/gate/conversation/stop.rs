//! Stop: gathers the facts for the Stop machine, and books its verdict.

use std::path::Path;

use super::case::Case;
use super::examine::Examination;
use crate::gate::records::inbox::{self, News};
use crate::gate::records::ledger::{Actor, Call, Standing, Turn};
use crate::gate::records::runs::{Run, Runs};
use crate::gate::records::worktree::Worktree;
use crate::gate::tracking::sync::Depth;
use crate::gate::{Result, RunOptions, Visit};
use crate::platform::Time;
use crate::policy::stop::{Finding, Limits, Situation, Verdict};
use crate::policy::{Budget, RelPath, Report};

#[derive(Debug, Clone)]
pub struct StopRequest {
    pub options: RunOptions,
    /// Run the checks even if the turn changed nothing.
    pub until_green: bool,
    pub subagent_running: bool,
    pub shell_running: bool,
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
}

/// What the agent's own commands left for this Stop.
#[derive(Default)]
struct Mail {
    /// A run that a hook saw end green.
    own_run: Option<(Run, Report)>,
    escalated: bool,
    created: Vec<RelPath>,
    notices: Vec<String>,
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
        let situation = Situation { needs_verdict, subagent_running: request.subagent_running };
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
        Ok(Stopped { verdict, budget, examinations, reminders })
    }

    fn open_case(
        &mut self,
        root: &Path,
        request: &StopRequest,
        reminders: &mut Vec<String>,
    ) -> Result<Option<Case<'a>>> {
        let mut worktree = self.open(root)?;
        let is_mine = |call: &Call| call.session == self.id;
        worktree.ledger.adopt_orphans(&self.id);
        worktree.ledger.end_calls(|call| {
            let is_delegated = matches!(call.actor, Actor::Subagent | Actor::Verifier);
            let may_run = (call.in_background && request.shell_running)
                || (is_delegated && request.subagent_running);
            is_mine(call) && !may_run
        });
        let is_home = self.main_root() == Some(root);
        let is_task = |call: &Call| is_mine(call) && call.in_background && call.end.is_none();
        if request.shell_running && is_home && !worktree.ledger.calls.iter().any(is_task) {
            let start = worktree
                .ledger
                .last_activity
                .unwrap_or_default()
                .max(self.conversation.prompted_at);
            let task = self.task(&worktree, start);
            worktree.ledger.calls.push(task);
        }
        let has_turn = worktree.ledger.turns.contains_key(&self.id);
        let may_have_work = worktree.ledger.calls.iter().any(is_mine)
            || worktree.ledger.turns.get(&self.id).is_some_and(Turn::has_work);
        let Mail { own_run, escalated, created, notices } = self.read_inbox(&mut worktree)?;
        let is_forced = request.until_green && is_home;

        if may_have_work || is_forced || escalated {
            self.enter(&mut worktree);
            // If the checks must run, the scan after them is thorough, and a quick one will do now.
            let ties_to_tree = own_run.is_some() || worktree.ledger.review.is_some() || escalated;
            let mut policy =
                worktree.sync(if ties_to_tree { Depth::Sufficient } else { Depth::Quick })?.policy;
            let is_sure = policy.is_ok() && worktree.ledger.turn(&self.id).has_work();
            if !ties_to_tree && !is_sure && worktree.ledger.calls.iter().any(Call::reaches_anywhere)
            {
                policy = worktree.sync(Depth::Thorough)?.policy;
            }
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
            if let Some((run, report)) = own_run {
                Runs::append(&worktree.store, run, report)?;
            }
        }
        if (has_turn || may_have_work) && !request.subagent_running {
            worktree.close_turn(&self.id);
        }
        reminders.extend(notices);
        let reminder = worktree.reminder(&self.id);
        reminders.extend(reminder.map(|why| {
            format!("nothing changed in this turn; earlier work is NOT VERIFIED ({why})")
        }));
        self.close(&mut worktree)?;
        Ok(None)
    }

    fn read_inbox(&mut self, worktree: &mut Worktree) -> Result<Mail> {
        let mut mail = Mail::default();
        let green_call = worktree.ledger.green_call.take();
        for note in inbox::collect(&worktree.root, &self.id) {
            match note.news {
                News::Escalation(why) if note.at >= self.conversation.prompted_at => {
                    self.conversation.attempts.escalate(why);
                    mail.escalated = true;
                }
                News::Escalation(_) => {}
                News::Notice(line) => mail.notices.push(line),
                News::Ran { mut run, report, traces } => {
                    worktree.ledger.note_failed(traces.failed);
                    mail.created.extend(traces.created);
                    let is_witnessed = green_call.is_some_and(|began| began <= run.started);
                    if is_witnessed && run.standing == Standing::Verified {
                        mail.own_run = Some((run, *report));
                    } else {
                        run.is_hearsay = true;
                        Runs::append(&worktree.store, run, *report)?;
                    }
                }
            }
        }
        Ok(mail)
    }
}
