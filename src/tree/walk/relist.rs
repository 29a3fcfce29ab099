//! The scan of a folder whose list of names may have changed.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::io;

use rayon::prelude::*;

use super::visit::{FILES_PER_TASK, Place, Walk};
use super::{Difference, Scan, When};
use crate::platform::{OpenFolder, Stat};
use crate::policy::RelPath;
use crate::tree::files::Files;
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
        let when =
            place.moved_in.cloned().unwrap_or(When::InFolder(place.path.clone(), stat.changed));
        let (of_files, sure_of_files) =
            self.relist_files(folder, open, &names(file_names), &when, place)?;
        let (of_folders, sure_of_folders) =
            self.relist_folders(folder, open, names(folder_names), &when, place)?;

        let mut scan = of_files.merge(of_folders);
        let stamp =
            if sure_of_files && sure_of_folders { self.trusted_stamp(stat) } else { UNSURE };
        scan.learned |= stamp != folder.stamp || place.review || !scan.differences.is_empty();
        scan.last_listing_change = stat.changed;
        (folder.stamp, folder.inode) = (stamp, stat.inode);
        Ok(scan)
    }

    /// Also says whether the result holds for as long as the folder's stamp does.
    fn relist_files(
        &self,
        folder: &mut Folder,
        open: &OpenFolder,
        names: &[CString],
        when_gone: &When,
        place: &Place,
    ) -> io::Result<(Scan, bool)> {
        let old = folder.files.read(self.pack);
        let is_admitted = |name: &&CString| {
            let is_known = old.get(name.as_bytes()).is_some();
            (is_known && !place.review)
                || self.admits_file(
                    &place.path.join_bytes(name.as_bytes()),
                    is_known,
                    folder.standing,
                    place,
                )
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
                scan.differences.push(Difference::new(
                    path,
                    Some(file.entry),
                    None,
                    when_gone.clone(),
                ));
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
        when_gone: &When,
        place: &Place,
    ) -> io::Result<(Scan, bool)> {
        let mut old: BTreeMap<_, _> =
            folder.folders.drain(..).map(|old| (old.name.clone(), old)).collect();
        let mut is_sure = true;
        for name in names {
            let (path, known) = (place.path.join_bytes(name.as_bytes()), old.remove(&name));
            let was = known.as_ref().map(|known| known.standing);
            let (standing, is_settled) =
                self.standing(open, &name, &path, was, folder.standing, place)?;
            is_sure &= is_settled;
            if self.admits_folder(&path, standing, known.is_some(), place) {
                folder.folders.push(Folder { name, standing, ..known.unwrap_or_default() });
            }
        }
        let gone = old
            .values()
            .map(|old| self.gone(old, &place.path.join_bytes(old.name.as_bytes()), when_gone));
        Ok((gone.fold(Scan::default(), Scan::merge), is_sure))
    }

    pub fn gone(&self, folder: &Folder, path: &RelPath, when: &When) -> Scan {
        let mut scan = Scan::default();
        folder.each_file(path, self.pack, &mut |path, entry| {
            scan.differences.push(Difference::new(path, Some(entry), None, when.clone()));
            scan.learned = true;
        });
        scan
    }
}
