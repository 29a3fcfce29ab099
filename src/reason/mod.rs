//! Turns what a tool printed into failures, a count of tests and one line.
//!
//! `window` cleans the output piece by piece, and `custom` offers it to the check's own regexes.
//! `relay` takes off a task runner's tags, and `scanner` offers the lines to the `formats`.
//! `collector` gathers what a rule matches, and `extract` makes a failure of it, or `digest` does
//! when the tool is unknown.

mod agent_json;
mod block;
mod collector;
mod cues;
mod custom;
mod digest;
mod excerpt;
mod extract;
mod findings;
mod format;
mod formats;
mod junit;
mod long_line;
mod paths;
mod regexes;
mod relay;
mod scanner;
mod tally;
mod text;
mod window;

use std::io::{self, BufRead};
use std::path::Path;

use crate::policy::{Check, CheckKind, Failure, RelPath};
use custom::Custom;
use extract::Extractor;
pub use junit::JunitReader;
use relay::Relay;
use scanner::Scanner;
pub use text::{line, plain_line};
use window::Windows;

/// Where a tool ran, to turn the paths that it prints into the project's.
#[derive(Debug, Clone, Copy)]
pub struct Site<'a> {
    pub root: &'a Path,
    /// The tool's working folder.
    pub dir: &'a RelPath,
    /// Where the tool saw the root, if it ran in a container.
    pub container_root: Option<&'a str>,
}

/// What one run of a tool said.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    /// The first failures, errors before warnings.
    pub failures: Vec<Failure>,
    /// How many there were in all.
    pub failure_count: usize,
    /// There were failures, and each, listed or not, was an assertion.
    pub only_assertions: bool,
    /// Tests that ran, skipped ones not counted. `None` if no known runner said.
    pub tests_run: Option<u64>,
    pub tests_skipped: u64,
    /// The failures that the runner itself counted, whether or not they were found.
    pub tests_failed: u64,
    /// A known runner printed its summary.
    pub has_summary: bool,
    /// The runner gave up at a failure, or a part of its run failed outside every test.
    pub stopped_early: bool,
    /// The runner left out tests whose earlier pass still holds.
    pub is_up_to_date: bool,
    /// A known runner started and never printed its summary.
    pub cut_short: bool,
    /// The last summary of a known runner tells of a failure.
    pub ends_red: bool,
    /// The first line that the check's `fail_if` matched.
    pub fail_if: Option<String>,
    /// The first line that the check's `could_not_run_if` matched.
    pub could_not_run_if: Option<String>,
}

/// Reads a check's whole output once, in bounded memory. `failed` is what its exit code said.
///
/// Failures are looked for only if it failed; tests are counted if it failed or is a test check.
pub fn read(output: impl BufRead, check: &Check, failed: bool, site: Site) -> io::Result<Reading> {
    let wants_formats = failed || check.kind == CheckKind::Test || check.min_tests.is_some();
    if !wants_formats && check.fail_if.is_none() {
        return Ok(Reading::default());
    }
    let extractor = Extractor::new(site);
    let mut custom = Custom::new(check, failed, &extractor)?;
    let mut scanner = wants_formats.then(|| Scanner::new(failed, &extractor));
    let (mut windows, mut relay) = (Windows::new(output), Relay::default());
    while let Some(window) = windows.advance()? {
        custom.scan(&window);
        if let Some(scanner) = &mut scanner {
            scanner.scan(&relay.untag(window, &extractor.regexes));
        }
    }
    let reading = custom.amend(scanner.map(Scanner::finish).unwrap_or_default());
    Ok(with_real_files(reading, site))
}

/// Drops a test file that does not exist, and looks for an ambiguous `file` near the test's file.
fn with_real_files(mut reading: Reading, site: Site) -> Reading {
    let is_real = |path: &RelPath| path.under(site.root).is_file();
    for failure in &mut reading.failures {
        failure.test_file.take_if(|file| !is_real(&RelPath::new(file)));
        if let (Some(file), Some(test_file)) = (&mut failure.file, &failure.test_file)
            && !file.starts_with('/')
            && !is_real(&RelPath::new(file))
            && let Some(near) =
                RelPath::new(test_file).ancestors().map(|folder| folder.join(file)).find(is_real)
        {
            near.as_str().clone_into(file);
        }
    }
    reading
}
