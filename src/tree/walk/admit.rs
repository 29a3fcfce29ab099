//! Whether a name in a folder's list belongs to the snapshot.

use std::collections::BTreeSet;
use std::ffi::CStr;
use std::io;

use super::visit::{Place, Walk};
use crate::platform::OpenFolder;
use crate::policy::RelPath;
use crate::tree::reach::{Standing, is_cache, is_marked_installed, lies_in_cache};

impl Walk<'_> {
    /// An ignored file counts too, unless its whole folder is ignored.
    pub fn admits_file(&self, path: &RelPath, is_known: bool, place: &Place) -> bool {
        let is_in_reach = place.standing == Standing::Plain || self.survey.reach.guards(path);
        (is_in_reach && !lies_in_cache(path))
            || self.survey.wanted.contains(path)
            || (is_known && (self.tracked)().sorted().contains(path))
    }

    pub fn is_ignored(&self, path: &RelPath, place: &Place) -> bool {
        !self.survey.reach.only_guarded
            && (place.standing != Standing::Plain || place.rules.ignores(path, false))
            && !(self.tracked)().sorted().contains(path)
    }

    pub fn admits_folder(
        &self,
        path: &RelPath,
        standing: Standing,
        is_known: bool,
        place: &Place,
    ) -> bool {
        if is_known && !place.review {
            return true;
        }
        let root = RelPath::root();
        let named = place.installed_at.unwrap_or(if standing == Standing::Installed {
            path
        } else {
            &root
        });
        let is_in_reach = standing == Standing::Plain || self.survey.reach.enters(path, named);
        (is_in_reach && !lies_in_cache(path))
            || holds_below(self.survey.wanted, path)
            || (is_known && holds_below((self.tracked)().sorted(), path))
    }

    /// How much of a folder to scan, and whether that answer lasts until its parent's list changes.
    pub fn standing(
        &self,
        parent: &OpenFolder,
        name: &CStr,
        path: &RelPath,
        known: Option<Standing>,
        within: Standing,
        place: &Place,
    ) -> io::Result<(Standing, bool)> {
        if let Some(known) = known.filter(|_| !place.review) {
            return Ok((known, true));
        }
        let reach = self.survey.reach;
        // With no manifest beside it, a `node_modules` among guarded files can only shadow imports.
        let holds_packages = name == c"node_modules"
            && (!reach.guarded.covers_all_in(&place.path)
                || parent.stat(c"package.json")?.is_some());
        if holds_packages || is_cache(path) {
            return Ok((Standing::Installed, true));
        }
        if within != Standing::Plain || place.rules.ignores(path, true) {
            let is_installed = reach.passes_over(path)
                || (reach.enters(path, &RelPath::root()) && is_marked_installed(parent, name)?);
            return Ok((if is_installed { Standing::Installed } else { Standing::Ignored }, true));
        }
        // A file like `pyvenv.cfg` must not hide a folder that is already scanned, or is guarded.
        let may_hide = known != Some(Standing::Plain) && !reach.guarded.covers_all_in(path);
        if may_hide && is_marked_installed(parent, name)? {
            return Ok((Standing::Installed, false));
        }
        Ok((Standing::Plain, true))
    }
}

fn holds_below(paths: &BTreeSet<RelPath>, folder: &RelPath) -> bool {
    let first_inside = folder.join("\u{1}");
    paths.range(first_inside..).next().is_some_and(|path| path.starts_with(folder))
}
