//! The locks of checks, as files that hold between runs.
//!
//! They lie in the project, since an agent's sandbox may let it write nowhere else.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::state::work_folder;

/// Opens the file behind the lock called `name`, without locking it.
pub fn open(root: &Path, name: &str) -> io::Result<File> {
    let open_in = |root: &Path| {
        open_lock_file(
            &work_folder(root, "locks")?.join(format!("{:016x}", xxh3_64(name.as_bytes()))),
        )
    };
    // A worktree uses the services of its main checkout, so it takes turns with it.
    main_checkout(root).and_then(|main| open_in(&main).ok()).map_or_else(|| open_in(root), Ok)
}

/// A file that another user made can still be locked through a handle for reading.
pub fn open_lock_file(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path).or_else(|e| File::open(path).or(Err(e)))
}

/// The same project in the checkout whose `.claude/worktrees/` holds `root`.
pub fn main_checkout(root: &Path) -> Option<PathBuf> {
    root.ancestors().find_map(|worktree| {
        let holder = worktree.parent().filter(|folder| folder.ends_with(".claude/worktrees"))?;
        let inner = root.strip_prefix(worktree).ok()?;
        let main: PathBuf =
            holder.ancestors().nth(2)?.components().chain(inner.components()).collect();
        main.is_dir().then_some(main)
    })
}
