//! Keeps Python's bytecode from hiding an edit.
//!
//! Python takes bytecode for current while its source has the same size and, to the second, the
//! same modification time. So it misses an edit such as `+` to `-` that follows a run at once.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::policy::RelPath;

/// Removes what Python would wrongly run in place of the `written` files, and says if there was any.
pub fn remove_stale_bytecode<'a>(root: &Path, written: impl Iterator<Item = &'a RelPath>) -> bool {
    let mut modules: BTreeMap<RelPath, BTreeSet<&str>> = BTreeMap::new();
    for path in written {
        if let (Some(folder), Some(module)) = (path.parent(), path.name().strip_suffix(".py")) {
            modules.entry(folder).or_default().insert(module);
        }
    }
    let mut removed = false;
    for (folder, modules) in modules {
        let folder = folder.under(root);
        for cached in std::fs::read_dir(folder.join("__pycache__")).into_iter().flatten().flatten()
        {
            let name = cached.file_name().to_string_lossy().into_owned();
            let Some((module, _interpreter)) = name.split_once('.') else { continue };
            let source = || folder.join(format!("{module}.py"));
            removed |= modules.contains(module)
                && is_stale_unnoticed(&cached, &source()).unwrap_or(false)
                && std::fs::remove_file(cached.path()).is_ok();
        }
    }
    removed
}

fn is_stale_unnoticed(cached: &std::fs::DirEntry, source: &Path) -> io::Result<bool> {
    let (bytecode, source) = (cached.metadata()?, source.metadata()?);
    let changed = |file: &std::fs::Metadata| (file.ctime(), file.ctime_nsec());
    if !bytecode.is_file() || changed(&bytecode) > changed(&source) {
        return Ok(false);
    }
    // PEP 552: a magic number, flags, then the low 32 bits of the source's time and of its size.
    let mut header = [0; 16];
    std::fs::File::open(cached.path())?.read_exact(&mut header)?;
    Ok(header[8..12] == source.mtime().to_le_bytes()[..4]
        && header[12..] == source.size().to_le_bytes()[..4])
}
