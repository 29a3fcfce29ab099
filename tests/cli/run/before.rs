use super::{one_check, run};
use crate::project::Project;

#[test]
fn before_runs_in_the_shell_that_starts_the_command() {
    let before = "before = 'export RATE=20; set -- a b # a comment'";
    run(&one_check("test $RATE = 20", before)).exits(0);
    let argv = Project::new(&format!("[checks.unit]\ncommand = ['printenv', 'RATE']\n{before}"));
    run(&argv).exits(0);
    run(&Project::new(&format!("[checks.unit]\ncommand = ['absent']\n{before}"))).exits(3);
}

#[test]
fn a_before_that_fails_ends_the_check() {
    let project = one_check("touch ran", "before = 'echo error: no schema; false'");
    run(&project).exits(1).says("no schema");
    assert!(!project.root.join("ran").exists());
}

/// `.ci/suites/35-caches` has the real tools. Here, a stand-in notes each call.
#[test]
fn a_cache_is_refreshed_only_for_the_checks_that_may_use_it() {
    for (command, keys, file, is_refreshed) in [
        ("true", "kind = 'test'", "src/shop/__pycache__/cart.pyc", true),
        ("true python", "", "pyproject.toml", true),
        ("true mypy", "", "README.md", true),
        ("true ruff", "", "pyproject.toml", false),
        ("true", "kind = 'test'", "node_modules/gyp/__pycache__/a.pyc", false),
    ] {
        let project = one_check(command, keys);
        project.write(file, "").script(".venv/bin/python3", "touch called; echo error; exit 1");
        run(&project).exits(0);
        assert_eq!(project.root.join("called").exists(), is_refreshed, "{command} {file}");
    }
}
