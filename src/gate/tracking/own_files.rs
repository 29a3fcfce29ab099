//! The policy and the wiring. They are looked at first, since the policy directs the scan.

use std::io;
use std::path::Path;

use super::links::guard_link_targets;
use super::sync::Depth;
use crate::config::{self, Invalid};
use crate::gate::Result;
use crate::gate::records::worktree::{Access, Worktree};
use crate::platform::Stat;
use crate::policy::{Change, Policy, RelPath, Version};
use crate::tree::{Difference, When, look_at};

impl Worktree<'_> {
    /// The approved policy, with no scan unless its files differ from those on disk.
    pub fn policy(&mut self) -> Result<std::result::Result<Policy, Invalid>> {
        let is_as_approved = |(path, approved): (&RelPath, &Version)| {
            let seen = look_at(&path.under(&self.root), true);
            seen.is_ok_and(|seen| seen.map(|(seen, _)| seen.entry) == *approved)
        };
        if !self.ledger.policy_files.is_empty()
            && self.ledger.policy_files.iter().all(is_as_approved)
        {
            return Ok(
                config::load(&self.root).map(|policy| guard_link_targets(&self.root, policy))
            );
        }
        Ok(self.sync(Depth::Sufficient)?.policy)
    }

    pub fn look_at_own_files(&mut self) -> io::Result<Vec<Difference>> {
        self.enrol(self.gate.wiring.paths().collect())?;
        let mut differences = Vec::new();
        for (path, before) in self.archive.own_files.clone() {
            let (after, when) = self.look(&path)?;
            if after != before {
                self.archive.own_files.insert(path.clone(), after);
                differences.push(Difference::new(path, before, after, when));
            }
        }
        Ok(differences)
    }

    /// Loads the policy from the approved versions of its files.
    pub fn approved_policy(&mut self) -> io::Result<std::result::Result<Policy, Invalid>> {
        let loaded = config::load_from(&|path| match self.disputed(path) {
            Some(change) => {
                let bytes = change.in_force().and_then(|entry| self.vault.read(path, entry));
                bytes.ok_or_else(|| io::ErrorKind::NotFound.into())
            }
            None => config::read_file(&path.under(&self.root)),
        });
        let files = loaded.as_ref().map_or_else(|invalid| &invalid.files, |policy| &policy.files);
        self.enrol(files.clone())?;
        let approved =
            |path| self.disputed(path).map_or(self.archive.version(path), Change::in_force);
        self.ledger.policy_files =
            files.iter().map(|path| (path.clone(), approved(path))).collect();
        Ok(loaded.map(|policy| guard_link_targets(&self.root, policy)))
    }

    fn disputed(&self, path: &RelPath) -> Option<&Change> {
        let counts = self.archive.own_files.contains_key(path) || self.is_policy_brought();
        let change = self.archive.changes.get(path);
        change.filter(|change| counts && change.in_force() != change.current)
    }

    fn is_policy_brought(&self) -> bool {
        let mut changes =
            self.archive.own_files.keys().filter_map(|it| self.archive.changes.get(it));
        changes.any(|change| change.brought.is_some())
    }

    /// Starts to follow these files. A human who names one in the policy approves it as it stands.
    fn enrol(&mut self, paths: Vec<RelPath>) -> io::Result<()> {
        let is_named_by_human = !self.is_policy_brought();
        for path in paths {
            if !self.archive.own_files.contains_key(&path) {
                let (version, _) = self.look(&path)?;
                if is_named_by_human {
                    self.archive.changes.remove(&path);
                }
                self.archive.own_files.insert(path, version);
                self.archive_is_dirty = true;
            }
        }
        Ok(())
    }

    fn look(&self, path: &RelPath) -> io::Result<(Version, When)> {
        let Some((seen, bytes)) = look_at(&path.under(&self.root), true)? else {
            return Ok((None, when_gone(&self.root, path)));
        };
        let is_news = self.archive.own_files.get(path) != Some(&Some(seen.entry));
        if let Some(bytes) = bytes.filter(|_| is_news && self.access == Access::Write) {
            self.vault.keep_bytes(seen.entry.id, &bytes)?;
        }
        let last_scan = self.archive.snapshot.scanned_at().unwrap_or_default();
        let when = if seen.changed.at_latest() < last_scan {
            When::Unknown
        } else {
            When::At(seen.changed)
        };
        Ok((Some(seen.entry), when))
    }
}

/// When `path` went, going by the nearest folder above it that is still there.
pub fn when_gone(root: &Path, path: &RelPath) -> When {
    let mut above = path.ancestors().skip(1);
    let time = |folder: RelPath| {
        let stat = Stat::of(&folder.under(root), true).ok()??;
        Some(When::InFolder(folder, stat.changed))
    };
    above.find_map(time).unwrap_or(When::Unknown)
}
