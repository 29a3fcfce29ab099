//! The scan of one folder and of those below it.

use std::ffi::CString;
use std::io::{self, Read};

use rayon::prelude::*;

use super::{Difference, Scan, Survey, Tracked, When};
use crate::platform::{Node, OpenFolder, Stat, Time};
use crate::policy::RelPath;
use crate::tree::content::MAX_KEPT_BYTES;
use crate::tree::ignores::{RuleFile, Rules};
use crate::tree::reach::Standing;
use crate::tree::snapshot::{File, Folder, UNSURE};

const MAX_DEPTH: usize = 128;
/// Fewer files than this are not worth sharing between threads.
const FILES_PER_TASK: usize = 256;

pub(super) struct Walk<'a> {
    pub survey: Survey<'a>,
    pub started: Time,
    pub last_scan: Option<Time>,
    pub tracked: &'a (dyn Fn() -> &'a Tracked + Sync),
}

pub(super) struct Place<'a> {
    pub path: RelPath,
    pub rules: Rules<'a>,
    /// The rules changed: each name must earn its place again.
    pub review: bool,
    /// Set in a folder that may have been moved here, with files older than the move.
    pub moved_in: Option<&'a When>,
    /// The outermost folder of installed files on the way here.
    pub installed_at: Option<&'a RelPath>,
    pub depth: usize,
}

impl Walk<'_> {
    pub fn visit(
        &self,
        folder: &mut Folder,
        parent: &OpenFolder,
        place: &Place,
    ) -> io::Result<Scan> {
        if place.depth > MAX_DEPTH {
            let message = format!("{} lies more than {MAX_DEPTH} folders deep", place.path);
            return Err(io::Error::other(message));
        }
        let stat = parent.stat(&folder.name)?.filter(|stat| stat.node == Node::Folder);
        let is_same = stat.is_some_and(|stat| stat.stamp == folder.stamp) && !place.review;
        let has_work =
            self.survey.thorough || folder.rules.is_some() || folder.files.iter().any(|f| f.is_hot);
        if is_same && !has_work && folder.folders.is_empty() {
            return Ok(Scan::default());
        }
        let (Some(stat), Some(open)) = (stat, parent.child(&folder.name)?) else {
            let scan = gone(folder, &place.path, &When::Unknown);
            let (name, standing) = (std::mem::take(&mut folder.name), folder.standing);
            *folder = Folder { name, standing, ..Folder::default() };
            return Ok(scan);
        };

        let rules_changed = self.refresh_rules(folder, &open, &place.path, is_same)?;
        let own = folder.rules.as_ref().map(|text| RuleFile::new(place.path.clone(), text));
        let installed = (folder.standing == Standing::Installed).then_some(&place.path);
        let here = Place {
            path: place.path.clone(),
            rules: Rules { files: own.as_slice(), above: Some(&place.rules) },
            review: place.review || rules_changed,
            moved_in: place.moved_in.filter(|_| stat.inode != folder.inode),
            installed_at: place.installed_at.or(installed),
            depth: place.depth,
        };

        let mut scan = Scan::default();
        let mut needs_listing = stat.stamp != folder.stamp || here.review;
        if !needs_listing {
            (scan, needs_listing) = self.restat(folder, &open, &here)?;
        }
        if needs_listing {
            scan = scan.merge(self.relist(folder, &open, &stat, &here)?);
        }
        if folder.folders.is_empty() {
            return Ok(scan);
        }
        let arrival = (!self.predates_last_scan(&stat) && !here.review)
            .then(|| When::InFolder(here.path.clone(), stat.changed));
        let below = folder.folders.par_iter_mut().map(|child| {
            let path = here.path.join_bytes(child.name.as_bytes());
            let moved_in = here.moved_in.or(arrival.as_ref());
            self.visit(child, &open, &Place { path, moved_in, depth: here.depth + 1, ..here })
        });
        Ok(scan.merge(below.try_reduce(Scan::default, |a, b| Ok(a.merge(b)))?))
    }

    /// Takes up the folder's `.gitignore` if that is allowed, and says whether the rules changed.
    fn refresh_rules(
        &self,
        folder: &mut Folder,
        open: &OpenFolder,
        path: &RelPath,
        is_same: bool,
    ) -> io::Result<bool> {
        if self.survey.freeze_rules
            || (is_same && folder.rules.is_none() && folder.file(b".gitignore").is_none())
            || (self.last_scan.is_some() && self.survey.wanted.contains(&path.join(".gitignore")))
        {
            return Ok(false);
        }
        let is_file = |stat: Stat| matches!(stat.node, Node::File { .. });
        let mut text = None;
        if open.stat(c".gitignore")?.is_some_and(is_file)
            && let Some(file) = open.open_file(c".gitignore")?
        {
            let mut bytes = Vec::new();
            file.take(MAX_KEPT_BYTES).read_to_end(&mut bytes)?;
            text = Some(String::from_utf8_lossy(&bytes).into_owned());
        }
        Ok(std::mem::replace(&mut folder.rules, text) != folder.rules)
    }

    /// Looks again at the files of a folder whose list is unchanged, and says if one has gone.
    fn restat(
        &self,
        folder: &mut Folder,
        open: &OpenFolder,
        place: &Place,
    ) -> io::Result<(Scan, bool)> {
        let Folder { files, names, .. } = folder;
        let chunks = files.par_chunks_mut(FILES_PER_TASK).map(|files| {
            let (mut scan, mut any_gone) = (Scan::default(), false);
            for file in files.iter_mut().filter(|file| self.survey.thorough || file.is_hot) {
                match self.look(open, file.name(names), Some(file), place, &mut scan)? {
                    Some(seen) => *file = seen,
                    None => any_gone = true,
                }
            }
            Ok((scan, any_gone))
        });
        chunks.try_reduce(Default::default, |a, b| Ok((a.0.merge(b.0), a.1 || b.1)))
    }

    fn relist(
        &self,
        folder: &mut Folder,
        open: &OpenFolder,
        stat: &Stat,
        place: &Place,
    ) -> io::Result<Scan> {
        let listing = open.list()?;
        let mut is_sure = true;
        let (mut file_names, mut folders) = (Vec::new(), Vec::new());
        let mut old_folders: Vec<_> = std::mem::take(&mut folder.folders);
        for (name, is_folder) in &listing {
            let path = place.path.join_bytes(name.as_bytes());
            if !is_folder {
                let is_known = folder.file(name.as_bytes()).is_some();
                if self.admits_file(&path, is_known, folder.standing, place) {
                    file_names.push(name);
                }
                continue;
            }
            let at = old_folders.binary_search_by(|old| old.name.cmp(name)).ok();
            let known = at.map(|at| old_folders[at].standing);
            let (standing, is_settled) =
                self.standing(open, name, &path, known, folder.standing, place)?;
            is_sure &= is_settled;
            let blank = || Folder { name: name.clone(), ..Folder::default() };
            let old = at.map(|at| std::mem::replace(&mut old_folders[at], blank()));
            if self.admits_folder(&path, standing, known.is_some(), place) {
                folders.push(Folder { standing, ..old.unwrap_or_else(blank) });
            }
        }

        let (mut scan, names, files) = self.look_at_all(folder, open, &file_names, place)?;
        is_sure &= files.len() == file_names.len();
        let listed = Folder { names, files, ..Folder::default() };
        let when =
            place.moved_in.cloned().unwrap_or(When::InFolder(place.path.clone(), stat.changed));
        for old in &folder.files {
            let name = old.name(&folder.names);
            let is_left_out = || {
                let is_there = listing.binary_search(&(name.to_owned(), false)).is_ok();
                is_there && file_names.binary_search_by(|kept| kept.as_c_str().cmp(name)).is_err()
            };
            if listed.file(name.to_bytes()).is_none() && !is_left_out() {
                let (path, when) = (place.path.join_bytes(name.to_bytes()), when.clone());
                scan.differences.push(Difference::new(path, Some(old.entry), None, when));
            }
        }
        for old in &old_folders {
            scan = scan.merge(gone(old, &place.path.join_bytes(old.name.as_bytes()), &when));
        }

        let stamp = if is_sure { self.trusted_stamp(stat) } else { UNSURE };
        scan.learned |= stamp != folder.stamp || place.review;
        scan.last_listing_change = scan.last_listing_change.max(stat.changed);
        (folder.stamp, folder.inode) = (stamp, stat.inode);
        (folder.names, folder.files, folder.folders) = (listed.names, listed.files, folders);
        Ok(scan)
    }

    fn look_at_all(
        &self,
        old: &Folder,
        open: &OpenFolder,
        wanted: &[&CString],
        place: &Place,
    ) -> io::Result<(Scan, Vec<u8>, Vec<File>)> {
        let chunks = wanted.par_chunks(FILES_PER_TASK).map(|chunk| {
            let mut scan = Scan::default();
            let look = |name: &&CString| {
                self.look(open, name, old.file(name.as_bytes()), place, &mut scan)
            };
            let seen = chunk.iter().map(look).collect::<io::Result<Vec<_>>>()?;
            Ok((scan, chunk.iter().zip(seen)))
        });
        let (mut whole, mut names, mut files) = (Scan::default(), Vec::new(), Vec::new());
        for (scan, seen) in chunks.collect::<io::Result<Vec<_>>>()? {
            whole = whole.merge(scan);
            for (name, file) in seen.filter_map(|(name, file)| Some((name, file?))) {
                files.push(File { name_at: names.len(), ..file });
                names.extend(name.as_bytes_with_nul());
            }
        }
        Ok((whole, names, files))
    }
}

fn gone(folder: &Folder, path: &RelPath, when: &When) -> Scan {
    let mut scan = Scan::default();
    folder.each_file(path, &mut |path, entry| {
        let when = when.clone();
        scan.differences.push(Difference::new(path, Some(entry), None, when));
        scan.learned = true;
    });
    scan
}
