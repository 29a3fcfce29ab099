//! Commits, and how `HEAD` moved among them.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::{git, output, text};
use crate::policy::RelPath;

/// One line of the log of `HEAD`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    /// The whole line, to find it again.
    pub key: String,
    pub commit: String,
    pub parents: Vec<String>,
    /// What git says it did, such as `commit: Fix the total` or `pull: Fast-forward`.
    pub action: String,
}

/// The latest moves of `HEAD`, newest first.
pub fn moves(root: &Path, most: usize) -> Vec<Move> {
    let count = format!("-{most}");
    let ask =
        ["log", "-g", &count, "--date=unix", "--no-show-signature", "--format=%H %P%x09%gd%x09%gs"];
    let parse = |line: &str| {
        let [commits, _, action] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        let mut commits = commits.split_whitespace().map(str::to_owned);
        let (commit, parents) = (commits.next()?, commits.collect());
        Some(Move { key: line.to_owned(), commit, parents, action: action.to_owned() })
    };
    text(root, &ask).unwrap_or_default().lines().filter_map(parse).collect()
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
