//! The scan of a folder whose list of names may have changed.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::io;

use rayon::prelude::*;

use super::visit::{FILES_PER_TASK, Place, Walk};
use super::{Difference, Scan};
use crate::platform::{OpenFolder, Stat, Time};
use crate::policy::{Permissions, RelPath};
use crate::tree::files::{File, Files};
use crate::tree::snapshot::{Folder, UNSURE};

impl Walk<'_> {
    pub fn relist(
        &self,
        folder: &mut Folder,
        open: &OpenFolder,
        stat: &Stat,
        place: &Place,
    ) -> io::Result<Scan> {
        let (folder_names, file_names): (Vec<_>, Vec<_>) =
            open.list()?.into_iter().partition(|(_, is_folder)| *is_folder);
        let names = |listed: Vec<(CString, bool)>| {
            listed.into_iter().map(|(name, _)| name).collect::<Vec<_>>()
        };
        let (of_files, sure_of_files) =
            self.relist_files(folder, open, &names(file_names), stat.changed, place)?;
        let (of_folders, sure_of_folders) =
            self.relist_folders(folder, open, names(folder_names), stat.changed, place)?;

        let mut scan = of_files.merge(of_folders);
        let stamp =
            if sure_of_files && sure_of_folders { self.trusted_stamp(stat) } else { UNSURE };
        scan.learned |= stamp != folder.stamp || place.review || !scan.differences.is_empty();
        scan.last_listing_change = stat.changed;
        folder.stamp = stamp;
        folder.inode = stat.inode;
        folder.permissions = Permissions(stat.mode);
        Ok(scan)
    }

    /// Also says whether the result holds for as long as the folder's stamp does.
    fn relist_files(
        &self,
        folder: &mut Folder,
        open: &OpenFolder,
        names: &[CString],
        listed_at: Time,
        place: &Place,
    ) -> io::Result<(Scan, bool)> {
        let old = folder.files.read(self.pack);
        let is_admitted = |name: &&CString| {
            let is_known = old.get(name.as_bytes()).is_some();
            (is_known && !place.review)
                || self.admits_file(&place.path.join_bytes(name.as_bytes()), is_known, place)
        };
        let (admitted, left_out): (Vec<_>, Vec<_>) = names.iter().partition(is_admitted);
        let chunks = admitted.par_chunks(FILES_PER_TASK).map(|chunk| {
            let mut scan = Scan::default();
            let look =
                |name: &&CString| self.look(open, name, old.get(name.as_bytes()), place, &mut scan);
            let seen = chunk.iter().map(look).collect::<io::Result<Vec<_>>>()?;
            Ok((scan, chunk.iter().zip(seen)))
        });
        let (mut scan, mut files) = (Scan::default(), Files::default());
        for (part, seen) in chunks.collect::<io::Result<Vec<_>>>()? {
            scan = scan.merge(part);
            seen.filter_map(|(name, file)| Some((name, file?)))
                .for_each(|(name, file)| files.push(name, file));
        }

        for file in &old.rows {
            let name = file.name(&old.names);
            let is_left_out =
                || left_out.binary_search_by(|other| other.as_c_str().cmp(name)).is_ok();
            if files.get(name.to_bytes()).is_none() && !is_left_out() {
                let path = place.path.join_bytes(name.to_bytes());
                scan.differences.push(removal(path, file, listed_at));
            }
        }
        let is_sure = files.rows.len() == admitted.len();
        folder.set_files(files);
        Ok((scan, is_sure))
    }

    fn relist_folders(
        &self,
        folder: &mut Folder,
        open: &OpenFolder,
        names: Vec<CString>,
        listed_at: Time,
        place: &Place,
    ) -> io::Result<(Scan, bool)> {
        let mut old: BTreeMap<_, _> =
            folder.folders.drain(..).map(|old| (old.name.clone(), old)).collect();
        let (mut scan, mut is_sure) = (Scan::default(), true);
        for name in names {
            let (path, known) = (place.path.join_bytes(name.as_bytes()), old.remove(&name));
            let was = known.as_ref().map(|known| known.standing);
            let (standing, is_settled) =
                self.standing(open, &name, &path, was, folder.standing, place)?;
            is_sure &= is_settled;
            if self.admits_folder(&path, standing, known.is_some(), place) {
                scan.folders.extend(known.is_none().then_some((path, None)));
                folder.folders.push(Folder { name, standing, ..known.unwrap_or_default() });
            }
        }
        let gone = old
            .values()
            .map(|old| self.gone(old, &place.path.join_bytes(old.name.as_bytes()), listed_at));
        Ok((gone.fold(scan, Scan::merge), is_sure))
    }

    pub fn gone(&self, folder: &Folder, path: &RelPath, at: Time) -> Scan {
        let mut scan = Scan { learned: true, ..Scan::default() };
        folder.each_folder(path, &mut |path, folder| {
            scan.folders.push((path.clone(), Some(folder.permissions)));
            let files = folder.files.read(self.pack);
            for file in &files.rows {
                let path = path.join_bytes(file.name(&files.names).to_bytes());
                scan.differences.push(removal(path, file, at));
            }
        });
        scan
    }
}

fn removal(path: RelPath, file: &File, changed_at: Time) -> Difference {
    Difference {
        path,
        before: Some(file.entry),
        after: None,
        changed_at,
        is_ignored: file.is_ignored,
        is_newly_reached: false,
    }
}
