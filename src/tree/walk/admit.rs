//! Whether a name in a folder's list belongs to the snapshot.

use std::collections::BTreeSet;
use std::ffi::CStr;
use std::io;

use super::visit::{Place, Walk};
use crate::platform::OpenFolder;
use crate::policy::RelPath;
use crate::tree::reach::{Standing, is_cache, is_marked_installed};

impl Walk<'_> {
    pub fn admits_file(
        &self,
        path: &RelPath,
        is_known: bool,
        within: Standing,
        place: &Place,
    ) -> bool {
        !is_cache(path)
            && ((within == Standing::Plain && !place.rules.ignores(path, false))
                || self.survey.wanted.contains(path)
                || self.survey.reach.guards(path)
                || (is_known && (self.tracked)().sorted().contains(path)))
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
        !is_cache(path)
            && (standing == Standing::Plain
                || holds_below(self.survey.wanted, path)
                || self.survey.reach.enters(path, named)
                || (is_known && holds_below((self.tracked)().sorted(), path)))
    }

    /// A folder's standing, and whether that holds for as long as its parent's list does.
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
        } else if name == c"node_modules" || is_cache(path) {
            return Ok((Standing::Installed, true));
        }
        let reach = self.survey.reach;
        if within != Standing::Plain || place.rules.ignores(path, true) {
            let is_installed = reach.passes_over(path)
                || (reach.enters(path, &RelPath::root()) && is_marked_installed(parent, name)?);
            return Ok((if is_installed { Standing::Installed } else { Standing::Ignored }, true));
        }
        // A mark planted in a folder that already counts, or among locked files, hides nothing.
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
