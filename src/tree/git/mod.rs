//! What git alone knows. Paths go in and come out relative to the project's root.

mod attributes;
mod blobs;
mod diff;
mod excludes;
mod history;
mod repository;
mod share;
mod tracked;

use std::io;
use std::path::Path;

pub use attributes::{converts_line_ends, filtered, read_filtered};
pub use blobs::{Blobs, stored_blobs};
pub use diff::{
    Delta, changed_between, changed_since, files_of, filtered_ids, recorded_id, submodules,
};
pub use excludes::{exclude, is_ignored};
pub use history::{
    Commit, branch, branch_at, commits, commits_with_files, first_checkout, ignores_modes,
    is_ancestor, is_shallow, merge_base, own_email, point_head_at, reflog, resolve,
};
pub use repository::{Repository, checkout_around, common_folder};
pub use share::share_history;
pub use tracked::{Tracked, flagged_paths};

use crate::platform::REPOSITORY_VARIABLES;
use crate::platform::process::spawning;

fn git(root: &Path, args: &[&str]) -> duct::Expression {
    let command =
        duct::cmd("git", ["--no-optional-locks", "--no-replace-objects"].iter().chain(args));
    REPOSITORY_VARIABLES.iter().fold(command.dir(root), |command, name| command.env_remove(name))
}

/// What git prints, or what it complains of.
fn output(command: &duct::Expression) -> io::Result<Vec<u8>> {
    let command = command.stdin_null().stdout_capture().stderr_capture().unchecked();
    let done = spawning(|| command.start()).and_then(duct::Handle::into_output);
    let done =
        done.map_err(|error| io::Error::new(error.kind(), format!("cannot run git: {error}")))?;
    if done.status.success() {
        return Ok(done.stdout);
    }
    Err(io::Error::other(format!("git: {}", String::from_utf8_lossy(&done.stderr).trim())))
}

fn text(root: &Path, args: &[&str]) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&output(&git(root, args))?).trim_end().to_owned())
}
