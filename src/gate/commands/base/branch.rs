//! What a branch changed: what git lists, and the locked files that it leaves out.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use ignore::gitignore::GitignoreBuilder;

use crate::policy::guard::Wirings;
use crate::policy::{Change, Changes, Entry, EntryKind, Phase, Policy, RelPath, Version};
use crate::tree::git::{self, Blobs};
use crate::tree::{Reach, Snapshot, Survey, id_of, look_at};

pub struct Branch<'a> {
    pub root: &'a Path,
    /// The last commit that it shares with its base.
    pub fork: &'a str,
    pub policy: &'a Policy,
    pub wirings: &'a Wirings,
    pub phase: Phase,
}

impl Branch<'_> {
    pub fn changes(&self) -> io::Result<Changes> {
        let mut forked = git::changed_since(self.root, self.fork)?;
        let mut blobs = Blobs::new(self.root);
        for path in self.newly_ignored(&forked, &mut blobs)? {
            forked.entry(path).or_insert(None);
        }
        let mut changes = Changes::new();
        for (path, approved) in forked {
            let change = self.change(approved, self.on_disk(&path, false)?);
            changes.insert(path, change);
        }
        changes.extend(self.unlisted(&changes, &mut blobs)?);
        Ok(changes)
    }

    /// Git lists no change above the project's folder, behind a link, or under an index flag.
    fn unlisted(&self, listed: &Changes, blobs: &mut Blobs) -> io::Result<Changes> {
        // A sparse checkout leaves files out.
        let is_file = |path: &RelPath| {
            path.under(self.root).symlink_metadata().is_ok_and(|found| found.is_file())
        };
        let locked = git::flagged_paths(self.root)?.into_iter();
        let locked = locked.filter(|path| self.is_locked(path) && is_file(path));
        let paths: BTreeSet<_> =
            self.policy.files.iter().cloned().chain(self.wirings.paths()).chain(locked).collect();
        let mut changes = Changes::new();
        for path in paths.into_iter().filter(|path| !listed.contains_key(path)) {
            let approved = match self.read_at_fork(&path, blobs) {
                Some(bytes) => Some(Entry::new(EntryKind::File, id_of(&bytes))),
                None => match self.listed_above(&path) {
                    Some(approved) => approved,
                    None => continue,
                },
            };
            let current = self.on_disk(&path, true)?;
            if approved.map(|old| old.id) != current.map(|new| new.id) {
                changes.insert(path, self.change(approved, current));
            }
        }
        // Line ends and other filters make a file differ from its blob.
        let present = changes.iter().filter(|(_, change)| change.current.is_some());
        let present: Vec<_> = present.map(|(path, _)| path.clone()).collect();
        if !present.is_empty() {
            let ids = git::filtered_ids(self.root, &present.iter().collect::<Vec<_>>());
            for (path, id) in present.iter().zip(ids) {
                if changes[path].approved.is_some_and(|old| old.id == id) {
                    changes.remove(path);
                }
            }
        }
        Ok(changes)
    }

    /// What git lists of a preset above the project, such as one in a submodule.
    fn listed_above(&self, path: &RelPath) -> Option<Version> {
        let inner = path.as_str().trim_start_matches("../");
        let way_up = path.as_str().strip_suffix(inner).filter(|way| !way.is_empty())?;
        git::changed_since(&self.root.join(way_up), self.fork).ok()?.remove(inner)
    }

    /// The locked files that only this branch's ignore rules hide.
    fn newly_ignored(
        &self,
        listed: &BTreeMap<RelPath, Version>,
        blobs: &mut Blobs,
    ) -> io::Result<Vec<RelPath>> {
        let mut rules = Vec::new();
        for file in listed.keys().filter(|path| path.name() == ".gitignore") {
            let old = self.read_at_fork(file, blobs).unwrap_or_default();
            let new = look_at(&file.under(self.root), false)?.and_then(|(_, bytes)| bytes);
            let [old, new] =
                [old, new.unwrap_or_default()].map(|it| String::from_utf8_lossy(&it).into_owned());
            let old: BTreeSet<_> = old.lines().collect();
            let folder = file.parent().unwrap_or_default();
            let mut builder = GitignoreBuilder::new(folder.under(self.root));
            for line in new.lines().filter(|line| !old.contains(line)) {
                // Like git, pass over a line that is no valid rule.
                let _ = builder.add_line(None, line);
            }
            rules.push((folder, builder.build().map_err(io::Error::other)?));
        }
        if rules.is_empty() {
            return Ok(Vec::new());
        }
        let reach = Reach::of(&self.policy.protect);
        let survey = Survey { reach: &reach, wanted: &BTreeSet::new(), freeze_rules: false };
        let mut snapshot = Snapshot::default();
        snapshot.scan(self.root, survey)?;
        let mut hidden = Vec::new();
        snapshot.each_file(&mut |path, _| {
            let is_hidden = rules.iter().any(|(folder, rules)| {
                path.starts_with(folder)
                    && rules.matched_path_or_any_parents(path.under(self.root), false).is_ignore()
            });
            if is_hidden && self.is_locked(&path) && self.read_at_fork(&path, blobs).is_none() {
                hidden.push(path);
            }
        });
        Ok(hidden)
    }

    fn is_locked(&self, path: &RelPath) -> bool {
        self.policy.is_locked(path, self.phase)
    }

    fn change(&self, approved: Version, current: Version) -> Change {
        let locked = self.phase.locks_tests().then_some(approved);
        Change { approved, current, locked, ..Change::default() }
    }

    fn on_disk(&self, path: &RelPath, follow_links: bool) -> io::Result<Version> {
        Ok(look_at(&path.under(self.root), follow_links)?.map(|(seen, _)| seen.entry))
    }

    fn read_at_fork(&self, path: &RelPath, blobs: &mut Blobs) -> Option<Vec<u8>> {
        blobs.read(&format!("{}:./{}", self.fork, path.as_str()))
    }
}
