//! Writes files into the copy, and remembers what it wrote so as to write each only once.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use fs_err::os::unix::fs::OpenOptionsExt;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::relocate::Relocation;
use crate::platform::{Node, Stat};
use crate::policy::rerun::Content;
use crate::policy::{EntryKind, RelPath};

/// A larger file is not searched for the project's path.
const LARGEST_SEARCHED: u64 = 1 << 20;

/// Paths of the real tree. A folder sorts before what is in it.
pub type Listing = BTreeMap<RelPath, Stat>;

/// What a path of the copy is to hold.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Folder,
    /// The same as the real tree's.
    Real {
        stat: Stat,
        keeps_time: bool,
        names_the_project: bool,
    },
    Made(&'a Content),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Mirror {
    written: BTreeMap<RelPath, Written>,
    /// The modification time of the files last written, in seconds.
    time: u64,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Written {
    source: u64,
    /// Tells whether a check has changed the file since.
    stamp: u64,
}

impl Mirror {
    pub fn is_empty(&self) -> bool {
        self.written.is_empty()
    }

    /// Has the next files look newer than all before, also to a tool that compares whole seconds.
    ///
    /// The time may lie a few seconds ahead, which spares waiting for the clock.
    pub fn advance_time(&mut self) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        self.time = self.time.max(now) + 1;
    }

    /// Makes `path` hold `source`. The folder above it must have been put first.
    pub fn put(&mut self, path: &RelPath, source: Source, way: Relocation) -> io::Result<()> {
        let place = path.under(way.to);
        let found = Stat::of(&place, false)?;
        let identity = match source {
            Source::Folder => {
                if found.is_none_or(|found| found.node != Node::Folder) {
                    remove(&place)?;
                    fs_err::create_dir(&place)?;
                }
                self.written.insert(path.clone(), Written::default());
                return Ok(());
            }
            Source::Real { stat, .. } => stat.stamp,
            Source::Made(content) => xxh3_64_with_seed(&content.bytes, content.kind as u64),
        };
        let written = |stat: Stat| Written { source: identity, stamp: stat.stamp };
        if found.is_some() {
            if found.map(written).as_ref() == self.written.get(path) {
                return Ok(());
            }
            remove(&place)?;
        }
        self.write(path, source, way)?;
        self.written.extend(Stat::of(&place, false)?.map(|stat| (path.clone(), written(stat))));
        Ok(())
    }

    /// Removes what was put and is not `wanted`. Says whether there was any.
    pub fn keep_only(
        &mut self,
        copy: &Path,
        wanted: impl Fn(&RelPath) -> bool,
    ) -> io::Result<bool> {
        let unwanted: Vec<_> = self.written.keys().filter(|path| !wanted(path)).cloned().collect();
        for path in &unwanted {
            // A folder goes as a whole, since a link may have taken its place.
            if path
                .parent()
                .is_none_or(|folder| folder.is_root() || self.is_folder(&folder, &wanted))
            {
                remove(&path.under(copy))?;
            }
        }
        self.written.retain(|path, _| wanted(path));
        Ok(!unwanted.is_empty())
    }

    fn is_folder(&self, path: &RelPath, wanted: impl Fn(&RelPath) -> bool) -> bool {
        wanted(path) && self.written.get(path) == Some(&Written::default())
    }

    fn write(&self, path: &RelPath, source: Source, way: Relocation) -> io::Result<()> {
        let (real, place) = (path.under(way.from), path.under(way.to));
        let link = |target| fs_err::os::unix::fs::symlink(way.link(path, target), &place);
        let fresh = UNIX_EPOCH + Duration::from_secs(self.time);
        match source {
            Source::Made(Content { kind: EntryKind::Link, bytes }) => {
                link(OsStr::from_bytes(bytes).into())
            }
            Source::Made(Content { kind, bytes }) => {
                let mode = if *kind == EntryKind::Executable { 0o755 } else { 0o644 };
                create(&place, &mut &bytes[..], mode, fresh)
            }
            Source::Real { stat, .. } if stat.node == Node::Link => link(fs_err::read_link(&real)?),
            Source::Real { stat, keeps_time, names_the_project } if stat.node != Node::Special => {
                // The real run did without a file that it could not read.
                let Ok(mut file) = File::open(&real) else { return Ok(()) };
                let original = file.metadata()?;
                let mode = original.permissions().mode();
                if names_the_project
                    && stat.size <= LARGEST_SEARCHED
                    && let Some(text) = way.text_file(&fs_err::read(&real)?)
                {
                    return create(&place, &mut &text[..], mode, fresh);
                }
                // Output that is dated ahead of the clock would pass for a build of the next sources.
                let kept = original.modified()?.min(SystemTime::now());
                create(&place, &mut file, mode, if keeps_time { kept } else { fresh })
            }
            Source::Real { .. } | Source::Folder => Ok(()),
        }
    }
}

/// From one file to another, Linux shares the blocks where the file system can.
fn create(path: &Path, content: &mut impl Read, mode: u32, time: SystemTime) -> io::Result<()> {
    let mut file = fs_err::OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
    io::copy(content, file.file_mut())?;
    file.file().set_modified(time)
}

/// Removes whatever is at `path`, and follows no link.
pub fn remove(path: &Path) -> io::Result<()> {
    match Stat::of(path, false)? {
        Some(Stat { node: Node::Folder, .. }) => fs_err::remove_dir_all(path),
        Some(_) => fs_err::remove_file(path),
        None => Ok(()),
    }
}
