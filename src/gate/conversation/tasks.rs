//! Work that an agent leaves running in the background.

use std::io::{BufReader, Read};
use std::path::Path;

use crate::gate::records::call::{Actor, Call};
use crate::gate::records::worktree::Worktree;
use crate::gate::tracking::links::resolved;
use crate::gate::{Result, Visit};
use crate::platform::Time;

/// How much of what a task printed is searched for failing tests.
const MAX_OUTPUT: u64 = 8 << 20;

/// The client's word that a task has ended.
#[derive(Debug, Clone, Copy)]
pub struct TaskEnd<'a> {
    /// The call that started it.
    pub call_id: Option<&'a str>,
    /// The file that holds what it printed.
    pub output: Option<&'a Path>,
}

/// The kinds of task that the client lists at a Stop.
#[derive(Debug, Clone, Copy)]
pub struct Running {
    pub subagent: bool,
    /// Or anything else that is no subagent.
    pub shell: bool,
}

impl Visit<'_> {
    /// Brings the conversation's calls into line with what still runs at a Stop.
    pub(super) fn follow_tasks(&self, worktree: &mut Worktree, running: Running) {
        let is_mine = |call: &Call| call.session == self.id;
        worktree.ledger.end_calls(|call| {
            let is_shell = call.in_background && !call.stands_for_subagents();
            let may_run = (is_shell && running.shell) || (call.is_delegated() && running.subagent);
            is_mine(call) && !may_run
        });
        if self.main_root() != Some(&worktree.root) {
            return;
        }
        let is_known = |worktree: &Worktree, as_subagents: bool| {
            let mut open =
                worktree.ledger.calls.iter().filter(|it| is_mine(it) && it.end.is_none());
            open.any(|call| call.in_background && call.stands_for_subagents() == as_subagents)
        };
        if running.shell && !is_known(worktree, false) {
            let last_activity = worktree.ledger.last_activity.unwrap_or_default();
            let task = self.task(worktree, last_activity.max(self.conversation.prompted_at));
            worktree.ledger.calls.push(task);
        }
        if running.subagent && !is_known(worktree, true) {
            // What a subagent has done so far, its own calls have told.
            let task = self.task(worktree, worktree.floor());
            worktree.ledger.calls.push(Call { actor: Actor::Subagent, ..task });
        }
    }

    /// What changed before a task's notification is that task's.
    pub fn task_ended(&mut self, end: TaskEnd, cwd: &Path) -> Result<()> {
        let is_it = |call: &Call| Some(call.id.as_str()) == end.call_id;
        self.for_each_project(|worktree, visit| {
            worktree.ledger.green_call = None;
            let is_its_place = visit.main_root() == Some(&worktree.root);
            if worktree.ledger.calls.iter().any(is_it) {
                worktree.ledger.end_calls(is_it);
                let output = end.output.filter(|file| is_its_place && file.is_file());
                if let Some(file) = output.and_then(|file| std::fs::File::open(file).ok()) {
                    let output = BufReader::new(file.take(MAX_OUTPUT));
                    worktree.note_failures_in(output, &resolved(cwd))?;
                }
            } else if is_its_place && worktree.ledger.generation > 0 {
                worktree.ledger.end_calls(|call| call.session == visit.id && call.is_unseen_task());
                let task = visit.task(worktree, visit.conversation.prompted_at);
                worktree.ledger.calls.push(Call { end: Some(Time::now()), ..task });
            }
            Ok(())
        })
    }

    /// A background task that no hook saw begin.
    fn task(&self, worktree: &Worktree, start: Time) -> Call {
        let locks_tests = worktree.phase().with_lock(self.conversation.lock_tests).locks_tests();
        Call { start, in_background: true, ..Call::new(&self.id, Actor::Agent, locks_tests) }
    }
}
