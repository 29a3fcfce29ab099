//! Commits, and where `HEAD` has stood among them.

use std::io;
use std::path::Path;

use super::diff::{Delta, version};
use super::{checkout_around, git, output, text};
use crate::platform::Time;
use crate::policy::RelPath;

const FORMAT: &str = "--format=%x01%H %P%x02%ct%x02%ce%x02%gd %gs%x02%at %ae %s";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    /// In seconds.
    pub committed_at: i64,
    pub committer_email: String,
    /// In a reflog, the time and text of the entry. It only serves to find the entry again.
    pub reflog_entry: String,
    /// The author, the first date and the subject, which a rebase or a cherry-pick keeps.
    pub origin: String,
    /// What it changed. Only [`commits_with_files`] fills this, and not for a merge.
    pub files: Vec<Delta>,
}

impl Commit {
    fn parse(header: &str) -> Option<Self> {
        let [ids, time, email, entry, origin] = header.splitn(5, '\x02').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let mut ids = ids.split_whitespace().map(str::to_owned);
        Some(Self {
            id: ids.next()?,
            parents: ids.collect(),
            committed_at: time.parse().ok()?,
            committer_email: email.to_owned(),
            reflog_entry: entry.to_owned(),
            origin: origin.to_owned(),
            files: Vec::new(),
        })
    }
}

/// The commits that `selection` gives to `git log`, newest first. None, if git cannot tell.
pub fn commits(root: &Path, selection: &[&str]) -> Vec<Commit> {
    let shape = ["log", "-z", "--no-show-signature", "--date=unix", "--ignore-missing", FORMAT];
    let log = output(&git(root, &[&shape[..], selection, &["--"]].concat())).unwrap_or_default();
    let mut commits = Vec::new();
    let mut fields = log.split(|&byte| byte == 0);
    while let Some(field) = fields.next() {
        let field = String::from_utf8_lossy(field.trim_ascii_start());
        if let Some(header) = field.strip_prefix('\x01') {
            commits.extend(Commit::parse(header));
        } else if let Some(change) = field.strip_prefix(':')
            && let [old_mode, new_mode, old, new, _] = change.split(' ').collect::<Vec<_>>()[..]
            && let (Some(path), Some(commit)) = (fields.next(), commits.last_mut())
        {
            let (before, after) = (version(old_mode, old), version(new_mode, new));
            commit.files.push(Delta { path: RelPath::from_bytes(path), before, after });
        }
    }
    commits
}

pub fn commits_with_files(root: &Path, selection: &[&str]) -> Vec<Commit> {
    let files = ["--raw", "--root", "--no-abbrev", "--no-renames", "--relative", "--topo-order"];
    commits(root, &[&files[..], selection].concat())
}

/// The latest commits that `name` has pointed at, newest first.
pub fn reflog(root: &Path, name: &str, most: usize) -> Vec<Commit> {
    commits(root, &["--walk-reflogs", &format!("-{most}"), name])
}

/// The commit that the checkout around `root` began on, if git made that checkout after `since`.
pub fn first_checkout(root: &Path, since: Time) -> Option<String> {
    let own = checkout_around(root)?.join(".git").metadata().ok()?;
    if own.created().or_else(|_| own.modified()).ok()? < since.into() {
        return None;
    }
    let first = reflog(root, "HEAD", i32::MAX as usize).pop()?;
    // A copy of a checkout is new too, but its log is not.
    let began_at: i64 = first.reflog_entry.split(['{', '}']).nth(1)?.parse().ok()?;
    (began_at >= since.seconds()).then_some(first.id)
}

pub fn own_email(root: &Path) -> Option<String> {
    let identity = text(root, &["var", "GIT_COMMITTER_IDENT"]).ok()?;
    Some(identity.split(['<', '>']).nth(1)?.to_owned())
}

/// The branch that is checked out, if any.
pub fn branch(root: &Path) -> Option<String> {
    text(root, &["symbolic-ref", "--quiet", "HEAD"]).ok()
}

/// The commit that `revision` names.
pub fn resolve(root: &Path, revision: &str) -> io::Result<String> {
    text(root, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
}

pub fn merge_base(root: &Path, one: &str, other: &str) -> Option<String> {
    text(root, &["merge-base", one, other]).ok()
}

/// A commit counts as its own ancestor.
pub fn is_ancestor(root: &Path, commit: &str, of: &str) -> bool {
    text(root, &["merge-base", "--is-ancestor", commit, of]).is_ok()
}

pub fn is_shallow(root: &Path) -> bool {
    text(root, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
}

/// Detaches `HEAD` at `commit`, and has the index follow. No file of the tree is written.
pub fn point_head_at(root: &Path, commit: &str) -> io::Result<()> {
    text(root, &["update-ref", "--no-deref", "-m", "verify restore", "HEAD", commit])?;
    text(root, &["reset", "--quiet"]).map(drop)
}

/// A branch whose tip is `commit`.
pub fn branch_at(root: &Path, commit: &str) -> Option<String> {
    let ask = [
        "for-each-ref",
        "--count=1",
        "--format=%(refname:short)",
        "--points-at",
        commit,
        "refs/heads",
    ];
    text(root, &ask).ok().filter(|name| !name.is_empty())
}

/// Whether the file system's executable bits mean nothing to git, as on a Windows disk.
pub fn ignores_modes(root: &Path) -> bool {
    text(root, &["config", "--bool", "core.fileMode"]).is_ok_and(|it| it == "false")
}
