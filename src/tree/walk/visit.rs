//! The scan of one folder and of those below it.

use std::io::{self, Read};

use rayon::prelude::*;

use super::{Scan, Survey, Tracked};
use crate::platform::{Node, OpenFolder, Stat, Time};
use crate::policy::RelPath;
use crate::tree::content::MAX_KEPT_BYTES;
use crate::tree::files::{Files, Pack};
use crate::tree::ignores::{RuleFile, Rules};
use crate::tree::reach::Standing;
use crate::tree::snapshot::Folder;

const MAX_DEPTH: usize = 128;
/// Fewer files than this are not worth sharing between threads.
pub(super) const FILES_PER_TASK: usize = 256;

pub(super) struct Walk<'a> {
    pub survey: Survey<'a>,
    pub started: Time,
    pub last_scan: Option<Time>,
    pub pack: &'a Pack,
    pub tracked: &'a (dyn Fn() -> &'a Tracked + Sync),
}

pub(super) struct Place<'a> {
    pub path: RelPath,
    pub rules: Rules<'a>,
    /// The ignore rules or the globs changed, so it is decided anew which names belong.
    pub review: bool,
    /// How much of the folder the snapshot holds.
    pub standing: Standing,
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
        let (Some(stat), Some(open)) = (stat, parent.child(&folder.name)?) else {
            let scan = self.gone(folder, &place.path, self.started);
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
            standing: folder.standing,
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
        let below = folder.folders.par_iter_mut().map(|child| {
            let path = here.path.join_bytes(child.name.as_bytes());
            self.visit(child, &open, &Place { path, depth: here.depth + 1, ..here })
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
            || (is_same && folder.rules.is_none() && !folder.lists_rules)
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
        let mut files = folder.files.read(self.pack).into_owned();
        let Files { rows, names } = &mut files;
        let chunks = rows.par_chunks_mut(FILES_PER_TASK).map(|rows| {
            let (mut scan, mut any_gone) = (Scan::default(), false);
            for file in rows.iter_mut() {
                match self.look(open, file.name(names), Some(file), place, &mut scan)? {
                    Some(seen) => *file = seen,
                    None => any_gone = true,
                }
            }
            io::Result::Ok((scan, any_gone))
        });
        let (mut scan, any_gone) =
            chunks.try_reduce(Default::default, |a, b| Ok((a.0.merge(b.0), a.1 || b.1)))?;
        if !scan.differences.is_empty() {
            scan.learned = true;
            folder.set_files(files);
        }
        Ok((scan, any_gone))
    }
}
