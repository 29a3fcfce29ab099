//! `verify.toml`: loading, `lint-config`, `config`, `gen schema`, the presets and `init`.

mod guards;
mod init;
mod init_ci;
mod init_stacks;
mod limits;
mod merging;
mod mistakes;
mod presets;
mod properties;
mod schema;
mod select;
mod settings;
mod warnings;

use std::io::ErrorKind;

use verify_first::config::{Invalid, load_from};
use verify_first::policy::{Check, PatternSet, Policy};

/// A policy that is valid by itself.
const ONE_CHECK: &str = "[checks.unit]\ncommand = 'true'\n";

/// Loads these files, given as path and content.
fn load<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Result<Policy, Invalid> {
    load_from(&|path| {
        let file = files.iter().find(|(name, _)| *name == path.as_str());
        file.map(|(_, content)| content.as_ref().to_vec()).ok_or(ErrorKind::NotFound.into())
    })
}

fn names(policy: &Policy) -> Vec<&str> {
    policy.checks.iter().map(|check| check.name.as_str()).collect()
}

fn check<'a>(policy: &'a Policy, name: &str) -> &'a Check {
    policy.checks.iter().find(|check| check.name == name).unwrap()
}

fn globs(set: &PatternSet) -> Vec<&str> {
    set.patterns().iter().map(verify_first::policy::Pattern::as_str).collect()
}
