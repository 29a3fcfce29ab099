use std::io;
use std::path::Path;

use super::{Error, text_file};
use crate::policy::RelPath;
use crate::state::replace_user_file;
use crate::tree::git;

/// A file as it is, and as it should be. `None` is no file.
#[derive(Debug)]
pub struct Change {
    pub path: &'static str,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The file is one person's, and must stay out of git.
    pub(super) is_personal: bool,
}

impl Change {
    /// `change` gives the new text of the file at `path` from its old one.
    pub(super) fn plan(
        root: &Path,
        path: &'static str,
        change: impl FnOnce(Option<&str>) -> Result<Option<String>, Error>,
    ) -> Result<Self, Error> {
        let before = text_file::read(root, path)?;
        let after = change(before.as_deref())?;
        if before.is_none() && after.is_some() && root.join(path).is_symlink() {
            let (problem, help) = ("is a link to nothing", "mend or delete the link");
            return Err(Error::Unusable { path: path.into(), problem, help });
        }
        Ok(Self { path, before, after, is_personal: false })
    }

    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    /// What is amiss, if the change is needed.
    pub fn drift(&self) -> Option<String> {
        let fault = if self.before.is_none() { "is missing" } else { "does not follow the policy" };
        self.is_needed().then(|| format!("{} {fault}", self.path))
    }

    pub fn apply(&self, root: &Path) -> Result<(), Error> {
        if !self.is_needed() {
            return Ok(());
        }
        let path = root.join(self.path);
        let Some(text) = &self.after else { return Ok(delete(root, &path)?) };
        if self.is_personal {
            // Committed, one person's phase would lock everyone's tests.
            git::exclude(root, &RelPath::new(self.path))?;
        }
        replace_user_file(&path, text.as_bytes()).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write {}: {error}", self.path)).into()
        })
    }
}

/// Deletes a file, and the folders that this leaves empty.
fn delete(root: &Path, path: &Path) -> io::Result<()> {
    if path.is_symlink() {
        // The link is the user's, and so is the file behind it.
        return replace_user_file(path, b"");
    }
    fs_err::remove_file(path)?;
    for folder in path.ancestors().skip(1).take_while(|folder| *folder != root) {
        // This fails, as it should, on a folder that still holds something.
        let _ = std::fs::remove_dir(folder);
    }
    Ok(())
}
