//! Who changed what in one worktree: observe, approve, undo.

mod activity;
mod approval;
mod archive;
mod history;
pub mod links;
mod look;
mod outputs;
mod scan;
mod undo;
pub mod version1;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use activity::{Activity, Authorship, Edited, Writer, WriterKind};
pub use look::{Attributed, Observation};
pub use outputs::{Before, Written};
pub use scan::may_store;
pub use undo::Undone;

use crate::config::Invalid;
use crate::platform::Time;
use crate::policy::attribution::Decision;
use crate::policy::guard::{Rules, Wirings};
use crate::policy::{Change, Changes, Entry, Phase, Policy, RelPath, Version};
use crate::state::Store;
use crate::tree::git::Tracked;
use crate::tree::{BlobStore, Difference, git, shift};
use archive::Archive;
use history::Position;
use look::Look;
use scan::Scanner;
use undo::Undo;

/// What a look must know of the open turns.
#[derive(Clone, Copy)]
pub struct Turns<'a> {
    pub phase: Phase,
    /// An agent may have changed the ignore rules, so they stay as they were.
    pub freeze_rules: bool,
    pub is_blocked: bool,
    /// Whether an agent wrote this in another worktree of the repository, where it is unapproved.
    pub is_unapproved_elsewhere: &'a dyn Fn(&RelPath, Version) -> bool,
}

/// The tree as last seen, and the changes in it that nobody has approved.
#[derive(Debug)]
pub struct Tracker {
    root: PathBuf,
    store: Store,
    blobs: BlobStore,
    /// Of every known client, installed or not.
    all_wirings: Wirings,
    wirings: Wirings,
    archive: Archive,
    policy: Option<Rc<Policy>>,
    /// Differences from before the first look, which the next one attributes.
    unseen: Vec<Difference>,
    is_read_only: bool,
    is_dirty: bool,
}

impl Tracker {
    /// One that has seen nothing yet.
    pub fn new(root: &Path, store: &Store, wirings: &Wirings, is_read_only: bool) -> Self {
        // Digests are relative: those of an earlier snapshot must not match by chance.
        let digest = Time::now().since(Time::default()).as_nanos();
        Self {
            root: root.to_owned(),
            store: store.clone(),
            blobs: BlobStore::new(root, store.path("copies")),
            all_wirings: wirings.clone(),
            wirings: Wirings::default(),
            archive: Archive { digest, ..Archive::default() },
            policy: None,
            unseen: Vec::new(),
            is_read_only,
            is_dirty: false,
        }
    }

    /// `tree` is the digest that the turn log gives.
    pub fn load(&mut self, generation: u64, tree: u128) -> io::Result<()> {
        self.archive = Archive::read(&self.store, generation, tree)?;
        self.policy = None;
        Ok(())
    }

    /// Writes the archive as `generation`, if it has changed. Returns the files that this outdates.
    pub fn save(&mut self, generation: u64) -> io::Result<Option<Vec<PathBuf>>> {
        std::mem::take(&mut self.is_dirty)
            .then(|| self.archive.write(&self.store, generation))
            .transpose()
    }

    /// Whether a part of the snapshot was unreadable. What a look then found is wrong.
    pub fn is_damaged(&self) -> bool {
        self.archive.snapshot.is_damaged()
    }

    /// Looks at the tree, and gives each difference to the author that `activity` points to.
    pub fn observe(&mut self, activity: &mut Activity, turns: Turns) -> io::Result<Observation> {
        let freeze_rules = turns.freeze_rules || !activity.authorship(None).sessions.is_empty();
        let mut observation = self.look(activity, turns, freeze_rules)?;
        let is_rule = |path: &RelPath| path.name() == ".gitignore";
        let has_new_rules = observation
            .seen
            .iter()
            .any(|it| it.decision == Decision::BroughtIn && is_rule(&it.path))
            && !self.changes().keys().any(is_rule);
        // Another policy may guard files that the snapshot lacks, and other rules may ignore some.
        if has_new_rules
            || observation.seen.iter().any(|it| self.archive.gate_files.contains_key(&it.path))
        {
            self.policy = None;
            observation
                .seen
                .extend(self.look(activity, turns, freeze_rules && !has_new_rules)?.seen);
        }
        Ok(observation)
    }

    fn look(
        &mut self,
        activity: &mut Activity,
        turns: Turns,
        freeze_rules: bool,
    ) -> io::Result<Observation> {
        let began = Time::floor();
        let policy = self.policy()?.unwrap_or_default();
        let edits = activity.take_edits();
        self.is_dirty |= activity.has_confirmed();
        let is_human = activity.authorship(None).sessions.is_empty();
        let mut found = self.scanner().scan(&policy, &edits, freeze_rules, is_human)?;
        found.differences.splice(0..0, std::mem::take(&mut self.unseen));
        let position = self.archive.position.clone();
        let contents = &|path: &RelPath, entry| self.blobs.read(path, entry);
        let look = Look {
            root: &self.root,
            archive: &mut self.archive,
            blobs: &self.blobs,
            activity,
            rules: Rules {
                policy: &policy,
                phase: turns.phase,
                wirings: &self.wirings,
                enforces_scope: true,
                contents,
            },
            turns,
            pulled: BTreeSet::new(),
            observation: found.first_look,
        };
        let observation = look.attribute(edits, found.differences);
        self.is_dirty |= found.is_news
            || !observation.seen.is_empty()
            || self.archive.position.has_moved_from(&position);
        activity.note_look(began);
        Ok(observation)
    }

    fn scanner(&mut self) -> Scanner<'_> {
        let Self { root, archive, blobs, all_wirings, is_read_only, .. } = self;
        Scanner { root, archive, blobs, all_wirings, is_read_only: *is_read_only }
    }

    /// The policy, from the approved versions of its files.
    pub fn policy(&mut self) -> io::Result<Result<Rc<Policy>, Invalid>> {
        if let Some(policy) = &self.policy {
            return Ok(Ok(policy.clone()));
        }
        let (policy, has_enrolled) = self.scanner().approved_policy()?;
        self.is_dirty |= has_enrolled;
        self.wirings = self.all_wirings.installed(|path| self.read(path, self.approved(path)?));
        let policy = policy.map(Rc::new);
        self.policy = policy.as_ref().ok().cloned();
        Ok(policy)
    }

    /// The approved version of each file of a valid policy, once that is loaded.
    pub fn policy_files(&self) -> BTreeMap<RelPath, Version> {
        let files = self.policy.iter().flat_map(|policy| &policy.files);
        files.map(|path| (path.clone(), self.approved(path))).collect()
    }

    /// Calls `apply` with the guard's rules.
    pub fn with_rules<T>(
        &self,
        policy: &Policy,
        phase: Phase,
        apply: impl FnOnce(&Rules) -> T,
    ) -> T {
        let contents = &|path: &RelPath, entry| self.read(path, entry);
        apply(&Rules { policy, phase, wirings: &self.wirings, enforces_scope: true, contents })
    }

    pub fn changes(&self) -> &Changes {
        self.archive.attribution.changes()
    }

    /// The changes that a rerun can undo: neither the checks' output nor an agent's settings.
    pub fn source_changes(&self) -> impl Iterator<Item = (&RelPath, &Change)> {
        self.changes().iter().filter(|(path, change)| {
            change.approved != change.current
                && !change.is_output
                && !self.wirings.is_settings(path)
        })
    }

    pub fn version(&self, path: &RelPath) -> Version {
        self.archive.version(path)
    }

    pub fn approved(&self, path: &RelPath) -> Version {
        self.changes().get(path).map_or_else(|| self.version(path), |change| change.approved)
    }

    pub fn read(&self, path: &RelPath, entry: Entry) -> Option<Vec<u8>> {
        self.blobs.read(path, entry)
    }

    pub fn files(&self) -> Vec<(RelPath, Entry)> {
        let mut files = Vec::new();
        self.archive.snapshot.each_file(&mut |path, entry| files.push((path, entry)));
        files
    }

    pub fn is_ignored(&self, path: &RelPath) -> bool {
        self.archive.snapshot.is_ignored(path)
    }

    /// Equal for trees that differ only by the checks' output.
    pub fn tree(&self) -> u128 {
        self.archive.digest.wrapping_sub(self.archive.outputs.weight(|path| self.version(path)))
    }

    /// The same, of the tree without its unapproved changes.
    pub fn old_tree(&self) -> u128 {
        let counts = |path: &RelPath| {
            !self.archive.outputs.contains(path) && !self.wirings.is_settings(path)
        };
        let changes = self.changes().iter().filter(|(path, _)| counts(path));
        changes
            .map(|(path, it)| shift(path, it.current, it.approved))
            .fold(self.tree(), u128::wrapping_add)
    }

    /// Whether the human could bring unapproved content back, as by a switch of branch.
    pub fn remembers_any(&self) -> bool {
        self.archive.attribution.remembers_any()
    }

    /// Whether an agent wrote `version` there, and nobody has approved it.
    pub fn remembers(&self, path: &RelPath, version: Version) -> bool {
        let is_committed =
            |commit: &str, path: &RelPath, it| self.blobs.is_in_commit(commit, path, it);
        self.archive.attribution.remembers(path, version, &is_committed)
    }

    pub fn head(&self) -> &str {
        &self.archive.position.head
    }

    pub fn git_has_moved(&self) -> bool {
        self.archive.snapshot.repository().is_some_and(|it| !self.archive.position.is_current(it))
    }

    pub fn outputs(&self) -> impl Iterator<Item = &RelPath> {
        self.archive.outputs.iter()
    }

    pub fn as_last_run_left(&self) -> BTreeSet<RelPath> {
        self.archive.outputs.as_left(|path| self.version(path))
    }

    /// Takes up what changed during a run. Returns the part of it that may be source.
    pub fn learn_outputs(&mut self, written: &Written) -> Vec<RelPath> {
        let is_plain = |path: &&RelPath| !self.is_ignored(path);
        let tracked = written
            .keys()
            .find(is_plain)
            .and_then(|_| Tracked::list(&self.root).ok())
            .unwrap_or_default();
        let mut untracked = written.clone();
        untracked.retain(|path, _| !tracked.sorted().contains(path));
        let mut outputs = self.archive.outputs.clone();
        outputs.learn(&untracked, |path| self.version(path));
        self.is_dirty |= !written.is_empty() || outputs != self.archive.outputs;
        self.archive.outputs = outputs;
        for (path, before) in written {
            let is_output = *before == Before::Absent || self.archive.outputs.contains(path);
            self.archive.attribution.amend(path, |change| change.is_output |= is_output);
        }
        let may_be_source =
            |path: &&RelPath| !self.is_ignored(path) && !self.archive.outputs.contains(path);
        written.keys().filter(may_be_source).cloned().collect()
    }

    /// Has the next look start from `commit`, as if the first had seen it just checked out.
    pub fn start_from(&mut self, commit: &str) {
        for (path, before) in git::changed_since(&self.root, commit).unwrap_or_default() {
            if !self.changes().contains_key(&path) {
                let after = self.version(&path);
                self.unseen.push(Difference::new(path, before, after, Time::now()));
            }
        }
        self.archive.position = Position::at(commit);
    }

    /// Takes over a change that was seen elsewhere, if the file holds just what it left.
    pub fn adopt(
        &mut self,
        path: RelPath,
        change: &Change,
        read: &dyn Fn(Entry) -> Option<Vec<u8>>,
    ) -> io::Result<bool> {
        let applies = self.version(&path) == change.current && !self.changes().contains_key(&path);
        if applies {
            for entry in [change.approved, change.locked.flatten()].into_iter().flatten() {
                read(entry).map(|bytes| self.blobs.keep_bytes(entry.id, &bytes)).transpose()?;
            }
            self.archive.attribution.adopt(path, change.clone(), Time::now().seconds());
            self.policy = None;
            self.is_dirty = true;
        }
        Ok(applies)
    }

    /// Makes each path hold its version. The next look records that. `cwd` is left standing.
    pub fn undo(&self, targets: &BTreeMap<RelPath, Version>, cwd: &Path) -> io::Result<Undone> {
        let Self { root, store, archive, blobs, .. } = self;
        Undo { root, store, archive, blobs, cwd, undone: Undone::default() }.run(targets)
    }

    /// Deletes the stored contents that nothing needs. The archive must be saved first.
    pub fn prune(&mut self, activity: &Activity) -> io::Result<()> {
        let mut unneeded = self.blobs.copies();
        let own = self.archive.gate_files.values().flatten().map(|entry| entry.id);
        own.chain(self.archive.attribution.needed_contents())
            .for_each(|id| _ = unneeded.remove(&id));
        if !unneeded.is_empty() && activity.edit_count() == 0 {
            let policy = self.policy()?.ok();
            self.archive.snapshot.each_id(&mut |id, ignored| {
                if ignored.zip(policy.as_ref()).is_none_or(|(path, it)| may_store(it, &path, true))
                {
                    unneeded.remove(&id);
                }
            });
            unneeded
                .into_iter()
                .filter(|_| !self.is_damaged())
                .for_each(|id| self.blobs.remove(id));
        }
        Ok(())
    }
}
