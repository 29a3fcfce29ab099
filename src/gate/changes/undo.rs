//! Puts files back. All is written beside its place first, so a failure leaves the tree as it was.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::TempPath;

use super::archive::Archive;
use crate::policy::{Permissions, RelPath, Version, WORK_FOLDER};
use crate::state::{Store, work_folder};
use crate::tree::{BlobStore, git, look_at, stage_version, write_version};

#[derive(Debug, Default)]
pub struct Undone {
    pub put_back: Vec<RelPath>,
    pub removed: Vec<RelPath>,
    /// Left as they are, since their earlier content is lost or was too large to keep.
    pub lost: Vec<RelPath>,
    /// The folder that holds what was replaced.
    pub kept_in: Option<PathBuf>,
}

pub(super) struct Undo<'a> {
    pub root: &'a Path,
    pub store: &'a Store,
    pub archive: &'a Archive,
    pub blobs: &'a BlobStore,
    /// This folder is left standing.
    pub cwd: &'a Path,
    pub undone: Undone,
}

impl Undo<'_> {
    pub fn run(mut self, targets: &BTreeMap<RelPath, Version>) -> io::Result<Undone> {
        let mut staged = Vec::new();
        for (path, version) in targets {
            let content = version.map(|entry| Some((entry, self.blobs.read(path, entry)?)));
            match content {
                Some(None) => self.undone.lost.push(path.clone()),
                Some(Some((entry, bytes))) => {
                    staged.push((
                        path,
                        Some(stage_version(&self.nearest_folder(path), entry, &bytes)?),
                    ));
                }
                None => staged.push((path, None)),
            }
        }
        let copied =
            staged.iter().map(|(path, _)| self.keep_copy(path)).collect::<io::Result<Vec<_>>>()?;
        let mut steps: Vec<_> = staged.into_iter().zip(copied).collect();
        // A new file may stand where a folder has to come back.
        steps.sort_by_key(|((_, file), _)| file.is_some());
        for ((path, file), is_copied) in steps {
            self.replace(path, file, is_copied)?;
        }
        for path in &self.undone.removed {
            self.remove_emptied_folders(path);
        }
        self.reset_submodules(targets)?;
        Ok(self.undone)
    }

    /// What stands where a folder above `path` belongs. The policy may lie behind links by design.
    fn obstacle(&self, path: &RelPath) -> Option<RelPath> {
        let is_own = self.archive.gate_files.contains_key(path);
        let above = path.ancestors().skip(1).filter(|folder| !is_own && !folder.is_root());
        above
            .filter(|it| it.under(self.root).symlink_metadata().is_ok_and(|it| !it.is_dir()))
            .last()
    }

    fn nearest_folder(&self, path: &RelPath) -> PathBuf {
        let inner = self.obstacle(path).unwrap_or_else(|| path.clone());
        let mut above = inner.ancestors().skip(1).map(|folder| folder.under(self.root));
        above.find(|folder| folder.is_dir()).unwrap_or_else(|| self.root.to_owned())
    }

    /// Says whether there was a file to copy.
    fn keep_copy(&mut self, path: &RelPath) -> io::Result<bool> {
        let seen =
            look_at(&path.under(self.root), false)?.filter(|_| self.obstacle(path).is_none());
        let Some((seen, Some(bytes))) = seen else { return Ok(false) };
        let copy = self.place_of_copy(path)?;
        write_version(&copy, seen.entry, &bytes)?;
        // `git clean -x` would take that copy. The state may be out of reach, and holds no secrets.
        if let Ok(within) = copy.strip_prefix(self.root.join(WORK_FOLDER))
            && !self.archive.snapshot.is_ignored(path)
            && git::filtered(self.root, &[path]).is_empty()
        {
            let _ = write_version(&self.store.folder().join(within), seen.entry, &bytes);
        }
        Ok(true)
    }

    fn place_of_copy(&mut self, path: &RelPath) -> io::Result<PathBuf> {
        let folder = match &mut self.undone.kept_in {
            Some(folder) => folder,
            none => {
                let now = humantime::format_rfc3339_seconds(SystemTime::now());
                let (name, within) =
                    (format!("{now}-").replace(':', ""), work_folder(self.root, "restored")?);
                let mut builder = tempfile::Builder::new();
                builder
                    .prefix(&name)
                    .rand_bytes(3)
                    .permissions(std::fs::Permissions::from_mode(0o700));
                none.insert(builder.tempdir_in(within)?.keep())
            }
        };
        // The ending keeps test runners from collecting the copy.
        let name = format!("{}.kept", path.as_str().replace("../", "outside/"));
        let copy = RelPath::new(&name).under(folder);
        fs_err::create_dir_all(copy.parent().unwrap_or(folder))?;
        Ok(copy)
    }

    fn replace(
        &mut self,
        path: &RelPath,
        file: Option<TempPath>,
        is_copied: bool,
    ) -> io::Result<()> {
        let place = path.under(self.root);
        // Writing through a link that an agent put in the way would change a file somewhere else.
        let in_the_way = match self.obstacle(path) {
            Some(obstacle) => file.is_some().then_some(obstacle),
            None => (!is_copied && place.symlink_metadata().is_ok()).then(|| path.clone()),
        };
        if let Some(in_the_way) = in_the_way {
            fs_err::rename(in_the_way.under(self.root), self.place_of_copy(&in_the_way)?)?;
        }
        if let Some(file) = file {
            self.make_folders(path)?;
            file.persist(place)?;
            self.undone.put_back.push(path.clone());
        } else {
            if is_copied {
                fs_err::remove_file(place)?;
            }
            self.undone.removed.push(path.clone());
        }
        Ok(())
    }

    fn make_folders(&self, path: &RelPath) -> io::Result<()> {
        let missing: Vec<_> =
            path.ancestors().skip(1).filter(|it| !it.under(self.root).is_dir()).collect();
        for folder in missing.iter().rev() {
            fs_err::create_dir(folder.under(self.root))?;
            if let Some(bits) =
                self.archive.folders.get(folder).copied().flatten().and_then(Permissions::bits)
            {
                fs_err::set_permissions(
                    folder.under(self.root),
                    std::fs::Permissions::from_mode(bits),
                )?;
            }
        }
        Ok(())
    }

    /// Only those that an agent made.
    fn remove_emptied_folders(&self, removed: &RelPath) {
        let made = removed
            .ancestors()
            .skip(1)
            .take_while(|it| self.archive.folders.get(it) == Some(&None));
        for folder in made.map(|folder| folder.under(self.root)) {
            if folder == self.cwd || std::fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }

    /// Puts a submodule whose files were restored back at the commit that they are those of.
    fn reset_submodules(&self, targets: &BTreeMap<RelPath, Version>) -> io::Result<()> {
        for folder in git::submodules(self.root) {
            let checkout = folder.under(self.root);
            let restored = targets
                .keys()
                .filter_map(|path| RelPath::within(&checkout, &path.under(self.root)));
            let restored: Vec<_> = restored.collect();
            if restored.is_empty() || git::checkout_around(&checkout) != Some(&checkout) {
                continue;
            }
            let blobs = BlobStore::new(&checkout, PathBuf::new());
            let fits = |commit: &String| {
                restored.iter().all(|path| {
                    blobs.is_in_commit(commit, path, targets[&folder.join(path.as_str())])
                })
            };
            let head = git::resolve(&checkout, "HEAD")?;
            let recorded = git::recorded_id(self.root, &self.archive.position.settled, &folder);
            let visited = git::reflog(&checkout, "HEAD", 50).into_iter().map(|commit| commit.id);
            if let Some(commit) =
                recorded.into_iter().chain(visited).find(fits).filter(|_| !fits(&head))
            {
                git::point_head_at(&checkout, &commit)?;
            }
        }
        Ok(())
    }
}
