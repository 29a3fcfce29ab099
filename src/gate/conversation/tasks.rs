//! Work that an agent leaves running in the background.

use std::io::{BufReader, Read};
use std::path::Path;

use super::activity::resolved;
use crate::gate::records::ledger::{Actor, Call};
use crate::gate::records::worktree::Worktree;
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

impl Visit<'_> {
    /// What changed before a task's notification is that task's.
    pub fn task_ended(&mut self, end: TaskEnd, cwd: &Path) -> Result<()> {
        let is_it = |call: &Call| Some(call.id.as_str()) == end.call_id;
        self.for_each_project(|worktree, visit| {
            let is_its_place = visit.main_root() == Some(&worktree.root);
            if worktree.ledger.calls.iter().any(is_it) {
                worktree.ledger.end_calls(is_it);
                let output = end.output.filter(|file| is_its_place && file.is_file());
                if let Some(file) = output.and_then(|file| std::fs::File::open(file).ok()) {
                    let output = BufReader::new(file.take(MAX_OUTPUT));
                    worktree.note_failures_in(output, &resolved(cwd))?;
                }
            } else if is_its_place && worktree.ledger.generation > 0 {
                let task = visit.task(worktree, visit.conversation.prompted_at);
                worktree.ledger.calls.push(Call { end: Some(Time::now()), ..task });
            }
            Ok(())
        })
    }

    /// A background task that no hook saw begin.
    pub(super) fn task(&self, worktree: &Worktree, start: Time) -> Call {
        let locks_tests = worktree.phase().with_lock(self.conversation.lock_tests).locks_tests();
        Call { start, in_background: true, ..Call::new(&self.id, Actor::Agent, locks_tests) }
    }
}
