//! The private copy of the project. It shares no file with the real tree, and is kept between turns.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::mirror::{Listing, Mirror, Source, remove};
use super::relocate::Relocation;
use super::{FOLDER, Reruns, dependencies};
use crate::platform::{Node, OpenFolder, Stat};
use crate::policy::RelPath;
use crate::policy::rerun::{Doubt, Overlay};
use crate::state::{Store, replace_file};
use crate::tree::{git, lies_in_cache};

const LIMIT_GIB: u64 = 8;

/// A copy that no rerun has used for this long is deleted.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

const COPY: &str = "copy";
const LOCK: &str = "lock";
/// Absent while the copy is in use, so a copy that a killed rerun left is never trusted.
const MIRROR: &str = "mirror-1";

pub struct ProjectCopy<'a> {
    reruns: &'a Reruns<'a>,
    store: Store,
    /// Where the project's root lies in the copy.
    root: PathBuf,
    mirror: Mirror,
    tree: Listing,
    /// The dependency folders, with all that is in them.
    installed: Listing,
    dependency_folders: BTreeSet<RelPath>,
    /// Whether `installed` has been put since the copy was opened.
    has_dependencies: bool,
    is_broken: bool,
    _lock: File,
}

impl From<io::Error> for Doubt {
    fn from(error: io::Error) -> Self {
        Self::NoCopy(error.to_string())
    }
}

impl<'a> ProjectCopy<'a> {
    /// Waits for any other rerun of this worktree. `files` are those of the new tree.
    pub fn open(reruns: &'a Reruns<'a>, files: &[RelPath]) -> Result<Self, Doubt> {
        let real = reruns.request.root;
        let store = reruns.request.store.child(FOLDER);
        store.create()?;
        let store = Store::new(store.folder().canonicalize()?);
        if store.folder().starts_with(real) {
            return Err(io::Error::other("the state folder lies in the project").into());
        }
        let lock = wait_for_lock(&store, reruns)?;
        prune_others(reruns.request.store);

        let stored = std::fs::read(store.path(MIRROR)).ok();
        let mirror: Mirror =
            stored.and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default();
        remove(&store.path(MIRROR))?;
        if mirror.is_empty() {
            remove(&store.path(COPY))?;
        }
        // Tools go by the names of the folders, and by the way from the repository's top.
        let real_top = git::checkout_around(real).unwrap_or(real);
        let top = store.path(COPY).join(real_top.file_name().unwrap_or("project".as_ref()));
        let root = RelPath::within(real_top, real).unwrap_or_default().under(&top);
        fs_err::create_dir_all(&root)?;
        // Few checks need git, and the control shows if this one does.
        let _ = remove(&top.join(".git")).and_then(|()| git::share_history(real_top, &top));

        link_outer_packages(real, &store.path(COPY))?;

        let mut copy = Self {
            reruns,
            store,
            root,
            mirror,
            tree: Listing::new(),
            installed: Listing::new(),
            dependency_folders: BTreeSet::new(),
            has_dependencies: false,
            is_broken: false,
            _lock: lock,
        };
        copy.list(files)?;
        Ok(copy)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn relocation(&self) -> Relocation<'_> {
        Relocation { from: self.reruns.request.root, to: &self.root }
    }

    /// Whether a dependency was written after one of `files`, and so may be a build of it.
    pub fn may_hold_a_build_of(&self, files: &[RelPath]) -> bool {
        let first_change = files.iter().filter_map(|file| Some(self.tree.get(file)?.changed)).min();
        let is_later = |(path, stat): (&RelPath, &Stat)| {
            matches!(stat.node, Node::File { .. })
                && Some(stat.changed) >= first_change
                && !lies_in_cache(path)
        };
        first_change.is_some() && self.installed.iter().any(is_later)
    }

    /// Makes the copy hold the new tree with `overlay` over it.
    pub fn hold(&mut self, overlay: &Overlay) -> Result<(), Doubt> {
        let held = self.put_all(overlay);
        self.is_broken |= matches!(held, Err(Doubt::NoCopy(_)));
        held
    }

    fn list(&mut self, files: &[RelPath]) -> Result<(), Doubt> {
        let real = self.reruns.request.root;
        for path in files.iter().filter(|path| !path.is_outside()) {
            self.tree.extend(Stat::of(&path.under(real), false)?.map(|stat| (path.clone(), stat)));
        }
        let mut folders = folders_above(self.tree.keys());
        folders.insert(RelPath::root());
        let found = dependencies::find(real, &folders, &self.reruns.policy.protect.dependencies);
        let (built, installed): (BTreeSet<_>, BTreeSet<_>) =
            found.into_iter().partition(|folder| dependencies::is_build_output(real, folder));
        for folder in &installed {
            dependencies::list(real, folder, &mut self.installed)?;
        }
        self.dependency_folders = installed;

        let room = (LIMIT_GIB << 30).checked_sub(size(&self.tree) + size(&self.installed));
        let mut room = room.ok_or(Doubt::TooLarge { limit_gib: LIMIT_GIB })?;
        for folder in &built {
            room -= self.provide_build_output(folder, room)?;
        }
        Ok(())
    }

    /// Gives a new copy the real tree's build output, to spare it a build from nothing. Deletes the
    /// copy's own if it has outgrown `room`. Returns the bytes that it takes.
    fn provide_build_output(&self, folder: &RelPath, room: u64) -> io::Result<u64> {
        let way = self.relocation();
        let is_new = self.mirror.is_empty();
        let mut listing = Listing::new();
        dependencies::list(if is_new { way.from } else { way.to }, folder, &mut listing)?;
        let seed = || {
            fs_err::create_dir_all(folder.under(way.to))?;
            let mut once = Mirror::default();
            listing.iter().try_for_each(|(path, &stat)| {
                self.reruns.has_time().map_err(|_| io::ErrorKind::TimedOut)?;
                once.put(path, real_source(stat, true, false), way)
            })
        };
        if size(&listing) > room || (is_new && seed().is_err()) {
            return remove(&folder.under(way.to)).map(|()| 0);
        }
        Ok(size(&listing))
    }

    fn put_all(&mut self, overlay: &Overlay) -> Result<(), Doubt> {
        let mut wanted: BTreeMap<&RelPath, Source> = BTreeMap::new();
        for (path, &stat) in self.tree.iter().filter(|(path, _)| !overlay.contains_key(*path)) {
            // Such a file holds this machine's settings, as `.env` does.
            wanted.insert(path, real_source(stat, false, (self.reruns.is_ignored)(path)));
        }
        wanted.extend(
            overlay.iter().filter_map(|(path, it)| Some((path, Source::Made(it.as_ref()?)))),
        );
        let folders = folders_above(wanted.keys().copied().chain(&self.dependency_folders));
        let is_installed = |path: &RelPath| {
            self.installed.contains_key(path)
                && !self.tree.contains_key(path)
                && !overlay.contains_key(path)
        };
        if !self.has_dependencies {
            let installed = self.installed.iter().filter(|(path, _)| is_installed(path));
            wanted.extend(installed.map(|(path, &stat)| {
                (path, real_source(stat, true, dependencies::may_name_the_project(path)))
            }));
        }
        wanted.extend(folders.iter().map(|folder| (folder, Source::Folder)));

        let way = Relocation { from: self.reruns.request.root, to: &self.root };
        self.mirror.advance_time();
        for (path, &source) in &wanted {
            self.reruns.has_time()?;
            self.mirror.put(path, source, way)?;
        }
        self.has_dependencies = true;
        let is_wanted = |path: &RelPath| wanted.contains_key(path) || is_installed(path);
        let has_lost_a_file = self.mirror.keep_only(&self.root, is_wanted)?;

        let is_own = |folder: &&RelPath| !self.installed.contains_key(*folder);
        for folder in folders.iter().filter(is_own).chain([&RelPath::root()]) {
            self.sweep(folder, is_wanted, has_lost_a_file)?;
        }
        Ok(())
    }

    /// Deletes the files that checks left in `folder`, such as a new snapshot.
    ///
    /// Their folders hold build output, which is kept until a file goes: Maven would still run a
    /// deleted test.
    fn sweep(
        &self,
        folder: &RelPath,
        is_wanted: impl Fn(&RelPath) -> bool,
        has_lost_a_file: bool,
    ) -> io::Result<()> {
        for (name, is_folder) in OpenFolder::open(&folder.under(&self.root))?.list()? {
            let path = folder.join_bytes(name.to_bytes());
            let stays = || {
                !has_lost_a_file
                    || lies_in_cache(&path)
                    || dependencies::is_build_output(&self.root, &path)
            };
            if !(is_wanted(&path) || is_folder && stays()) {
                // What a container wrote may belong to root.
                let _ = remove(&path.under(&self.root));
            }
        }
        Ok(())
    }
}

impl Drop for ProjectCopy<'_> {
    /// Takes the ignored files back out, since they may hold secrets. A copy that failed is deleted,
    /// since it may have filled the disk.
    fn drop(&mut self) {
        let is_loose = |path: &RelPath| {
            let is_of_the_tree =
                self.tree.contains_key(path) || self.reruns.changes.contains_key(path);
            is_of_the_tree && (self.reruns.is_ignored)(path)
        };
        let closed = self.mirror.keep_only(&self.root, |path| !is_loose(path)).and_then(|_| {
            let bytes = postcard::to_stdvec(&self.mirror).map_err(io::Error::other)?;
            if self.is_broken {
                Err(io::ErrorKind::Other.into())
            } else {
                replace_file(&self.store.path(MIRROR), &bytes)
            }
        });
        if closed.is_err() {
            let _ = remove(&self.store.path(COPY));
        }
    }
}

/// Node also finds packages above the project, as a worktree finds those of its main checkout.
///
/// A link is safe there, since tools install and cache only in the project's own folder.
fn link_outer_packages(real: &Path, above_copy: &Path) -> io::Result<()> {
    let link = above_copy.join("node_modules");
    let mut candidates = real.ancestors().skip(1).map(|folder| folder.join("node_modules"));
    remove(&link)?;
    candidates.find(|it| it.is_dir()).map_or(Ok(()), |it| fs_err::os::unix::fs::symlink(it, link))
}

fn real_source(stat: Stat, keeps_time: bool, names_the_project: bool) -> Source<'static> {
    match stat.node {
        Node::Folder => Source::Folder,
        _ => Source::Real { stat, keeps_time, names_the_project },
    }
}

/// All but the root.
fn folders_above<'p>(paths: impl Iterator<Item = &'p RelPath>) -> BTreeSet<RelPath> {
    let mut folders = BTreeSet::new();
    for path in paths {
        for folder in path.ancestors().skip(1).filter(|folder| !folder.is_root()) {
            if !folders.insert(folder) {
                break;
            }
        }
    }
    folders
}

fn size(listing: &Listing) -> u64 {
    listing.values().map(|stat| stat.size).sum()
}

fn wait_for_lock(store: &Store, reruns: &Reruns) -> Result<File, Doubt> {
    // Emptying it dates the copy's last use.
    let lock = fs_err::File::create(store.path(LOCK))?.into_file();
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) => reruns.has_time()?,
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Deletes the unused copies of the other worktrees.
fn prune_others(own: &Store) {
    let stores = own.folder().parent().and_then(|all| std::fs::read_dir(all).ok());
    for store in stores.into_iter().flatten().flatten() {
        let store = Store::new(store.path()).child(FOLDER);
        let Ok(lock) = File::open(store.path(LOCK)) else { continue };
        let unused_for =
            lock.metadata().and_then(|it| it.modified()).ok().and_then(|at| at.elapsed().ok());
        if unused_for > Some(KEPT_FOR) && lock.try_lock().is_ok() {
            let _ = remove(&store.path(MIRROR)).and_then(|()| remove(&store.path(COPY)));
        }
    }
}
