use std::collections::HashSet;
use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, PipeWriter, Read, Write};
use std::path::{Path, PathBuf};

use super::{git, output};
use crate::platform::process::{pipe, spawning};
use crate::policy::ContentId;

/// Reads objects through one git process, started on first use.
#[derive(Debug)]
pub struct Blobs {
    root: PathBuf,
    batch: Option<(PipeWriter, BufReader<duct::ReaderHandle>)>,
}

impl Blobs {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), batch: None }
    }

    /// `name` is an id, or `COMMIT:./PATH`.
    pub fn read(&mut self, name: &str) -> Option<Vec<u8>> {
        self.try_read(name).unwrap_or_else(|_| {
            self.batch = None;
            None
        })
    }

    fn try_read(&mut self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let (requests, answers) = if let Some(batch) = &mut self.batch {
            batch
        } else {
            let (input, requests) = pipe()?;
            let ask = ["cat-file", "--batch", "--follow-symlinks"];
            let command = git(&self.root, &ask).stdin_file(input).stderr_null();
            self.batch.insert((requests, BufReader::new(spawning(|| command.reader())?)))
        };
        requests.write_all(format!("{}\n", name.replace('\n', "?")).as_bytes())?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let Some(Ok(size)) = header.trim_end().rsplit(' ').next().map(str::parse::<usize>) else {
            return Ok(None);
        };
        let mut bytes = vec![0; size + 1];
        answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(header.contains(" blob ").then_some(bytes))
    }
}

/// Those of `ids` that the repository has. None, if git cannot tell.
pub fn stored_blobs(root: &Path, ids: impl Iterator<Item = ContentId>) -> HashSet<ContentId> {
    let mut requests = String::new();
    for id in ids {
        let _ = writeln!(requests, "{id}");
    }
    // A partial clone must not go and fetch what it lacks.
    let command = git(root, &["cat-file", "--batch-check=%(objectname)", "--buffer"]);
    let answers = output(&command.env("GIT_NO_LAZY_FETCH", "1").stdin_bytes(requests));
    let answers = String::from_utf8(answers.unwrap_or_default()).unwrap_or_default();
    answers.lines().filter(|line| line.len() == 40).filter_map(ContentId::from_hex).collect()
}
