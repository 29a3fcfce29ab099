use std::io::BufRead;

use verify_first::policy::{Check, CheckKind, Command, RelPath};
use verify_first::reason::{self, Reading, Site};

use crate::project::Project;

/// A test check of a project that a container sees at `/app`.
pub struct Tool {
    pub project: Project,
    pub check: Check,
}

impl Tool {
    pub fn new(files: &[&str]) -> Self {
        let project = Project::empty();
        for file in files {
            project.write(file, "");
        }
        let mut check = Check::new("check", Command::Shell(String::new()));
        check.kind = CheckKind::Test;
        Self { project, check }
    }

    pub fn site(&self) -> Site<'_> {
        let dir: &RelPath = &self.check.dir;
        Site { root: &self.project.root, dir, container_root: Some("/app") }
    }

    pub fn read(&self, output: impl BufRead, failed: bool) -> Reading {
        reason::read(output, &self.check, failed, self.site()).unwrap()
    }

    pub fn fails(&self, output: impl AsRef<[u8]>) -> Reading {
        self.read(output.as_ref(), true)
    }

    pub fn passes(&self, output: impl AsRef<[u8]>) -> Reading {
        self.read(output.as_ref(), false)
    }
}

pub fn first_line(reading: &Reading) -> String {
    reason::line(&reading.failures[0], 300)
}
