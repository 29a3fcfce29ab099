use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::glob;
use crate::policy::RelPath;
use crate::reason::{self, Reading, Site};

/// The clock that stamps files moves in steps of up to this length.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// The reports that a check is about to write.
#[derive(Debug)]
pub struct JunitReports<'a> {
    root: &'a Path,
    glob: &'a RelPath,
    before: BTreeMap<PathBuf, Stamp>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Junit {
    Read(Reading),
    /// Absent, or left by an earlier run.
    NotWritten,
    Unreadable {
        report: RelPath,
        cause: String,
    },
}

/// The inode and the modification time.
type Stamp = (u64, i64, i64);

impl<'a> JunitReports<'a> {
    pub fn before_run(root: &'a Path, glob: &'a RelPath) -> Self {
        let before = stamps(root, glob);
        if !before.is_empty() {
            // A report rewritten within the tick of the last one would look untouched.
            std::thread::sleep(CLOCK_TICK);
        }
        Self { root, glob, before }
    }

    /// All that were written since, as one.
    pub fn read(&self, site: Site) -> Junit {
        let mut written = stamps(self.root, self.glob);
        written.retain(|path, now| self.before.get(path) != Some(now));
        if written.is_empty() {
            return Junit::NotWritten;
        }
        let mut reports = reason::JunitReader::new(site);
        for path in written.keys() {
            if let Err(error) = File::open(path).and_then(|it| reports.add(BufReader::new(it))) {
                let report = RelPath::within(self.root, path).unwrap_or_else(|| self.glob.clone());
                return Junit::Unreadable { report, cause: error.to_string() };
            }
        }
        Junit::Read(reports.finish())
    }
}

fn stamps(root: &Path, glob: &RelPath) -> BTreeMap<PathBuf, Stamp> {
    let stamp = |path: PathBuf| {
        let file = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        Some((path, (file.ino(), file.mtime(), file.mtime_nsec())))
    };
    glob::expand(root, glob.as_str()).into_iter().filter_map(stamp).collect()
}
