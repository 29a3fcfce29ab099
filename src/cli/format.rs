//! Prints a run's report in the format that was asked for.

use std::io::Write;
use std::path::Path;

use super::Result;
use super::context::in_repository;
use super::output::say;
use super::settings::Format;
use crate::gate::Shown;
use crate::policy::Report;
use crate::report::{github, json, junit, markdown, text};

pub fn print_report(format: Format, report: &Report, changes: &[Shown], root: &Path) -> Result<()> {
    match format {
        Format::Text => say(text::render(report)),
        Format::Json => say(json::render(report)),
        Format::Junit => say(junit::render(report)?),
        Format::Github => {
            say(github::render(report, &in_repository(root).1));
            add_step_summary(report, changes);
        }
    }
    Ok(())
}

/// A summary that cannot be written must not change the verdict.
fn add_step_summary(report: &Report, changes: &[Shown]) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return;
    };
    let file = fs_err::OpenOptions::new().create(true).append(true).open(path);
    let summary = markdown::render(&text::closing_line(report), report, changes, None);
    if let Err(error) = file.and_then(|mut file| file.write_all(summary.as_bytes())) {
        let _ = writeln!(anstream::stderr(), "warning: no step summary: {error}");
    }
}
