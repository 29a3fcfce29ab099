//! Undoes an agent's violations. What it replaces is kept.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::gate::records::inbox::{self, News};
use crate::gate::records::worktree::{Access, Worktree};
use crate::gate::tracking::sync::Depth;
use crate::gate::{Gate, Result};
use crate::policy::guard::name_some;
use crate::policy::{PatternSet, RelPath, Rule, Version, Violation, WORK_FOLDER};
use crate::state::work_folder;
use crate::tree::{look_at, write_version};

#[derive(Debug, Default)]
pub struct Restored {
    pub put_back: Vec<RelPath>,
    pub removed: Vec<RelPath>,
    /// Left as they are, each with the reason.
    pub failed: Vec<(RelPath, String)>,
    /// The folder that holds what was replaced.
    pub kept_in: Option<PathBuf>,
    /// The ratchets that are still broken. Only a path that is named is restored for one.
    pub ratchets: Vec<Violation>,
}

impl Gate {
    /// Undoes the violations of locks and scope, or every change of an agent's to `paths`.
    /// `agent` is the conversation that asks, whose human is then told. `cwd` is left standing.
    pub fn restore(
        &self,
        root: &Path,
        cwd: &Path,
        paths: Option<&PatternSet>,
        agent: Option<&str>,
    ) -> Result<Restored> {
        let mut restored = Restored::default();
        let mut view = Worktree::open(self, root, Access::ReadOnly)?;
        if !view.ledger.may_hold_agents_work() {
            return Ok(restored);
        }
        let policy = view.sync(Depth::Thorough)?.policy?;
        let mut undo = view.findings(&policy).undo;
        if let Some(paths) = paths {
            undo.retain(|(path, _)| paths.covers(path));
            for (path, change) in &view.archive.changes {
                if paths.covers(path)
                    && change.current != change.baseline()
                    && !undo.iter().any(|(p, _)| p == path)
                {
                    undo.push((path.clone(), change.baseline()));
                }
            }
        }
        // A new file may stand where a folder has to come back.
        undo.sort_by_key(|(_, version)| version.is_some());
        for (path, version) in undo {
            if let Err(error) = view.put_back(&path, version, &mut restored.kept_in) {
                restored.failed.push((path, error.to_string()));
                continue;
            }
            view.archive.changes.entry(path.clone()).and_modify(|change| change.current = version);
            if version.is_some() {
                restored.put_back.push(path);
            } else {
                remove_emptied_folders(root, &path, cwd);
                restored.removed.push(path);
            }
        }
        restored.ratchets = view.findings(&policy).violations;
        restored.ratchets.retain(|violation| violation.rule == Rule::Ratchet);
        let undone = name_some(restored.put_back.iter().chain(&restored.removed));
        if let Some((paths, session)) = undone.zip(agent) {
            let _ = inbox::post(
                root,
                Some(session),
                News::Notice(format!(
                    "the agent undid changes to {paths}; copies are in {WORK_FOLDER}/restored"
                )),
            );
        }
        Ok(restored)
    }

    /// The paths that an agent has changed, and nobody has approved.
    pub fn changed_paths(&self, root: &Path) -> Result<Vec<RelPath>> {
        let mut view = Worktree::open(self, root, Access::ReadOnly)?;
        view.sync(Depth::Thorough)?;
        Ok(view.archive.changes.keys().cloned().collect())
    }
}

impl Worktree<'_> {
    fn put_back(
        &self,
        path: &RelPath,
        version: Version,
        kept_in: &mut Option<PathBuf>,
    ) -> io::Result<()> {
        let lost = || io::Error::other("its earlier content is lost, or was too large to keep");
        let bytes =
            version.map(|entry| self.vault.read(path, entry).ok_or_else(lost)).transpose()?;
        // Policy and wiring may lie behind links by design. For the rest, a link on the way is
        // the agent's, and writing through it would change a file somewhere else.
        let is_own = self.archive.own_files.contains_key(path);
        let above = path.ancestors().skip(1).filter(|_| !is_own);
        let is_in_the_way = |folder: &RelPath| {
            folder.under(&self.root).symlink_metadata().is_ok_and(|it| !it.is_dir())
        };
        let obstacle = above.filter(|folder| !folder.is_root()).filter(is_in_the_way).last();
        let obstacle = obstacle.unwrap_or_else(|| path.clone());
        if obstacle.under(&self.root).symlink_metadata().is_ok()
            && (version.is_some() || obstacle == *path)
        {
            self.set_aside(&obstacle, kept_in)?;
        }
        match version.zip(bytes) {
            Some((entry, bytes)) => write_version(&path.under(&self.root), entry, &bytes),
            None => Ok(()),
        }
    }

    fn set_aside(&self, path: &RelPath, kept_in: &mut Option<PathBuf>) -> io::Result<()> {
        let folder = match kept_in {
            Some(folder) => folder,
            None => kept_in.insert(new_keeping_folder(&self.root)?),
        };
        // The ending keeps test runners from collecting the copy.
        let copy = RelPath::new(&format!("{}.kept", path.as_str().replace("../", "outside/")))
            .under(folder);
        fs_err::create_dir_all(copy.parent().unwrap_or(folder))?;
        let source = path.under(&self.root);
        // `git clean -x` would take the copy in the project. The state may be out of reach.
        if let Ok(within) = copy.strip_prefix(self.root.join(WORK_FOLDER)) {
            let _ = keep_spare(&source, &self.store.folder().join(within));
        }
        match fs_err::rename(&source, &copy) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                fs_err::copy(&source, &copy).and_then(|_| fs_err::remove_file(&source))
            }
            moved => moved,
        }
    }
}

fn remove_emptied_folders(root: &Path, removed: &RelPath, cwd: &Path) {
    let above = removed.ancestors().skip(1).take_while(|it| !it.is_root() && !it.is_outside());
    for folder in above.map(|folder| folder.under(root)) {
        if folder == cwd || std::fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

fn new_keeping_folder(root: &Path) -> io::Result<PathBuf> {
    let now = format!("{}-", humantime::format_rfc3339_seconds(SystemTime::now())).replace(':', "");
    let within = work_folder(root, "restored")?;
    Ok(tempfile::Builder::new().prefix(&now).rand_bytes(3).tempdir_in(within)?.keep())
}

fn keep_spare(source: &Path, spare: &Path) -> io::Result<()> {
    match look_at(source, false)? {
        Some((seen, Some(bytes))) => write_version(spare, seen.entry, &bytes),
        _ => Ok(()),
    }
}
