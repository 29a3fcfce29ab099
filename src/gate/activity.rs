//! The start and the end of a tool call. Neither grows with the tree, once the turn has its scan.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::ledger::{Actor, Call, Glimpse, Ledger, Target};
use super::own_files::when_gone;
use super::run::failed_tests;
use super::sync::{Depth, Tally};
use super::worktree::Worktree;
use super::{Result, Visit, sentinels};
use crate::platform::Time;
use crate::policy::guard::refusal;
use crate::policy::{Check, Command, RelPath, Version};
use crate::reason::{self, Site};
use crate::tree::{Difference, When, git, lies_in_cache, look_at};

/// Other hooks, such as a formatter, may still write an edited file after ours has answered.
const FORMATTER_GRACE: Duration = Duration::from_secs(10);
/// Past this many calls, a scan folds them into the snapshot.
const MAX_CALLS: usize = 200;
/// How many of the files that a call wrote are read at its end.
const MAX_GLIMPSES: usize = 8;

#[derive(Debug, Clone, Copy)]
pub struct ToolCall<'a> {
    pub id: &'a str,
    pub action: Action<'a>,
    pub by_subagent: bool,
    pub by_verifier: bool,
    pub in_background: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Action<'a> {
    /// Writes this file and no other.
    Edit(&'a Path),
    /// May write anywhere. The text is the command, if there is one.
    Free(&'a str),
    /// Takes the agent into or out of a worktree.
    Move,
    /// Writes nothing.
    Look,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct CallEnd<'a> {
    pub duration: Option<Duration>,
    /// Something may go on writing: another hook after an edit, or a job that a shell left behind.
    pub may_linger: bool,
    /// It was the plain command `verify run`, and its last line was `OK verify`.
    pub verified: bool,
    /// What it printed, if that may tell of failing tests.
    pub failing_output: Option<&'a str>,
}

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
    pub fn begin_call(&mut self, tool: ToolCall) -> Result<Option<String>> {
        self.conversation.attempts.tool_call();
        for (root, file) in self.projects_of(tool.action) {
            let mut worktree = self.open(&root)?;
            self.enter(&mut worktree);
            if worktree.ledger.generation == 0
                || worktree.ledger.calls.len().max(worktree.ledger.glimpses.len()) > MAX_CALLS
            {
                worktree.arm()?;
            }
            let refused = match tool.action {
                Action::Look => None,
                _ => worktree.begin(self.call(tool, &worktree), file)?,
            };
            self.close(&mut worktree)?;
            if refused.is_some() {
                return Ok(refused);
            }
        }
        Ok(None)
    }

    pub fn end_call(&mut self, tool: ToolCall, end: CallEnd, cwd: &Path) -> Result<()> {
        let reached = match tool.action {
            Action::Look => Vec::new(),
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
            if began.is_none() && !matches!(tool.action, Action::Move) {
                self.enter(&mut worktree);
                let start = start.unwrap_or(self.conversation.prompted_at);
                let target = file.map_or(Target::Anywhere, Target::File);
                worktree.catch_up(Call { start, target, ..self.call(tool, &worktree) })?;
            }
            if Some(&root) == self.here.as_ref() && matches!(tool.action, Action::Free(_)) {
                worktree.ledger.green_call = began.filter(|_| end.verified);
                if let Some(output) = end.failing_output {
                    worktree.note_failures_in(output, &resolved(cwd))?;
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
            roots.retain(|root| {
                seen_from(root, here).is_some()
                    || command.contains(&*root.to_string_lossy())
                    || command.contains("../")
                    || self
                        .gate
                        .peek(root)
                        .and_then(|mut ledger| ledger.turns.remove(&self.id))
                        .is_some_and(|turn| turn.shift != 0)
            });
        }
        roots.into_iter().map(|root| (root, None)).collect()
    }
}

impl Worktree<'_> {
    fn begin(&mut self, mut call: Call, file: Option<RelPath>) -> Result<Option<String>> {
        if let Some(path) = file {
            if let Ok(policy) = self.policy()?
                && let Some(why) = refusal(&policy, &self.gate.wiring, self.phase(), &path)
            {
                return Ok(Some(why));
            }
            self.glimpse(&path)?;
            call.target = Target::File(path);
        } else if !self.ledger.is_armed || self.human_was_here() {
            self.arm()?;
        }
        self.ledger.calls.push(Call { start: Time::floor(), ..call });
        (self.ledger.last_activity, self.ledger.green_call) = (Some(Time::now()), None);
        Ok(None)
    }

    /// Takes the turn's snapshot.
    fn arm(&mut self) -> Result<()> {
        self.sync(Depth::Thorough)?;
        (self.ledger.is_armed, self.ledger.last_activity) = (true, Some(Time::now()));
        Ok(())
    }

    /// Whether a sentinel changed since the last call. A scan now keeps that apart from the next.
    fn human_was_here(&self) -> bool {
        let Ledger { calls, sentinels, last_activity, .. } = &self.ledger;
        let is_running = |call: &Call| call.end.is_none() && call.reaches_anywhere();
        last_activity.filter(|_| !calls.iter().any(is_running)).is_some_and(|since| {
            let Ok(seen) = sentinels::inspect(&self.root, sentinels, since) else { return true };
            let by_calls =
                calls.iter().filter_map(|call| call.touched).fold(0, |all, bits| all | bits);
            seen.changed | (seen.gone & !by_calls) != 0
        })
    }

    /// Notes the end of a call, and gives its start if that is on record.
    fn finish(&mut self, session: &str, tool: ToolCall, end: CallEnd) -> Result<Option<Time>> {
        let is_it = |call: &&mut Call| call.id == tool.id && call.session == session;
        let Some(call) = self.ledger.calls.iter_mut().rfind(is_it) else { return Ok(None) };
        let (start, now) = (call.start, Time::now());
        self.ledger.last_activity = Some(now);
        call.in_background |= tool.in_background;
        let written: Vec<_> = if let Target::File(path) = &call.target {
            call.end = Some(if end.may_linger { now.plus(FORMATTER_GRACE) } else { now });
            vec![path.clone()]
        } else if call.in_background || end.may_linger {
            Vec::new()
        } else {
            let seen = sentinels::inspect(&self.root, &self.ledger.sentinels, start)?;
            (call.end, call.touched) = (Some(now), Some(seen.changed | seen.gone | seen.links));
            let sentinels = self.ledger.sentinels.iter().enumerate();
            let files = sentinels.filter(|(at, _)| (seen.changed & seen.files) >> at & 1 == 1);
            files.map(|(_, path)| path.clone()).take(MAX_GLIMPSES).collect()
        };
        // If the human then only saves such a file again, the change stays the agent's.
        written.iter().try_for_each(|path| self.glimpse(path).map(drop))?;
        Ok(Some(start))
    }

    /// Books a call whose start no hook saw here, as when it went into another project.
    fn catch_up(&mut self, call: Call) -> Result<()> {
        let call = Call { end: (!call.in_background).then(Time::now), ..call };
        self.ledger.last_activity = Some(Time::now());
        if self.ledger.generation > 0 || self.ledger.lost.is_some() {
            self.ledger.calls.push(call);
            return Ok(());
        }
        // There is no snapshot from before the call: the last commit has to stand in for it.
        let synced = self.sync(Depth::Thorough)?;
        let is_recent = |seen: &Difference| matches!(seen.when, When::Earlier(time) if time.at_latest() >= call.start);
        self.ledger.turn(&call.session).needs_verdict |=
            synced.tally.by_human.iter().any(is_recent);
        for (path, before) in git::changed_since(&self.root, "HEAD").unwrap_or_default() {
            let seen = look_at(&path.under(&self.root), false)?;
            let when = seen
                .map_or_else(|| when_gone(&self.root, &path), |(seen, _)| When::At(seen.changed));
            let difference =
                Difference::new(path.clone(), before, self.archive.version(&path), when);
            let (calls, policy) = (std::slice::from_ref(&call), synced.policy.as_ref().ok());
            self.book(difference, calls, policy, &mut Tally::default());
        }
        self.ledger.policy_files.clear();
        Ok(())
    }

    /// Notes what `path` holds now, and keeps a copy, unless it is too large for that.
    fn glimpse(&mut self, path: &RelPath) -> Result<Version> {
        let is_own = self.ledger.policy_files.contains_key(path)
            || self.gate.wiring.paths().any(|own| own == *path);
        let (version, changed) = match look_at(&path.under(&self.root), is_own)? {
            Some((seen, Some(bytes))) => {
                self.vault.keep_bytes(seen.entry.id, &bytes)?;
                (Some(seen.entry), seen.changed)
            }
            Some(_) => return Ok(None),
            None => (None, Time::now()),
        };
        let Ledger { glimpses, calls, .. } = &mut self.ledger;
        if glimpses
            .iter()
            .rfind(|last| last.path == *path)
            .is_none_or(|last| last.version != version)
        {
            glimpses.push(Glimpse { path: path.clone(), version, changed, calls: calls.len() });
        }
        Ok(version)
    }

    /// Notes the tests that failed when the agent called a test runner by itself.
    fn note_failures_in(&mut self, output: &str, cwd: &Path) -> Result<()> {
        let dir = RelPath::within(&self.root, cwd).unwrap_or_default();
        let check = Check::new("", Command::Shell(String::new()));
        let site = Site { root: &self.root, dir: &dir, container_root: None };
        let failures = reason::read(output.as_bytes(), &check, true, site)?.failures;
        let failed = failed_tests(&failures, self.phase(), |path| self.glimpse(path).ok()?);
        self.ledger.note_failed(failed);
        Ok(())
    }
}
