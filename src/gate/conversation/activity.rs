//! The start and the end of a tool call, in each project that it can reach.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::gate::records::inbox;
use crate::gate::records::ledger::{Actor, Call, Target};
use crate::gate::records::worktree::Worktree;
use crate::gate::{Action, CallEnd, Result, ToolCall, Visit};
use crate::platform::Time;
use crate::policy::RelPath;
use crate::tree::lies_in_cache;

/// Where agents make their worktrees.
const WORKTREES: &str = ".claude/worktrees/";

/// `path` with its links resolved, as far as it exists.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let real = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors()
        .find_map(real)
        .map_or_else(|| path.to_owned(), |path| path.components().collect())
}

/// `path` as the project at `root` sees it, if it does.
fn seen_from(root: &Path, path: &Path) -> Option<RelPath> {
    RelPath::within(root, path).filter(|path| !lies_in_cache(path))
}

impl Visit<'_> {
    /// Opens the turn. Returns why the call must not go ahead, if so.
    pub fn begin_call(&mut self, mut tool: ToolCall) -> Result<Option<String>> {
        self.conversation.attempts.tool_call();
        let mut projects = self.projects_of(tool.action);
        // An edit outside any project still opens the turn: it may be to the user's settings.
        if projects.is_empty() {
            tool.action = Action::Look;
            projects = self.projects_of(tool.action);
        }
        for (root, file) in projects {
            let mut worktree = self.open(&root)?;
            self.enter(&mut worktree);
            worktree.prepare()?;
            let refused = match tool.action {
                Action::Look => None,
                _ => worktree.begin(self.call(tool, &worktree), file)?,
            };
            worktree.note_squashed(tool.squashes);
            self.close(&mut worktree)?;
            if refused.is_some() {
                return Ok(refused);
            }
        }
        Ok(None)
    }

    pub fn end_call(&mut self, tool: ToolCall, end: CallEnd, cwd: &Path) -> Result<()> {
        let reached = match tool.action {
            Action::Look => self.here.iter().map(|root| (root.clone(), None)).collect(),
            action => self.projects_of(action),
        };
        let others = self.roots().into_iter().filter(|root| reached.iter().all(|(r, _)| r != root));
        let mut start = end.duration.map(|took| Time::now().minus(took + Duration::from_secs(1)));
        // The projects that the call has left come first: they know when it began.
        for root in others.collect::<Vec<_>>() {
            let mut worktree = self.open(&root)?;
            start = worktree.finish(&self.id, tool, end)?.or(start);
            self.close(&mut worktree)?;
        }
        for (root, file) in reached.into_iter().rev() {
            let mut worktree = self.open(&root)?;
            let began = worktree.finish(&self.id, tool, end)?;
            start = began.or(start);
            if began.is_none() && !matches!(tool.action, Action::Move | Action::Look) {
                self.enter(&mut worktree);
                let start = start.unwrap_or(self.conversation.prompted_at);
                let target = file.map_or(Target::Anywhere, Target::File);
                worktree.catch_up(Call { start, target, ..self.call(tool, &worktree) })?;
            }
            worktree.note_squashed(tool.squashes);
            if Some(&root) == self.here.as_ref() {
                if let Action::Free(_) = tool.action {
                    worktree.ledger.green_call = began.filter(|_| end.verified);
                    // `git clean` could take the notes away before Stop.
                    worktree
                        .ledger
                        .note_failed(inbox::traces(&root).flat_map(|traces| traces.failed));
                }
                // A log that is read before any command has run tells of an earlier failure.
                let has_run = worktree.ledger.calls.iter().any(Call::reaches_anywhere);
                if let Some(output) = end.failing_output.filter(|_| has_run) {
                    worktree.note_failures_in(output.as_bytes(), &resolved(cwd))?;
                }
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

    /// The projects that an action can write to, each with the file if it is an edit.
    fn projects_of(&self, action: Action) -> Vec<(PathBuf, Option<RelPath>)> {
        let mut roots = self.roots();
        let command = match action {
            Action::Edit(file) => {
                let file = resolved(file);
                let nearest = file.parent().and_then(|folder| self.gate.find_root(folder));
                roots.extend(nearest.filter(|root| !roots.contains(root)));
                let place = |root: PathBuf| seen_from(&root, &file).map(|path| (root, Some(path)));
                return roots.into_iter().filter_map(place).collect();
            }
            Action::Free(command) => command,
            Action::Move | Action::Look => "",
        };
        // Others may be at work in a checkout that the agent has left. It counts if it is named.
        if let Some(here) = &self.here {
            let command = command.replace(&*here.to_string_lossy(), "");
            let may_lead_out = ["../", "cd ..", "~/", "$HOME", "$CLAUDE_PROJECT_DIR"]
                .iter()
                .any(|way| command.contains(way));
            let has_work = |root: &Path| {
                let turn =
                    self.gate.peek(root).and_then(|mut ledger| ledger.turns.remove(&self.id));
                turn.is_some_and(|turn| turn.has_work())
            };
            roots.retain(|root| {
                seen_from(root, here).is_some()
                    || may_lead_out
                    || command.contains(&*root.to_string_lossy())
                    || has_work(root)
            });
            for rest in command.split(WORKTREES).skip(1) {
                let name = rest
                    .split(|letter: char| letter.is_whitespace() || "/;&|)'\"".contains(letter))
                    .next();
                let named = resolved(&here.join(WORKTREES).join(name.unwrap_or_default()));
                roots.extend(self.gate.find_root(&named).filter(|root| !roots.contains(root)));
            }
        }
        roots.into_iter().map(|root| (root, None)).collect()
    }
}
