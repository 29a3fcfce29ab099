use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::agent::samples::{self, policy, seeded};
use crate::policy::RelPath;

const NAMES: [&str; 7] = ["a", "b", "ab", "a.rs", "(x)", "[i]", "é f"];

fn glob() -> impl Strategy<Value = String> {
    let wild = ["*", "**", "a*", "*.rs", "?", "[ab]", "{a,b}", "{a/b,ab}", "(x)", r"\[i\]", "é f"];
    vec(select([&NAMES[..4], &wild].concat()), 1..4).prop_map(|parts| parts.join("/"))
}

fn all_paths() -> Vec<String> {
    let deeper = |paths: &[String]| -> Vec<_> {
        paths.iter().flat_map(|path| NAMES.map(|name| format!("{path}/{name}"))).collect()
    };
    let one = NAMES.map(str::to_owned).to_vec();
    let two = deeper(&one);
    [deeper(&two), two, one].concat()
}

/// Which of `paths` the rules refuse. They are gitignore lines, so git is the judge.
fn refused(rules: &[String], paths: &[String]) -> BTreeSet<String> {
    let folder = tempfile::tempdir().unwrap();
    let lines = rules.iter().map(|rule| {
        let glob = &rule["Edit(".len()..rule.len() - 1];
        glob.replace(r"\(", "(").replace(r"\)", ")").replace(r"\\", r"\") + "\n"
    });
    std::fs::write(folder.path().join(".gitignore"), lines.collect::<String>()).unwrap();
    let script = "git init -q --template= && git check-ignore -z --stdin";
    let git = duct::cmd!("sh", "-c", script).dir(folder.path()).unchecked();
    let git = git.full_env([("PATH", std::env::var_os("PATH").unwrap())]);
    let answer = git.stdin_bytes(paths.join("\0")).read().unwrap();
    answer.split_terminator('\0').map(str::to_owned).collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn rules_refuse_what_the_patterns_cover(texts in vec(glob(), 1..3)) {
        let (policy, paths) = (policy(&texts), all_paths());
        let covered = paths.iter().filter(|path| policy.protect.paths.covers(&RelPath::new(path)));
        let covered: BTreeSet<_> = covered.cloned().collect();
        let rules = deny_rules(&policy, Phase::Open);
        prop_assert_eq!(refused(&rules, &paths), covered.clone());

        let inside = |path: &String| format!(".claude/worktrees/w/{path}");
        let refused_inside = refused(&rules, &paths.iter().map(inside).collect::<Vec<_>>());
        prop_assert!(covered.iter().all(|path| refused_inside.contains(&inside(path))));
    }

    #[test]
    fn no_rule_refuses_a_path_that_is_freed(paths in vec(glob(), 3), tests in glob(), except in glob()) {
        let mut policy = policy(&paths);
        policy.protect.tests = samples::globs(&[tests]);
        policy.protect.except = samples::globs(&[except]);
        for path in refused(&deny_rules(&policy, Phase::Green), &all_paths()) {
            prop_assert!(policy.guard(&RelPath::new(&path)).is_some(), "{path}");
        }
    }
}

#[test]
fn an_exception_elsewhere_costs_no_rule() {
    let mut policy = policy(&["phpunit.xml*", "config/*.neon", "config/**"]);
    policy.protect.except = samples::globs(&["vendor/**", "Config/*.yaml"]);
    assert_eq!(globs_without_rule(&policy, Phase::Green), ["config/**"]);
    assert!(deny_rules(&policy, Phase::Open).contains(&"Edit(/config/*.neon)".to_owned()));
}

#[test]
fn a_glob_that_the_client_would_misread_gets_no_rule() {
    let policy = policy(&["n/[!a]x", "m/[^a]x", r"u\?x"]);
    assert_eq!(globs_without_rule(&policy, Phase::Open).len(), 3);
    assert!(!deny_rules(&policy, Phase::Open).iter().any(|rule| rule.ends_with("x)")));
}

#[test]
fn no_rule_takes_unlocked_tests_out_of_scope() {
    let mut policy = policy(&["a"]);
    policy.scope.deny = samples::globs(&["legacy", "tests/old"]);
    let rules = deny_rules(&policy, Phase::Open).join(" ");
    assert!(rules.contains("Edit(/legacy)") && !rules.contains("tests"), "{rules}");
}
