use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::text;
use crate::platform::{Stat, Time};

/// Where git keeps its files. Snapshots store this, so that a scan need not start git.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Repository {
    top: String,
    git_dir: String,
    local_excludes: String,
    user_excludes: Option<String>,
}

impl Repository {
    /// `None` outside git, and in a folder that the repository around it ignores.
    pub fn discover(root: &Path) -> Option<Self> {
        checkout_around(root)?;
        let ask =
            ["rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-path", "info/exclude"];
        let answer = text(root, &ask).ok()?;
        let [top, git_dir, excludes] = answer.lines().collect::<Vec<_>>()[..] else { return None };
        if Path::new(top) != root && text(root, &["check-ignore", "-q", "."]).is_ok() {
            return None;
        }
        let configured = text(root, &["config", "--path", "core.excludesFile"]).ok();
        let usual = || Some(ignore::gitignore::gitconfig_excludes_path()?.to_str()?.to_owned());
        Some(Self {
            top: top.to_owned(),
            git_dir: git_dir.to_owned(),
            local_excludes: root.join(excludes).to_str()?.to_owned(),
            user_excludes: configured.or_else(usual),
        })
    }

    pub fn exists(&self) -> bool {
        Path::new(&self.git_dir).is_dir()
    }

    pub fn top(&self) -> &Path {
        Path::new(&self.top)
    }

    /// Weakest first.
    pub fn exclude_files(&self) -> impl Iterator<Item = PathBuf> {
        self.user_excludes.iter().chain([&self.local_excludes]).map(PathBuf::from)
    }

    /// Changes with the number and length of the index's entries, but not when git refreshes them.
    pub fn tracked_key(&self) -> u64 {
        let mut header = [0; 12];
        let size =
            std::fs::File::open(Path::new(&self.git_dir).join("index")).and_then(|mut index| {
                index.read_exact(&mut header)?;
                Ok(index.metadata()?.len())
            });
        xxh3_64(&header) ^ size.unwrap_or(0)
    }

    /// Differs after any of these files of git's was written, made or removed.
    pub fn stamp(&self, files: &[&str]) -> u64 {
        let stamps = files.iter().map(|file| self.stat(file).map_or(0, |stat| stat.stamp));
        xxh3_64(&stamps.flat_map(u64::to_le_bytes).collect::<Vec<_>>())
    }

    /// The lines of one of git's files, such as `MERGE_HEAD`.
    pub fn lines(&self, file: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.path(file));
        text.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// When one of git's files was last written.
    pub fn written_at(&self, file: &str) -> Option<Time> {
        Some(self.stat(file)?.changed)
    }

    /// Each worktree's record of its last fetch, as a name that `lines` and `written_at` take.
    pub fn fetch_records(&self) -> Vec<String> {
        let linked = self.common().join("worktrees").read_dir().into_iter().flatten().flatten();
        let folders = linked.map(|entry| entry.path()).chain([self.common().to_owned()]);
        folders.filter_map(|it| Some(it.join("FETCH_HEAD").to_str()?.to_owned())).collect()
    }

    /// When `commit` was written here, unless it is packed.
    pub fn stored_at(&self, commit: &str) -> Option<Time> {
        let (folder, name) = commit.split_at_checked(2)?;
        self.written_at(&format!("objects/{folder}/{name}"))
    }

    /// Worktrees share their objects, their stashes and their attributes.
    fn path(&self, file: &str) -> PathBuf {
        let is_shared =
            ["objects/", "logs/refs/", "info/attributes"].iter().any(|it| file.starts_with(it));
        if is_shared { self.common() } else { Path::new(&self.git_dir) }.join(file)
    }

    fn common(&self) -> &Path {
        Path::new(&self.local_excludes).ancestors().nth(2).unwrap_or(Path::new(&self.git_dir))
    }

    fn stat(&self, file: &str) -> Option<Stat> {
        Stat::of(&self.path(file), true).ok().flatten()
    }
}

/// The nearest checkout, from `folder` upward. The empty `.git` that a sandbox leaves makes none.
pub fn checkout_around(folder: &Path) -> Option<&Path> {
    let has_text = |path: PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    folder.ancestors().find(|top| has_text(top.join(".git/HEAD")) || has_text(top.join(".git")))
}

/// The folder that all worktrees of the repository around `folder` share. It starts no git.
pub fn common_folder(folder: &Path) -> Option<PathBuf> {
    let own = checkout_around(folder)?.join(".git");
    let Ok(link) = std::fs::read_to_string(&own) else { return own.canonicalize().ok() };
    let private = own.with_file_name(link.strip_prefix("gitdir: ")?.trim_end());
    let way_up = std::fs::read_to_string(private.join("commondir")).unwrap_or_default();
    private.join(way_up.trim_end()).canonicalize().ok()
}
