use serde_json::json;

use super::{one_check, replaying, run};
use crate::reason::tool::recorded;

const ALL: &str = "quarantine = ['*']";
const CLOCK: &str = "quarantine = ['*test_clock*']";

fn pytest(tests: &[&str], ending: &str) -> String {
    let lines = tests.iter().map(|test| format!("FAILED test_a.py::{test} - assert 1 == 2\n"));
    lines.chain([format!("{ending} in 0.02s\n")]).collect()
}

#[test]
fn a_run_in_which_only_quarantined_tests_fail_passes_and_names_them_each_time() {
    let output = pytest(&["test_clock[a]", "test_clock[b]"], "2 failed, 3 passed");
    for code in [1, 0] {
        let project = replaying(&output, code, &format!("{CLOCK}\ninputs = ['output']"));
        for _ in 0..2 {
            let report = project.verify(&["run", "--format=json"]).exits(0).json();
            let check = &report["checks"][0];
            assert_eq!(check["quarantined"], json!(["test_clock[a]", "test_clock[b]"]));
            assert_eq!((&check["failures"], &check["tests_run"]), (&json!([]), &json!(5)));
        }
    }
}

#[test]
fn another_failure_is_red_and_gives_the_reason() {
    let output = pytest(&["test_clock", "test_tax"], "2 failed");
    run(&replaying(&output, 1, CLOCK)).exits(1).says("ERROR unit: test_tax").never_says("more)");
}

#[test]
fn a_run_that_leaves_a_failure_or_a_test_unaccounted_for_is_red() {
    let clock = |ending| pytest(&["test_clock"], ending);
    let go_failure = recorded("go-test/assertion.txt");
    for output in [
        clock("2 failed"),
        clock("1 failed, 1 error"),
        clock("!!!! stopping after 1 failures !!!!\n1 failed"),
        clock("FAIL Required test coverage of 90% not reached.\n1 failed"),
        "FAILED test_a.py::test_clock - assert 1 == 2\n".into(),
        recorded("cargo-test/custom-message.txt"),
        go_failure.clone() + "no database\nFAIL\texample.com/shop/store\t0.01s\nFAIL\n",
        go_failure + &recorded("go-test/compile-error.txt"),
        recorded("go-test/panic.txt"),
        recorded("jest/missing-module.txt"),
        recorded("vitest/unhandled-rejection.txt"),
    ] {
        let done = run(&replaying(&output, 1, ALL));
        assert_eq!(done.code, 1, "{output}{done}");
    }
    let output = clock("1 failed, 3 passed");
    run(&replaying(&output, 1, &format!("{ALL}\nmin_tests = 9"))).exits(1).says("too few");
    run(&replaying(&output, 1, &format!("{ALL}\nfail_if = 'FAILED'"))).exits(1).says("fail_if");
    let killed = one_check("cat output; kill -KILL $$", ALL);
    run(killed.write("output", output)).exits(1).says("SIGKILL");
}

#[test]
fn each_runner_names_and_counts_its_failures_well_enough() {
    let cargo = recorded("cargo-test/custom-message.txt") + "error: 1 target failed:\n";
    run(&replaying(&cargo, 101, ALL)).exits(0);
    for case in [
        "bun/exception",
        "deno/exception",
        "dotnet/xunit-equal",
        "go-test/assertion",
        "go-test/nested-subtests-verbose",
        "gradle/assertion",
        "jest/exception",
        "minitest/assertion",
        "mocha/assertion",
        "mvn/assertion-after-log",
        "node-test/spec-assertion",
        "pest/to-be",
        "phpunit/v13-exception-and-failure",
        "pytest/error-and-failure",
        "rspec/contain-exactly",
        "unittest/assertion-after-noise",
        "vitest/object-diff",
    ] {
        let done = run(&replaying(&recorded(&format!("{case}.txt")), 1, ALL));
        assert_eq!(done.code, 0, "{case}: {done}");
    }
}

#[test]
fn a_junit_report_serves_for_any_runner() {
    let keys = format!("junit = 'report.xml'\n{CLOCK}");
    let project = one_check("cp made report.xml; exit 1", &keys);
    let case = r#"<testcase name="test_clock"><failure message="late"/></testcase>"#;
    run(project.write("made", format!(r#"<testsuite failures="1">{case}</testsuite>"#))).exits(0);
    run(project.write("made", format!(r#"<testsuite failures="2">{case}</testsuite>"#))).exits(1);
}

#[test]
fn a_failure_is_not_excused_if_it_keeps_something_else_from_running() {
    let judged = |command: &str, settings: &str| {
        let project = one_check(command, &format!("kind = 'test'\n{ALL}"));
        project.write("output", recorded("mocha/assertion.txt")).write(".mocharc.yml", settings);
        project.write("Makefile", "all: test\n\t./ruff check\ntest:\n\t./mocha\n");
        project.script("own", "awk 1 output; exit 1");
        for program in ["mocha", "mvn", "gradle"] {
            project.script(program, "cat output; exit 1");
        }
        run(project.script("ruff", "exit 1"))
    };
    for command in [
        "./mocha",
        "true && ./mocha | tee log",
        "make test",
        "./own",
        "./mvn clean test",
        "./gradle --continue test",
    ] {
        judged(command, "bail: false\n# bail: true\n").exits(0);
    }
    for (command, cause) in [
        ("./mocha && ./ruff check", "`ruff check` comes after the tests"),
        ("./mocha; ./ruff check", "`ruff check` comes after the tests"),
        ("./own && ./ruff check", "`ruff check` comes after the tests"),
        ("./mocha && git diff --exit-code", "`git diff --exit-code` comes after"),
        ("make", "`ruff check` comes after the tests"),
        ("./mvn verify", "`verify` comes after the tests"),
        ("./gradle test", "add `--continue`"),
        ("./mocha --bail", "`--bail` has the runner stop"),
        ("./mocha -b", "`-b` has the runner stop"),
    ] {
        judged(command, "").exits(1).says(cause);
    }
    judged("./mocha", "bail: true\n").exits(1).says(".mocharc.yml has the runner stop");
}
