//! `verify init` and the built-in presets, with real tools. `.ci/suites/40-presets` installs them.

#[expect(dead_code, reason = "shared with the other test targets")]
#[path = "../cli/project.rs"]
mod project;

mod go;
mod monorepo;
mod node;
mod php;
mod python;
mod rust;
mod sample;
