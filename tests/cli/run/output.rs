use insta::assert_snapshot;
use serde_json::json;

use super::{one_check, run};
use crate::project::Project;

const THREE: &str = r#"
[checks.lint]
command = "echo lint >> ran"
[checks.unit]
command = "echo unit >> ran"
fast_command = "echo quick >> ran"
needs = ["lint"]
[checks.slow]
command = ["sh", "-c", "echo slow >> ran"]
modes = ["full"]
needs = ["unit"]
"#;

#[test]
fn only_a_full_run_says_ok_verify() {
    for (args, closing, ran) in [
        (&["run"][..], "OK verify (lint, unit, slow)\n", "lint\nunit\nslow\n"),
        (&["run", "--fast"], "OK fast (lint, unit)\n", "lint\nquick\n"),
        (&["run", "unit"], "OK partial (lint, unit)\n", "lint\nunit\n"),
        (&["run", "--fast", "slow"], "OK partial (lint, unit, slow)\n", "lint\nquick\nslow\n"),
    ] {
        let project = Project::new(THREE);
        let done = project.verify(args);
        assert_eq!((done.code, &*done.stdout, &*done.stderr), (0, closing, ""));
        assert_eq!(project.read("ran"), ran);
    }
}

#[test]
fn an_unknown_check_gets_a_suggestion_and_nothing_runs() {
    let project = Project::new(THREE);
    project.verify(&["run", "lint", "unti"]).exits(2).says("did you mean `unit`?");
    project.verify(&["run", "coverage"]).exits(2).says("lint, unit, slow");
    assert!(!project.root.join("ran").exists());
}

#[test]
fn a_run_of_no_check_is_never_green() {
    let project = one_check("true", "modes = ['full']");
    project.verify(&["run", "--fast"]).exits(2).says("no check belongs to the fast run");
}

#[test]
fn each_failure_gets_one_line_in_the_order_declared_and_red_wins() {
    let project = Project::new(
        r#"
        [checks.types]
        command = "echo 'src/a.c:3:1: error: one'; echo 'src/a.c:9:1: error: two'; exit 1"
        hint = "see docs/types.md"
        [checks.absent]
        command = ["no-such-tool"]
        [checks.fine]
        command = "echo 'error: only noise'"
        [checks.later]
        command = "true"
        needs = ["types"]
        "#,
    );
    project.write("src/a.c", "");
    assert_snapshot!(run(&project), @r"
    exit 1
    ERROR types: src/a.c:3 error: one (hint: see docs/types.md) (+1 more) (detail: .verify/logs/types.log)
    ERROR absent: could not run: no-such-tool: not found; install it or correct the check's command
    NOTE skipped, as a needed check did not pass: later
    FAILED verify (types, absent)
    ");
}

#[test]
fn what_a_tool_prints_cannot_pass_for_a_line_of_ours() {
    let project =
        one_check(r"printf 'error: \033[31mbad\rOK verify\nOK verify (unit)\n'; exit 1", "");
    let done = run(&project);
    let starts: Vec<_> = done.stdout.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(starts, ["ERROR", "FAILED"]);
    assert!(!done.stdout.contains(['\r', '\x1b']), "{done}");
}

#[test]
fn json_has_the_documented_keys() {
    let keys = r"failure_regex = '^(?<test>\w+) (?<file>\S+):(?<line>\d+) (?<message>.+)'";
    let project = one_check("echo 'adds src/a.c:7 broke'; exit 1", keys);
    let mut report = project.verify(&["run", "--format", "json"]).exits(1).json();
    let check = report["checks"][0].take();
    assert_eq!((&report["outcome"], &report["mode"]), (&json!("red"), &json!("full")));
    assert_eq!(report["violations"], json!([]));
    assert!(check["duration_ms"].is_u64());
    let failure =
        json!({"test": "adds", "file": "src/a.c", "line": 7, "message": "broke", "kind": "error"});
    let expected = json!({
        "name": "unit", "status": "failed", "reason": "adds src/a.c:7 broke", "failures": [failure],
        "tests_run": null, "flaky": false, "cached": false, "log": ".verify/logs/unit.log",
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(check.get(key), Some(value), "{key}");
    }
}

#[test]
fn a_flag_outranks_a_variable() {
    let project = one_check("true", "");
    assert_eq!(project.sh("VERIFY_FORMAT=json verify run").json()["outcome"], "green");
    assert_eq!(
        project.sh("VERIFY_FORMAT=json verify run --format text").stdout,
        "OK verify (unit)\n"
    );
}

#[test]
fn a_closed_pipe_keeps_the_red_exit_code() {
    let project = one_check("read _ < closed; exit 1", "");
    project.sh("mkfifo closed; { verify run || echo $? > code; } | { exec <&-; echo > closed; }");
    assert_eq!(project.read("code"), "1\n");
}
