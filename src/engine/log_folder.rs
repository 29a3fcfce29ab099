use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use super::locks::open_lock_file;
use crate::policy::{RelPath, WORK_FOLDER};
use crate::state::work_folder;

/// The folder that this run alone logs to: `.verify/logs`, or `logs/2` while that is taken.
#[derive(Debug)]
pub struct LogFolder {
    path: RelPath,
    _claim: File,
}

impl LogFolder {
    pub fn claim(root: &Path) -> io::Result<Self> {
        let mut name = "logs".to_owned();
        let mut runs = 1;
        loop {
            let claim = open_lock_file(&work_folder(root, &name)?.join(".lock"))?;
            if !matches!(claim.try_lock(), Err(TryLockError::WouldBlock)) {
                return Ok(Self { path: RelPath::new(WORK_FOLDER).join(&name), _claim: claim });
            }
            runs += 1;
            name = format!("logs/{runs}");
        }
    }

    pub fn log_of(&self, check: &str) -> RelPath {
        self.path.join(&format!("{}.log", check.replace('%', "%25").replace('/', "%2F")))
    }
}
