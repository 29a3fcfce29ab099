//! Brings the snapshot up to date, and keeps the contents that git could not give back.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::rc::Rc;

use super::activity::{Authorship, Edited};
use super::archive::Archive;
use super::links::guard_link_targets;
use super::look::{Attributed, Observation};
use crate::config::{self, Invalid};
use crate::platform::Time;
use crate::policy::attribution::Decision;
use crate::policy::guard::Wirings;
use crate::policy::{Guard, Policy, RelPath, Version};
use crate::tree::{BlobStore, Difference, Reach, Survey, look_at};

/// How many of the newest files a first look reports, to tell whether an earlier run still holds.
const NEWEST_FILES: usize = 200;

pub(super) struct Scanner<'a> {
    pub root: &'a Path,
    pub archive: &'a mut Archive,
    pub blobs: &'a BlobStore,
    pub all_wirings: &'a Wirings,
    pub is_read_only: bool,
}

pub(super) struct Scanned {
    pub differences: Vec<Difference>,
    /// A first look has nothing to compare with, so it has only this to tell.
    pub first_look: Observation,
    /// The archive is worth saving.
    pub is_news: bool,
}

/// Whether the content of a file may be stored. An ignored one may hold secrets.
///
/// Presets cover settings such as `.npmrc`, and whole test folders with any `.env` in them.
pub fn may_store(policy: &Policy, path: &RelPath, is_ignored: bool) -> bool {
    !is_ignored
        || match policy.guard(path) {
            Some(Guard::Protected | Guard::Baseline) => true,
            Some(Guard::Test) => !path.name().starts_with('.'),
            Some(Guard::Setting | Guard::Watched) | None => false,
        }
}

impl Scanner<'_> {
    pub fn scan(
        mut self,
        policy: &Policy,
        edits: &[Edited],
        freeze_rules: bool,
        is_human: bool,
    ) -> io::Result<Scanned> {
        let is_first = self.archive.snapshot.scanned_at().is_none();
        let edited: BTreeSet<_> = edits.iter().map(|edit| &edit.path).collect();
        for path in &edited {
            self.archive.snapshot.relist_around(path);
        }
        let wanted = self.archive.attribution.changes().keys().chain(edited).cloned().collect();
        let survey = Survey { reach: &Reach::of(&policy.protect), wanted: &wanted, freeze_rules };
        let scan = self.archive.snapshot.scan(self.root, survey)?;

        let mut differences = scan.differences;
        differences.retain(|difference| !self.archive.gate_files.contains_key(&difference.path));
        if !self.is_read_only {
            let storable =
                differences.iter().filter(|it| may_store(policy, &it.path, it.is_ignored));
            self.blobs
                .keep(&storable.filter_map(|it| Some((&it.path, it.after?))).collect::<Vec<_>>())?;
        }
        let mut first_look = Observation::default();
        if is_first {
            first_look = first_look_at(std::mem::take(&mut differences), scan.last_listing_change);
        }
        for (folder, permissions) in scan.folders.into_iter().filter(|_| !is_first) {
            if is_human {
                self.archive.folders.remove(&folder);
            } else {
                self.archive.folders.entry(folder).or_insert(permissions);
            }
        }
        differences.extend(self.look_at_gate_files()?);
        Ok(Scanned { differences, first_look, is_news: scan.learned || is_first })
    }

    fn look_at_gate_files(&mut self) -> io::Result<Vec<Difference>> {
        let mut differences = Vec::new();
        for (path, before) in self.archive.gate_files.clone() {
            let (after, changed_at) = self.look_at_gate_file(&path)?;
            if after != before {
                self.archive.gate_files.insert(path.clone(), after);
                differences.push(Difference::new(path, before, after, changed_at));
            }
        }
        Ok(differences)
    }

    fn look_at_gate_file(&self, path: &RelPath) -> io::Result<(Version, Time)> {
        let Some((seen, bytes)) = look_at(&path.under(self.root), true)? else {
            return Ok((None, Time::now()));
        };
        let is_news = self.archive.gate_files.get(path) != Some(&Some(seen.entry));
        if let Some(bytes) = bytes.filter(|_| is_news && !self.is_read_only) {
            self.blobs.keep_bytes(seen.entry.id, &bytes)?;
        }
        Ok((Some(seen.entry), seen.changed))
    }

    /// Loads the policy from the approved versions of its files. Says if it follows more files now.
    pub fn approved_policy(&mut self) -> io::Result<(Result<Policy, Invalid>, bool)> {
        let Archive { gate_files, attribution, .. } = &*self.archive;
        let loaded = config::load_from(&|path| {
            let change = attribution.changes().get(path);
            // A human who names an agent's new file in the policy approves it as it stands.
            let change = change.filter(|it| it.approved.is_some() || gate_files.contains_key(path));
            match change.map(|change| change.approved).or(gate_files.get(path).copied()) {
                Some(version) => version
                    .and_then(|it| self.blobs.read(path, it))
                    .ok_or_else(|| io::ErrorKind::NotFound.into()),
                None => config::read_file(&path.under(self.root)),
            }
        });
        let files = loaded.as_ref().map_or_else(|invalid| &invalid.files, |policy| &policy.files);
        let mut new: Vec<_> = files.iter().cloned().chain(self.all_wirings.paths()).collect();
        new.retain(|path| !gate_files.contains_key(path));
        for path in &new {
            if self.archive.attribution.changes().get(path).is_some_and(|it| it.approved.is_none())
            {
                self.archive.attribution.approve(path);
            }
            let (version, _) = self.look_at_gate_file(path)?;
            self.archive.gate_files.insert(path.clone(), version);
        }
        Ok((loaded.map(|policy| guard_link_targets(self.root, policy)), !new.is_empty()))
    }
}

fn first_look_at(mut files: Vec<Difference>, last_listing_change: Time) -> Observation {
    files.sort_unstable_by_key(|file| Reverse(file.changed_at));
    let authorship = Rc::new(Authorship::human());
    let seen = |file: &Difference| Attributed {
        changed_at: file.changed_at,
        is_ignored: file.is_ignored,
        ..Attributed::of(&file.path, Decision::ByHuman, &authorship)
    };
    let seen = files.iter().take(NEWEST_FILES).map(seen).collect();
    Observation { seen, last_removal: Some(last_listing_change), ..Observation::default() }
}
