use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use fs_err::os::unix::fs::OpenOptionsExt;
use xxhash_rust::xxh3::xxh3_128;

use crate::policy::WORK_FOLDER;

/// A folder of state outside the project. It is made on first use, for the user alone.
#[derive(Debug, Clone)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The store of the worktree at `root`, which must be canonical.
    ///
    /// A linked worktree's path may be used again, so its creation time is part of the key.
    #[must_use]
    pub fn worktree(&self, root: &Path) -> Self {
        let is_linked = root.join(".git").is_file();
        let birth = is_linked.then(|| root.metadata().and_then(|it| it.created()).ok()).flatten();
        let age = birth.and_then(|birth| birth.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        let key = xxh3_128(root.as_os_str().as_encoded_bytes()) ^ age.as_nanos();
        Self::new(self.folder.join("worktrees").join(format!("{key:032x}")))
    }

    #[must_use]
    pub fn child(&self, name: &str) -> Self {
        Self::new(self.path(name))
    }

    /// The other stores in the folder above.
    pub fn siblings(&self) -> impl Iterator<Item = Self> {
        let entries = self.folder.parent().and_then(|above| above.read_dir().ok());
        let folders = entries.into_iter().flatten().flatten().map(|entry| entry.path());
        folders.filter(|folder| *folder != self.folder).map(Self::new)
    }

    pub fn name(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn create(&self) -> io::Result<()> {
        use std::os::unix::fs::DirBuilderExt;
        let made = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.folder);
        made.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot make {}: {error}", self.folder.display()))
        })
    }

    /// Waits for the lock called `name`, and holds it until the file is dropped.
    pub fn lock(&self, name: &str) -> io::Result<std::fs::File> {
        let mut options = fs_err::OpenOptions::new();
        options.create(true).append(true).mode(0o600);
        let open = || options.open(self.path(name));
        let file = open().or_else(|_| self.create().and_then(|()| open()))?.into_file();
        file.lock()?;
        Ok(file)
    }
}

/// Makes `.verify/NAME` in the project, and has `.verify` ignore itself.
pub fn work_folder(root: &Path, name: &str) -> io::Result<PathBuf> {
    let top = root.join(WORK_FOLDER);
    let folder = top.join(name);
    fs_err::create_dir_all(&folder)?;
    let ignore = top.join(".gitignore");
    if !ignore.exists() {
        fs_err::write(ignore, "*\n")?;
    }
    Ok(folder)
}
