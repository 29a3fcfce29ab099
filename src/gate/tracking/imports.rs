//! Finds the changes that an agent only brought in, from commits that it did not make.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::commits::RECENT_COMMITS;
use crate::gate::Action;
use crate::gate::records::call::Call;
use crate::gate::records::worktree::Worktree;
use crate::policy::{Brought, Change, Entry, RelPath, Version, Way};
use crate::tree::git::{self, Move, Repository};
use crate::tree::{Vault, id_of};

/// How far back in the log of `HEAD` one scan looks.
const MAX_MOVES: usize = 500;

/// Git brought the difference between two commits into the tree.
struct Import {
    from: String,
    to: String,
    way: Way,
    /// It is a reset to an earlier commit.
    drops_commits: bool,
}

impl Import {
    fn new(from: String, to: &str, way: Way) -> Self {
        Self { from, to: to.to_owned(), way, drops_commits: false }
    }

    /// What one commit changed.
    fn of(commit: &str) -> Self {
        Self::new(format!("{commit}^"), commit, Way::Visited)
    }
}

/// What an import did to one path.
struct Arrival {
    path: RelPath,
    before: Version,
    after: Version,
    way: Way,
}

impl Arrival {
    /// What git makes of it, where the file may hold approved work that the commits lack.
    fn applied_to(&self, change: &Change, vault: &Vault) -> Brought {
        let plain = Brought { version: self.after, merged: None, rival: None, way: self.way };
        let ours = change.brought.map_or(change.approved, Brought::with_approved_work);
        let (Some(before), Some(ours), Some(after)) = (self.before, ours, self.after) else {
            return plain;
        };
        if ours == before || ours == after {
            return plain;
        }
        let read = |entry| vault.read(&self.path, entry);
        let merge = || diffy::merge_bytes(&read(before)?, &read(ours)?, &read(after)?).ok();
        let Some(bytes) = merge() else { return Brought { rival: Some(ours), ..plain } };
        let id = id_of(&bytes);
        // Where the state is read-only there is no copy, but the file itself may hold these bytes.
        let is_at_hand = vault.keep_bytes(id, &bytes).is_ok()
            || change.current.is_some_and(|current| current.id == id);
        Brought { merged: is_at_hand.then_some(Entry { id, ..after }), ..plain }
    }
}

impl Worktree<'_> {
    /// Marks what git brought in since the last scan, and says whether there is any.
    pub fn follow_git(&mut self, calls: &[Call]) -> bool {
        let commands = || calls.iter().filter(|call| call.reaches_anywhere());
        let may_bring = commands().next().is_some() && !commands().any(|call| call.locks_tests);
        let mut arrivals = if may_bring { self.submodule_arrivals() } else { Vec::new() };
        let squashed = std::mem::take(&mut self.ledger.squashed);
        if let Some(repository) = self.archive.snapshot.repository().cloned() {
            let was_merging = self.archive.head.merging.clone();
            let moves = self.new_moves(&repository, calls, !squashed.is_empty());
            if let Some(head) = moves.last().filter(|_| may_bring).map(|last| &last.commit) {
                let merging = &self.archive.head.merging;
                let is_called_off = |commit: &String| {
                    !merging.contains(commit) && moves.iter().all(|it| !it.parents.contains(commit))
                };
                let mut imports: Vec<_> = (was_merging.into_iter().filter(is_called_off))
                    .map(|commit| Import::new(commit, &moves[0].commit, Way::Visited))
                    .collect();
                imports.extend(self.imports_of(&moves));
                // What is squashed, or not committed yet, brings the same as if it were.
                let unfinished = merging.iter().chain(&squashed);
                imports.extend(unfinished.map(|commit| self.merge(head, commit, Way::Visited)));
                imports.extend(repository.replaying().map(|commit| Import::of(&commit)));
                arrivals.extend(imports.iter().flat_map(|it| self.arrivals_of(it, &repository)));
            }
        }
        self.mark_brought(&arrivals);
        !arrivals.is_empty()
    }

    /// Called before and after the call, which may fetch a branch or delete it.
    pub fn note_squashed(&mut self, action: Action) {
        let Action::Free(script) = action else { return };
        let commits = script.squashes.iter().filter_map(|name| git::resolve(&self.root, name).ok());
        self.ledger.squashed.extend(commits);
    }

    pub fn head_moved(&self) -> bool {
        let repository = self.archive.snapshot.repository();
        repository.is_some_and(|git| git.head_key() != self.archive.head.stamp)
    }

    /// The files of submodules that are checked out as the commit that the turn began on has them.
    fn submodule_arrivals(&self) -> Vec<Arrival> {
        if !self.root.join(".gitmodules").exists() {
            return Vec::new();
        }
        let commit = self.archive.head.last_move.split(' ').next().unwrap_or_default();
        let has_news = |folder: &RelPath| {
            let mut changes = self.archive.changes.iter();
            changes.any(|(path, change)| path.starts_with(folder) && !change.is_brought())
        };
        let files = git::submodule_files(&self.root, commit, has_news).into_iter();
        files
            .filter(|(path, version)| self.archive.version(path) == *version)
            .map(|(path, after)| Arrival { path, before: None, after, way: Way::Visited })
            .collect()
    }

    /// Where `HEAD` stood at the last scan, then each place that agents have moved it to since.
    ///
    /// Empty if that is not known, or if it has not moved and is not `wanted` anyway.
    fn new_moves(&mut self, repository: &Repository, calls: &[Call], wanted: bool) -> Vec<Move> {
        let head = &mut self.archive.head;
        self.archive_is_dirty |= head.note_calls(calls);
        let stamp = repository.head_key();
        if std::mem::replace(&mut head.stamp, stamp) == stamp && !wanted {
            return Vec::new();
        }
        self.archive_is_dirty = true;
        head.merging = repository.merging();
        let by_agents = calls.iter().any(Call::reaches_anywhere);
        let mut moves = git::moves(&self.root, if by_agents { MAX_MOVES } else { 1 });
        let newest = moves.last().map(|newest| newest.key.clone()).unwrap_or_default();
        let known = std::mem::replace(&mut head.last_move, newest);
        if !by_agents {
            return Vec::new();
        }
        // Two moves within a second can read the same: the older one is the one that was seen.
        let start = moves.iter().position(|step| step.key == known);
        moves[start.map_or(0, |at| at + 1)..].iter().for_each(|step| self.note_move(step));
        start.map(|at| moves.split_off(at)).unwrap_or_default()
    }

    fn imports_of(&self, moves: &[Move]) -> Vec<Import> {
        let is_blocked = self.ledger.turns.values().any(|turn| turn.is_blocked);
        let mut imports = Vec::new();
        for pair in moves.windows(2) {
            let (from, step) = (&pair[0].commit, &pair[1]);
            let to = &step.commit;
            if step.parents.len() > 1 && step.makes_commit() {
                let merged = step.parents.iter().filter(|parent| *parent != from);
                imports.extend(merged.map(|parent| self.merge(from, parent, Way::Merged)));
            } else if step.continues_rebase() {
                imports.extend(git::original_of(&self.root, step).as_deref().map(Import::of));
            } else if to != from && (step.replays_commit() || !step.makes_commit()) {
                let way = match step.only_switches() {
                    true if is_blocked => Way::Fled,
                    true => Way::Visited,
                    false => Way::Merged,
                };
                let drops_commits =
                    step.resets() && git::merge_base(&self.root, from, to).as_ref() == Some(to);
                imports.push(Import { from: from.clone(), to: to.clone(), way, drops_commits });
            }
        }
        imports
    }

    fn merge(&self, head: &str, other: &str, way: Way) -> Import {
        let from = git::merge_base(&self.root, head, other).unwrap_or_else(|| head.to_owned());
        Import::new(from, other, way)
    }

    fn arrivals_of(&self, import: &Import, repository: &Repository) -> Vec<Arrival> {
        let Import { from, to, way, drops_commits } = import;
        // A move back brings files from commits that both sides have.
        let (Ok(mut authors), Ok(newer)) = (
            git::last_commits(&self.root, &[RECENT_COMMITS, to]),
            git::last_commits(&self.root, &[&format!("{from}..{to}")]),
        ) else {
            return Vec::new();
        };
        authors.extend(newer);
        let email = LazyCell::new(|| git::own_email(&self.root));
        let is_own = |path: &RelPath| {
            let commit = path.ancestors().find_map(|at| authors.get(&at));
            commit.is_some_and(|it| self.archive.head.is_own(it, repository, || email.as_deref()))
        };
        let drops_failed_test =
            |path: &RelPath| *drops_commits && self.ledger.failures.has_test_in(path);
        let passes = |(path, _, after): &(RelPath, Version, Version)| {
            self.archive.changes.get(path).is_some_and(|change| {
                change.approved == *after || !(is_own(path) || drops_failed_test(path))
            })
        };
        let changed = git::changed_between(&self.root, from, to).unwrap_or_default().into_iter();
        let arrival = |(path, before, after)| Arrival { path, before, after, way: *way };
        changed.filter(passes).map(arrival).collect()
    }

    fn mark_brought(&mut self, arrivals: &[Arrival]) {
        for arrival in arrivals {
            if let Some(change) = self.archive.changes.get_mut(&arrival.path) {
                change.brought = Some(arrival.applied_to(change, &self.vault));
            }
        }
        let paths: BTreeSet<_> = arrivals.iter().map(|arrival| &arrival.path).collect();
        self.allow_for_filters(&paths);
        self.archive.changes.retain(|path, change| !(paths.contains(path) && change.is_undone()));
    }

    /// Line-ending and other filters make a checked-out file differ from its blob.
    fn allow_for_filters(&mut self, paths: &BTreeSet<&RelPath>) {
        let changes = &mut self.archive.changes;
        let is_unlike = |path: &&RelPath| {
            changes.get(*path).is_some_and(|it| !it.is_brought() && it.current.is_some())
        };
        let unlike: Vec<_> = paths.iter().copied().filter(is_unlike).collect();
        if unlike.is_empty() {
            return;
        }
        for (path, id) in unlike.iter().zip(git::filtered_ids(&self.root, &unlike)) {
            if let Some(Change { brought: Some(brought), current, .. }) = changes.get_mut(*path)
                && brought.version == current.map(|entry| Entry { id, ..entry })
            {
                brought.version = *current;
            }
        }
    }
}
