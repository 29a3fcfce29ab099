use std::fs::File;
use std::io::BufReader;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::reason::{self, Reading, Site};

/// The clock that stamps files moves in steps of up to this length.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// A report that a check is about to write.
#[derive(Debug)]
pub struct JunitFile {
    path: PathBuf,
    before: Option<Stamp>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Junit {
    Read(Reading),
    /// Absent, or left by an earlier run.
    NotWritten,
    Unreadable(String),
}

type Stamp = (u64, i64, i64);

impl JunitFile {
    pub fn before_run(path: PathBuf) -> Self {
        let age =
            path.metadata().and_then(|file| file.modified()).ok().and_then(|t| t.elapsed().ok());
        // A report rewritten within the tick of the last one would look untouched.
        std::thread::sleep(age.map_or(Duration::ZERO, |age| CLOCK_TICK.saturating_sub(age)));
        Self { before: stamp(&path), path }
    }

    pub fn read(&self, site: Site) -> Junit {
        if stamp(&self.path).is_none_or(|now| Some(now) == self.before) {
            return Junit::NotWritten;
        }
        File::open(&self.path)
            .and_then(|file| reason::read_junit(BufReader::new(file), site))
            .map_or_else(|error| Junit::Unreadable(error.to_string()), Junit::Read)
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    Some((file.ino(), file.mtime(), file.mtime_nsec()))
}
