use std::io::{self, BufRead};

use verify_first::policy::{Check, CheckKind, Command, RelPath};
use verify_first::reason::{self, Reading, Site};

use crate::project::Project;

pub const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tool-output");
pub const RECORDED_ROOT: &str = "/home/dev/project";

/// A test check that runs in a container.
pub struct Tool {
    pub project: Project,
    pub check: Check,
    pub container_root: String,
}

impl Tool {
    pub fn new(files: &[&str]) -> Self {
        let project = Project::empty();
        for file in files {
            project.write(file, "");
        }
        let mut check = Check::new("check", Command::Shell(String::new()));
        check.kind = CheckKind::Test;
        Self { project, check, container_root: "/app".into() }
    }

    pub fn site(&self) -> Site<'_> {
        let dir: &RelPath = &self.check.dir;
        Site { root: &self.project.root, dir, container_root: Some(&self.container_root) }
    }

    pub fn read(&self, output: impl BufRead, failed: bool) -> Reading {
        reason::read(output, &self.check, failed, self.site()).unwrap()
    }

    pub fn report(&self, report: &[u8]) -> io::Result<Reading> {
        let mut reader = reason::JunitReader::new(self.site());
        reader.add(report).map(|()| reader.finish())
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

/// A recorded output, as if it came from `/app`.
pub fn recorded(name: &str) -> String {
    std::fs::read_to_string(format!("{CORPUS}/{name}")).unwrap().replace(RECORDED_ROOT, "/app")
}
