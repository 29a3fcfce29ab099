//! `verify init` and the built-in presets, with real tools. `.ci/suites/40-presets` installs them.

#[expect(dead_code, reason = "shared with the other test targets")]
#[path = "../cli/project.rs"]
mod project;

mod go;
mod jvm;
mod monorepo;
mod node;
mod php;
mod python;
mod ruby;
mod runtimes;
mod rust;
mod sample;
mod worktrees;
