//! Commits, and how `HEAD` moved among them.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::{checkout_around, git, output, text};
use crate::platform::Time;
use crate::policy::RelPath;

const ORIGIN: &str = "%at %ae %s";

/// One line of the log of `HEAD`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    /// The whole line, to find it again.
    pub key: String,
    pub commit: String,
    pub parents: Vec<String>,
    /// In seconds, as is the next.
    moved_at: i64,
    pub authored_at: i64,
    /// The commit's author, first date and subject, which a rebase keeps.
    pub origin: String,
    /// What git says it did, such as `commit: Fix the total` or `pull: Fast-forward`.
    action: String,
}

impl Move {
    fn parse(line: &str) -> Option<Self> {
        let [commits, when, action, origin] = line.splitn(4, '\x01').collect::<Vec<_>>()[..] else {
            return None;
        };
        let mut commits = commits.split_whitespace().map(str::to_owned);
        Some(Self {
            key: line.to_owned(),
            commit: commits.next()?,
            parents: commits.collect(),
            moved_at: when.split(['{', '}']).nth(1)?.parse().unwrap_or(0),
            authored_at: origin.split(' ').next()?.parse().unwrap_or(0),
            origin: origin.to_owned(),
            action: action.to_owned(),
        })
    }

    fn command(&self) -> &str {
        self.action.split(": ").next().unwrap_or_default()
    }

    /// Whether git made the commit that `HEAD` moved to. Anything unknown counts as made.
    pub fn makes_commit(&self) -> bool {
        let (command, detail) = self.action.split_once(": ").unwrap_or((&self.action, ""));
        let only_moves = self.only_switches()
            || ["(start)", "(finish)"].iter().any(|step| command.ends_with(step))
            || (!command.starts_with("commit")
                && detail.to_lowercase().starts_with("fast-forward"));
        !only_moves
    }

    /// Whether `HEAD` went elsewhere, and took nothing into the branch that it was on.
    pub fn only_switches(&self) -> bool {
        self.resets()
            || ["checkout", "clone"].contains(&self.command())
            || self.command().ends_with("(abort)")
    }

    pub fn resets(&self) -> bool {
        self.command() == "reset"
    }

    /// Whether a rebase made the commit anew, after someone had resolved a conflict or edited it.
    pub fn continues_rebase(&self) -> bool {
        self.command().ends_with("(continue)")
    }

    /// Whether a rebase made the commit anew, with no conflict and no edit.
    pub fn replays_commit(&self) -> bool {
        self.command().ends_with("(pick)")
    }
}

/// The latest moves of `HEAD`, oldest first.
pub fn moves(root: &Path, most: usize) -> Vec<Move> {
    let (count, format) = (format!("-{most}"), format!("--format=%H %P%x01%gd%x01%gs%x01{ORIGIN}"));
    let log = text(root, &["log", "-g", &count, "--date=unix", "--no-show-signature", &format]);
    log.unwrap_or_default().lines().rev().filter_map(Move::parse).collect()
}

/// The commit that the checkout around `root` began on, if git made that checkout after `since`.
pub fn first_checkout(root: &Path, since: Time) -> Option<String> {
    let own = checkout_around(root)?.join(".git").metadata().ok()?;
    let born = own.created().or_else(|_| own.modified()).ok()?;
    let first =
        (born >= since.into()).then(|| moves(root, i32::MAX as usize).into_iter().next())??;
    // A copy of a checkout is new too, but its log is not.
    (first.moved_at >= since.seconds()).then_some(first.commit)
}

/// The commit of which a rebase made `step`.
pub fn original_of(root: &Path, step: &Move) -> Option<String> {
    let format = format!("--format=%H {ORIGIN}");
    let log = text(root, &["log", "--reflog", "-1000", "--no-show-signature", &format]).ok()?;
    let commits = log.lines().filter_map(|line| line.split_once(' '));
    let mut twins = commits.filter(|(id, origin)| *origin == step.origin && *id != step.commit);
    twins.next().map(|(id, _)| id.to_owned())
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub id: String,
    pub committer_email: String,
    /// In seconds.
    pub committed_at: i64,
}

/// For each path, the newest commit that changed it among those that `range` selects.
pub fn last_commits(root: &Path, range: &[&str]) -> io::Result<BTreeMap<RelPath, Commit>> {
    let shape =
        ["--no-show-signature", "--format=%x01%H %ct %ce", "--name-only", "-c", "--topo-order"];
    let ask = [&["log", "-z", "--relative", "--no-renames"], &shape[..], range, &["--"]].concat();
    let (mut commit, mut found) = (None, BTreeMap::new());
    for field in output(&git(root, &ask))?.split(|&byte| byte == 0) {
        let field = field.strip_prefix(b"\n").unwrap_or(field);
        if let Some(header) = field.strip_prefix(b"\x01") {
            let header = String::from_utf8_lossy(header);
            let [id, time, email] = header.splitn(3, ' ').collect::<Vec<_>>()[..] else { continue };
            let (id, committer_email) = (id.to_owned(), email.to_owned());
            commit = Some(Commit { id, committer_email, committed_at: time.parse().unwrap_or(0) });
        } else if let Some(commit) = commit.as_ref().filter(|_| !field.is_empty()) {
            found.entry(RelPath::from_bytes(field)).or_insert_with(|| commit.clone());
        }
    }
    Ok(found)
}

pub fn own_email(root: &Path) -> Option<String> {
    let identity = text(root, &["var", "GIT_COMMITTER_IDENT"]).ok()?;
    Some(identity.split(['<', '>']).nth(1)?.to_owned())
}

/// The commit that `revision` names.
pub fn resolve(root: &Path, revision: &str) -> io::Result<String> {
    text(root, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
}

pub fn merge_base(root: &Path, one: &str, other: &str) -> Option<String> {
    text(root, &["merge-base", one, other]).ok()
}

pub fn is_shallow(root: &Path) -> bool {
    text(root, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
}
