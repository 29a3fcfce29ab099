//! What git can bring in without moving `HEAD`: a stash, a squashed branch, a submodule's commit
//! and a sparse checkout. Each counts only for a file that holds exactly what it would give.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Steps;
use super::arrivals::merge;
use super::commits::Commits;
use super::position::Position;
use crate::policy::{Changes, ContentId, Entry, EntryKind, RelPath, Version};
use crate::tree::BlobStore;
use crate::tree::git::{self, Commit, Delta, Repository};

pub(super) struct InPlace<'a> {
    pub root: &'a Path,
    pub old: &'a Position,
    pub new: &'a Position,
    pub commits: &'a Commits<'a>,
    /// The agents' commits in which content alone tells what is theirs.
    pub known_commits: &'a BTreeSet<String>,
    pub blobs: &'a BlobStore,
    pub changes: &'a Changes,
    pub steps: &'a Steps,
    pub version: &'a dyn Fn(&RelPath) -> Version,
    /// Whether an agent had written this content before this look.
    pub was_agents: &'a dyn Fn(&RelPath, Version) -> bool,
}

impl InPlace<'_> {
    /// The paths that a stash of the human's explains.
    pub fn popped(&self) -> Vec<RelPath> {
        if self.old.stashes.is_empty() || self.old.index_stamp == self.new.index_stamp {
            return Vec::new();
        }
        let ids = self.old.stashes.iter().map(String::as_str);
        let stashes =
            git::commits(self.root, &["--no-walk"].into_iter().chain(ids).collect::<Vec<_>>());
        let files_of = |stash: &Commit| {
            let tracked =
                git::changed_between(self.root, stash.parents.first()?, &stash.id).ok()?;
            let untracked = stash.parents.get(2).and_then(|it| git::files_of(self.root, it).ok());
            Some([tracked, untracked.unwrap_or_default()].concat())
        };
        let of_humans = stashes.iter().filter(|stash| !self.commits.is_agents(stash));
        of_humans.filter_map(files_of).flat_map(|files| self.explained_by(&[files])).collect()
    }

    /// The paths that unmerged commits explain, after a merge or a pick that made no commit.
    pub fn squashed(&self) -> Vec<RelPath> {
        if self.old.merge_stamp == self.new.merge_stamp {
            return Vec::new();
        }
        let visited = git::reflog(self.root, "HEAD", 100);
        let mut selection =
            vec!["-200", "--no-merges", "--exclude=refs/stash", "--all", "FETCH_HEAD"];
        selection.extend(visited.iter().map(|commit| commit.id.as_str()));
        selection.extend(["--not", &self.old.head]);
        let unmerged = git::commits_with_files(self.root, &selection).into_iter().rev();
        let of_others = unmerged
            .filter(|it| self.known_commits.contains(&it.id) || !self.commits.is_agents(it));
        self.explained_by(&of_others.map(|commit| commit.files).collect::<Vec<_>>())
    }

    /// Each of `commits`, oldest first, counts only if each of its files has changed, or was so already.
    fn explained_by(&self, commits: &[Vec<Delta>]) -> Vec<RelPath> {
        let is_applied = |files: &&Vec<Delta>| {
            files
                .iter()
                .all(|it| self.steps.contains_key(&it.path) || (self.version)(&it.path) == it.after)
        };
        let mut merged: BTreeMap<&RelPath, Version> = BTreeMap::new();
        let mut explained = Vec::new();
        let deltas = commits.iter().filter(is_applied).flatten();
        for delta in deltas.filter(|it| self.steps.contains_key(&it.path)) {
            let Some(change) = self.changes.get(&delta.path) else { continue };
            if (self.was_agents)(&delta.path, delta.after) {
                continue;
            }
            let ours = merged.entry(&delta.path).or_insert(change.approved);
            *ours = merge(self.blobs, delta, *ours).or(delta.after);
            if [*ours, delta.after]
                .iter()
                .any(|it| self.blobs.are_alike(&delta.path, *it, change.current))
            {
                explained.push(delta.path.clone());
            }
        }
        explained
    }

    /// The files of the submodules that stand at the commit which `head` records for them.
    pub fn updated_submodules(&self, submodules: &[RelPath], head: &str) -> Vec<RelPath> {
        let explained_in = |folder: &RelPath| {
            let mut inside = self.steps.keys().filter(|path| path.starts_with(folder)).peekable();
            inside.peek()?;
            let recorded = git::recorded_id(self.root, head, folder)?;
            let pointer = Entry::new(EntryKind::Link, ContentId::from_hex(&recorded)?);
            let checkout = folder.under(self.root);
            if (self.was_agents)(folder, Some(pointer))
                || git::resolve(&checkout, "HEAD").ok()? != recorded
            {
                return None;
            }
            let unlike = git::changed_since(&checkout, &recorded).ok()?;
            let unlike: BTreeSet<_> =
                unlike.keys().map(|path| folder.join(path.as_str())).collect();
            Some(inside.filter(|path| !unlike.contains(*path)).cloned().collect::<Vec<_>>())
        };
        submodules.iter().filter_map(explained_in).flatten().collect()
    }

    /// The presets above the project's folder that came with `head`. Git lists no change there.
    pub fn above_project(&self, head: &str) -> Vec<RelPath> {
        let came = |(path, (_, after)): &(&RelPath, &(Version, Version))| {
            path.is_outside()
                && head != self.old.head
                && !(self.was_agents)(path, *after)
                && self.blobs.is_in_commit(head, path, *after)
        };
        self.steps.iter().filter(came).map(|(path, _)| path.clone()).collect()
    }

    /// The files that a sparse checkout leaves out, or has taken in again.
    pub fn sparse(&self, repository: &Repository) -> Vec<RelPath> {
        let is_sparse = repository.written_at("info/sparse-checkout").is_some();
        if !is_sparse || !self.new.has_moved_from(self.old) {
            return Vec::new();
        }
        let left_out: BTreeSet<_> =
            git::flagged_paths(self.root).unwrap_or_default().into_iter().collect();
        let has_widened = self.old.sparse_stamp != self.new.sparse_stamp;
        let is_explained = |path: &RelPath, approved: Version, current: Version| match current {
            None => left_out.contains(path),
            Some(_) => {
                has_widened
                    && approved.is_none()
                    && self.blobs.is_in_commit(&self.old.head, path, current)
            }
        };
        let explained =
            self.changes.iter().filter(|(path, it)| is_explained(path, it.approved, it.current));
        explained.map(|(path, _)| path.clone()).collect()
    }
}
