//! What this module's tests share.

use proptest::test_runner::{Config, RngSeed};

use super::claude::CLIENT;
use super::install::merge::merge;
use crate::policy::{Check, Command, POLICY_FILE, Pattern, PatternSet, Policy, RelPath};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn globs(texts: &[impl AsRef<str>]) -> PatternSet {
    texts.iter().map(|text| Pattern::new(text.as_ref()).unwrap()).collect()
}

/// One check, locked `paths`, and tests under `tests/`.
pub fn policy(paths: &[impl AsRef<str>]) -> Policy {
    let mut policy = Policy::default();
    policy.checks.push(Check::new("unit", Command::Shell("true".into())));
    policy.files.push(RelPath::new(POLICY_FILE));
    policy.protect.paths = globs(paths);
    policy.protect.tests = globs(&["tests/**"]);
    policy
}

pub fn generated(text: Option<&str>, policy: &Policy) -> String {
    merge(&CLIENT.hooks, text, &CLIENT.wanted(policy)).unwrap()
}
