//! The start and the end of a tool call, in each project that it can reach.

use std::path::Path;
use std::time::Duration;

use super::places::Place;
use crate::gate::records::call::{Actor, Call, Target};
use crate::gate::records::worktree::Worktree;
use crate::gate::tracking::links::resolved;
use crate::gate::{Action, CallEnd, Result, Script, ToolCall, Visit};
use crate::platform::Time;

/// Git's files of ignore rules, and those that point to one, have names that end so.
const RULE_FILES: [&str; 3] = ["ignore", "exclude", "config"];

impl Visit<'_> {
    /// Opens the turn. Returns why the call must not go ahead, if so.
    pub fn begin_call(&mut self, tool: ToolCall) -> Result<Option<String>> {
        self.conversation.attempts.tool_call();
        let places = self.places_of(tool.action);
        if let (Action::Edit(file), true) = (tool.action, places.is_empty()) {
            return self.begin_edit_elsewhere(tool, file);
        }
        for Place { root, file } in places {
            let mut worktree = self.open(&root)?;
            self.enter(&mut worktree);
            worktree.prepare()?;
            let refused = match tool.action {
                Action::Look => None,
                _ => worktree.begin(self.call(tool, &worktree), file)?,
            };
            worktree.note_squashed(tool.action);
            self.close(&mut worktree)?;
            if refused.is_some() {
                return Ok(refused);
            }
        }
        Ok(None)
    }

    /// An edit outside any project still opens the turn: it may be to the user's settings.
    fn begin_edit_elsewhere(&mut self, tool: ToolCall, file: &Path) -> Result<Option<String>> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if RULE_FILES.iter().any(|ending| name.ends_with(ending)) {
            // The turn's snapshot must be taken under the rules as they were.
            return self.begin_call(ToolCall { action: Action::Free(&Script::default()), ..tool });
        }
        self.for_each_project(|worktree, _| {
            worktree.ledger.green_call = None;
            Ok(())
        })?;
        self.begin_call(ToolCall { action: Action::Look, ..tool })
    }

    pub fn end_call(&mut self, tool: ToolCall, end: CallEnd, cwd: &Path) -> Result<()> {
        let reached = match tool.action {
            Action::Look => {
                Vec::from_iter(self.here.clone().map(|root| Place { root, file: None }))
            }
            action => self.places_of(action),
        };
        let mut start = end.duration.map(|took| Time::now().minus(took + Duration::from_secs(1)));
        // The projects that the call has left come first: they know when it began.
        for root in self.roots() {
            if reached.iter().all(|place| place.root != root) {
                let mut worktree = self.open(&root)?;
                start = worktree.finish(&self.id, tool, end)?.or(start);
                self.close(&mut worktree)?;
            }
        }
        for Place { root, file } in reached.into_iter().rev() {
            let mut worktree = self.open(&root)?;
            let began = worktree.finish(&self.id, tool, end)?;
            start = began.or(start);
            if began.is_none() && !matches!(tool.action, Action::Move | Action::Look) {
                self.enter(&mut worktree);
                let start = start.unwrap_or(self.conversation.prompted_at);
                let target = file.map_or(Target::Anywhere, Target::File);
                worktree.catch_up(Call { start, target, ..self.call(tool, &worktree) })?;
            }
            worktree.note_squashed(tool.action);
            let is_here = Some(&root) == self.here.as_ref();
            if let Action::Free(_) = tool.action {
                worktree.ledger.green_call = began.filter(|_| end.verified && is_here);
                self.preview_mail(&mut worktree)?;
            }
            // A log that is read before any command has run tells of an earlier failure.
            let has_run =
                began.is_some() || worktree.ledger.calls.iter().any(Call::reaches_anywhere);
            if let Some(output) = end.failing_output.filter(|_| has_run) {
                let folder = if is_here { resolved(cwd) } else { root };
                worktree.note_failures_in(output.as_bytes(), &folder)?;
            }
            self.close(&mut worktree)?;
        }
        Ok(())
    }

    fn call(&self, tool: ToolCall, worktree: &Worktree) -> Call {
        let actor = match (tool.by_verifier, tool.by_subagent) {
            (true, _) => Actor::Verifier,
            (_, true) => Actor::Subagent,
            _ => Actor::Agent,
        };
        let call = Call::new(&self.id, actor, worktree.phase().locks_tests());
        Call { id: tool.id.to_owned(), in_background: tool.in_background, ..call }
    }
}
