use super::{one_check, run};
use crate::project::Project;

const TEST: &str = "kind = 'test'\n";

/// The summary of Python's unittest.
fn summary(ran: u32, verdict: &str) -> String {
    format!("{}\nRan {ran} tests in 0.001s\n\n{verdict}\n", "-".repeat(70))
}

fn printing(output: &str, keys: &str) -> Project {
    let project = one_check("cat output", keys);
    project.write("output", output);
    project
}

fn junit(cases: &str) -> String {
    format!("<testsuite name=\"s\">{cases}</testsuite>")
}

#[test]
fn a_test_check_must_show_that_tests_ran() {
    run(&printing(&summary(3, "OK"), TEST)).exits(0);
    run(&printing(&summary(0, "OK"), TEST)).exits(1).says("no test ran");
    run(&printing(&summary(2, "OK (skipped=2)"), TEST)).exits(1).says("all were skipped (2)");
    run(&printing("\nrunning 3 tests\ntest a ... ok\n", TEST)).exits(1).says("before its summary");
    run(&printing(&summary(0, "OK"), "")).exits(0);
}

#[test]
fn the_exit_code_decides_for_an_unknown_runner() {
    run(&printing("all is well\n", TEST)).exits(0);
    let project = one_check("cat output; exit 1", TEST);
    project.write("output", summary(3, "OK"));
    run(&project).exits(1);
}

#[test]
fn min_tests_is_a_floor_for_the_whole_suite() {
    let keys = "kind = 'test'\nmin_tests = 4\nfast_command = 'cat ./output'";
    run(&printing(&summary(4, "OK"), keys)).exits(0);
    run(&printing("all is well\n", keys)).exits(1).says("no count of tests");
    let project = printing(&summary(3, "OK"), keys);
    run(&project).exits(1).says("too few tests ran: 3, and min_tests is 4");
    project.verify(&["run", "--fast"]).exits(0);
}

#[test]
fn a_count_that_vanishes_is_red_until_the_definition_changes() {
    let project = printing(&summary(3, "OK"), TEST);
    run(&project).exits(0);
    project.write("output", "");
    run(&project).exits(1).says("reported 3 before");
    project.verify(&["run", "--no-cache", "unit"]).exits(1);
    project.sh("sed 's/cat output/cat .\\/output/' verify.toml > new; mv new verify.toml");
    run(&project).exits(0);
}

#[test]
fn fail_if_turns_a_pass_red() {
    let keys = "fail_if = '^Deprecated:'";
    run(&printing("ok\nDeprecated: old()\n", keys)).exits(1).says("Deprecated: old()");
    run(&printing("ok, nothing Deprecated:\n", keys)).exits(0);
}

#[test]
fn could_not_run_if_blames_the_environment_for_a_failure_only() {
    let keys = "could_not_run_if = 'refused'\nhint = 'start the database'";
    let project = one_check("echo Connection refused; exit 1", keys);
    run(&project).exits(3).says("could not run: Connection refused (hint: start the database)");
    run(&printing("Connection refused, as expected\n", keys)).exits(0);
}

#[test]
fn a_missing_tool_or_folder_could_not_run() {
    run(&one_check("no-such-tool --all", TEST)).exits(3).says("could not run: no-such-tool");
    run(&one_check("true && bin/absent", "")).exits(3).says("bin/absent");
    run(&one_check("./verify.toml", "")).exits(3).says("Permission denied");
    run(&one_check("true", "dir = 'front'")).exits(3).says("folder front does not exist");
    let argv = Project::new("[checks.unit]\ncommand = ['bin/absent']");
    run(&argv).exits(3).says("could not run: bin/absent: not found");
}

#[test]
fn a_pipe_does_not_hide_that_the_test_runner_is_missing() {
    run(&one_check("no-such-tool | cat", TEST)).exits(3).says("could not run: no-such-tool");
    run(&one_check("no-such-tool; echo all is well", TEST)).exits(0);
    run(&one_check("no-such-tool || true", "")).exits(0);
}

#[test]
fn code_under_test_that_exits_127_is_red() {
    run(&one_check("exit 127", TEST)).exits(1).says("127");
    let project = one_check("sh ./deploy.sh", TEST);
    project.write("deploy.sh", "ehco hello\n");
    run(&project).exits(1).says("ehco");
}

#[test]
fn a_check_that_is_killed_names_the_signal() {
    run(&one_check("kill -KILL $$", "")).exits(1).says("killed by SIGKILL");
}

#[test]
fn a_pass_on_a_retry_is_flaky() {
    let command = "echo x >> tries; [ $(wc -l < tries) -eq 3 ] || { echo 'adds broke'; exit 1; }";
    let keys =
        |retries| format!("retries = {retries}\nfailure_regex = '(?<test>adds) (?<message>.+)'");
    run(&one_check(command, &keys(1))).exits(1).never_says("flaky");
    let project = one_check(command, &keys(5));
    run(&project).exits(0).says("NOTE unit: flaky, passed on a retry (adds)\nOK verify");
    assert_eq!(project.read("tries"), "x\nx\nx\n");
    assert!(project.read(".verify/logs/unit.log").contains("adds broke\n\n[verify: retry 2 of 5]"));
}

#[test]
fn a_junit_report_gives_the_count_and_the_reason() {
    let project = one_check("cp made report.xml", "kind = 'test'\njunit = 'report.xml'");
    project.write("made", junit(r#"<testcase name="adds"/><testcase name="sums"/>"#));
    for _ in 0..2 {
        let report = project.verify(&["run", "--format=json"]).exits(0).json();
        assert_eq!(report["checks"][0]["tests_run"], 2);
    }
    project.write(
        "made",
        junit(r#"<testcase name="adds"><failure message="1 is not 2"/></testcase>"#),
    );
    run(&project).exits(1).says("adds").says("1 is not 2");
    project.write("made", junit(""));
    run(&project).exits(1).says("no test ran");
    project.write("made", r#"<testsuite><testcase name="adds"/>"#);
    run(&project).exits(1).says("report.xml is not a complete JUnit report");
}

#[test]
fn a_stale_junit_report_never_counts() {
    let keys = "kind = 'test'\njunit = 'report.xml'";
    let project = one_check("true", keys);
    project.write("report.xml", junit(r#"<testcase name="adds"/>"#));
    run(&project).exits(1).says("did not write the JUnit report report.xml");

    let project = one_check("echo 'error: no compiler'; exit 1", keys);
    project.write(
        "report.xml",
        junit(r#"<testcase name="old"><failure message="stale"/></testcase>"#),
    );
    run(&project).exits(1).says("no compiler").never_says("stale");
}

#[test]
fn a_summary_that_counts_a_failure_outweighs_a_dropped_exit_code() {
    let project = one_check("{ cat output; false; } | cat", "kind = 'test'");
    let (red, green) = ("1 failed, 2 passed in 0.02s\n", "3 passed in 0.01s\n");
    for (output, code) in [
        (format!("FAILED test_a.py::test_a - assert 1 == 2\n{red}"), 1),
        ("Ran 2 tests in 0.001s\n\nFAILED (failures=1)\n".into(), 1),
        ("Tests: 2, Assertions: 1, Errors: 1.\n".into(), 1),
        ("  2 passing (4ms)\n  1 failing\n".into(), 1),
        ("# tests 2\n# pass 1\n# fail 1\n".into(), 1),
        ("FAIL\texample.com/a\t0.01s\nFAIL\n".into(), 1),
        ("# tests 2\n# pass 2\n# fail 0\n".into(), 0),
        ("Ran 2 tests in 0.001s\n\nOK (expected failures=1)\n".into(), 0),
        (format!("{red}{green}"), 0),
        (format!("{red}test result: ok. 1 passed; 0 failed; 0 ignored\n"), 0),
    ] {
        let done = run(project.write("output", &output));
        assert_eq!(done.code, code, "{output}{done}");
    }
}

#[test]
fn a_junit_report_that_only_counts_a_failure_is_red() {
    let project = one_check("cp made report.xml", "junit = 'report.xml'");
    for counts in [r#"failures="1""#, r#"failures="0" errors="1""#] {
        let report = format!("<testsuites {counts}>{}</testsuites>", junit("<testcase/>"));
        run(project.write("made", report)).exits(1).says("report.xml counts 1 failed");
    }
    let retried = r#"<testsuite failures="1"><testcase><flakyFailure/></testcase></testsuite>"#;
    run(project.write("made", retried)).exits(0);
}

#[test]
fn a_junit_glob_adds_up_the_reports_of_this_run() {
    let command = "cp made out/TEST-a.xml; cp made 'api [é]/out/TEST-b.xml'";
    let project = one_check(command, "kind = 'test'\njunit = '**/out/TEST-*.xml'");
    let stale = junit(r#"<testcase name="old"><failure message="stale"/></testcase>"#);
    project.write("out/TEST-old.xml", &stale).write("api [é]/out/TEST-b.xml", &stale);
    project.write("made", junit(r#"<testcase name="adds"/>"#));
    let report = project.verify(&["run", "--format=json"]).exits(0).json();
    assert_eq!(report["checks"][0]["tests_run"], 2);
    run(project.write("made", "<testsuite>")).exits(1).says("api [é]/out/TEST-b.xml is not a");
    project.sh("sed 's/cp made/true/g' verify.toml > new; mv new verify.toml").exits(0);
    run(&project).exits(1).says("did not write the JUnit report **/out/TEST-*.xml");
}
