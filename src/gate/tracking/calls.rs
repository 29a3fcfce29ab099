//! What a tool call leaves in one worktree's ledger. Once the turn has its scan, none of it grows
//! with the tree.

use std::io::BufRead;
use std::path::Path;
use std::time::Duration;

use super::booking::Tally;
use super::links::has_hard_links;
use super::own_files::when_gone;
use super::sentinels;
use super::sync::Depth;
use crate::gate::records::call::{Call, Glimpse, Target};
use crate::gate::records::failures::Failures;
use crate::gate::records::ledger::Ledger;
use crate::gate::records::worktree::Worktree;
use crate::gate::{CallEnd, Result, ToolCall};
use crate::platform::Time;
use crate::policy::guard::{failed_tests, refusal};
use crate::policy::{Check, Command, RelPath, Version};
use crate::reason::{self, Site};
use crate::tree::{Difference, When, git, look_at};

/// Other hooks, such as a formatter, may still write an edited file after ours has answered.
const FORMATTER_GRACE: Duration = Duration::from_secs(10);
/// Past this many calls, a scan folds them into the snapshot.
const MAX_CALLS: usize = 200;
/// How many of the files that a call wrote are read at its end.
const MAX_GLIMPSES: usize = 8;

impl Worktree<'_> {
    pub fn begin(&mut self, mut call: Call, file: Option<RelPath>) -> Result<Option<String>> {
        if let Some(path) = file {
            if let Ok(policy) = self.policy()?
                && let Some(why) = refusal(&policy, &self.gate.wiring, self.phase(), &path)
            {
                return Ok(Some(why));
            }
            self.glimpse(&path)?;
            if !has_hard_links(&path.under(&self.root)) {
                call.target = Target::File(path);
            }
        }
        if call.reaches_anywhere() && (!self.ledger.is_armed || self.human_was_here()) {
            self.arm()?;
        }
        self.ledger.calls.push(Call { start: self.floor(), ..call });
        (self.ledger.last_activity, self.ledger.green_call) = (Some(Time::now()), None);
        Ok(None)
    }

    /// Scans if there is no snapshot yet, or if the ledger has grown long.
    pub fn prepare(&mut self) -> Result<()> {
        let length = self.ledger.calls.len().max(self.ledger.glimpses.len());
        if self.ledger.generation == 0 || length > MAX_CALLS { self.arm() } else { Ok(()) }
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
    pub fn finish(&mut self, session: &str, tool: ToolCall, end: CallEnd) -> Result<Option<Time>> {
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
    pub fn catch_up(&mut self, call: Call) -> Result<()> {
        let call = Call { end: (!call.in_background).then(Time::now), ..call };
        self.ledger.last_activity = Some(Time::now());
        if self.ledger.generation > 0 || self.ledger.lost.is_some() {
            self.ledger.calls.push(call);
            return Ok(());
        }
        // There is no snapshot from before the call: a commit has to stand in for it.
        let synced = self.sync(Depth::Thorough)?;
        let is_recent = |seen: &Difference| matches!(seen.when, When::Earlier(time) if time.at_latest() >= call.start);
        // In a checkout that the call made, every file is recent, and the first commit tells all.
        let first = git::first_checkout(&self.root, call.start);
        self.ledger.turn(&call.session).needs_verdict |=
            first.is_none() && synced.tally.by_human.iter().any(is_recent);
        let commit = first.unwrap_or_else(|| "HEAD".into());
        for (path, before) in git::changed_since(&self.root, &commit).unwrap_or_default() {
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
        let is_own = self.ledger.policy_files.contains_key(path) || self.gate.wiring.includes(path);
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
    pub fn note_failures_in(&mut self, output: impl BufRead, cwd: &Path) -> Result<()> {
        let dir = RelPath::within(&self.root, cwd).unwrap_or_default();
        let check = Check::new("", Command::Shell(String::new()));
        let site = Site { root: &self.root, dir: &dir, container_root: None };
        let failures = reason::read(output, &check, true, site)?.failures;
        let tests = failed_tests(&failures, self.phase(), |path| self.glimpse(path).ok()?);
        self.note_failures(Failures { tests, ..Failures::default() })
    }

    pub fn note_failures(&mut self, failures: Failures) -> Result<()> {
        if failures.tests.iter().any(|test| !self.ledger.failures.tests.contains(test)) {
            // What git brought in before the failure must be on the books before it is undone.
            self.load_archive();
            if self.head_moved() {
                self.sync(Depth::Thorough)?;
            }
        }
        self.ledger.failures.merge(failures);
        Ok(())
    }
}
