//! Prints a run's report in the format that was asked for.

use std::io::Write;
use std::path::Path;

use super::Result;
use super::context::say;
use super::settings::Format;
use crate::policy::{RelPath, Report};
use crate::report::{github, json, junit, text};

pub fn print_report(format: Format, report: &Report, root: &Path) -> Result<()> {
    match format {
        Format::Text => say(text::render(report)),
        Format::Json => say(json::render(report)),
        Format::Junit => say(junit::render(report)?),
        Format::Github => {
            say(github::render(report, &in_repository(root).1));
            add_step_summary(report);
        }
    }
    Ok(())
}

/// The root of the repository, or else of the project, and the project's folder in it.
pub fn in_repository(root: &Path) -> (&Path, RelPath) {
    let top = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    (top, RelPath::within(top, root).unwrap_or_default())
}

/// A summary that cannot be written must not change the verdict.
fn add_step_summary(report: &Report) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return;
    };
    let file = fs_err::OpenOptions::new().create(true).append(true).open(path);
    if let Err(error) = file.and_then(|mut file| file.write_all(github::summary(report).as_bytes()))
    {
        let _ = writeln!(anstream::stderr(), "warning: no step summary: {error}");
    }
}
