use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::text;
use crate::platform::{Stat, Time};

/// Git writes `FETCH_HEAD` within this time of the objects that it fetches.
const FETCH_TIME: std::time::Duration = std::time::Duration::from_secs(1);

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

    /// Changes when `HEAD` moves, a merge begins or ends, or a rebase stops.
    pub fn head_key(&self) -> u64 {
        let stamp = |file| self.stat(file).map(|stat| stat.stamp);
        let moves = stamp("logs/HEAD").or_else(|| stamp("reftable/tables.list"));
        moves.unwrap_or(0)
            ^ stamp("MERGE_HEAD").or_else(|| stamp("rebase-merge/stopped-sha")).unwrap_or(0)
    }

    /// The commits that a merge which is not yet committed brings in.
    pub fn merging(&self) -> Vec<String> {
        let heads = std::fs::read_to_string(Path::new(&self.git_dir).join("MERGE_HEAD"));
        heads.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The commit on which a rebase has stopped.
    pub fn replaying(&self) -> Option<String> {
        let file = Path::new(&self.git_dir).join("rebase-merge/stopped-sha");
        Some(std::fs::read_to_string(file).ok()?.trim_end().to_owned())
    }

    /// When `commit` was written here, unless it is packed or a fetch may have brought it.
    pub fn made_at(&self, commit: &str) -> Option<Time> {
        let (folder, name) = commit.split_at_checked(2)?;
        let objects = Path::new(&self.local_excludes).parent()?.with_file_name("objects");
        let written = Stat::of(&objects.join(folder).join(name), false).ok()??.changed;
        self.stat("FETCH_HEAD")
            .is_none_or(|fetch| fetch.changed < written.minus(FETCH_TIME))
            .then_some(written)
    }

    fn stat(&self, file: &str) -> Option<Stat> {
        Stat::of(&Path::new(&self.git_dir).join(file), true).ok().flatten()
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
