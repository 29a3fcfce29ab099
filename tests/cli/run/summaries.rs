//! Forms of a runner's summary that are taken from its source, as no run of it is recorded.

use serde_json::Value;

use super::{one_check, replaying, run};

const PYTEST: &str = "===== test session starts =====\n";

fn judged(output: &str, code: i32) -> Value {
    replaying(output, code, "").verify(&["run", "--format=json"]).json()["checks"][0].clone()
}

#[test]
fn each_form_of_a_green_summary_gives_its_count() {
    for (start, summary, count) in [
        (PYTEST, "= 1 passed in 61.52s (0:01:01) =", 1),
        (PYTEST, "= 2 passed, 1 warning, 3 rerun in 90061.00s (1 day, 1:01:01) =", 2),
        (PYTEST, "= 2 passed, 4 subtests passed in 3600.00s (1:00:00) =", 2),
        (PYTEST, "===== 2 passed in 0.12 seconds =====", 2),
        (PYTEST, "Results (61.52s (0:01:01)):\n       2 passed\n       1 skipped", 2),
        ("", "2 passed, 1 xfailed in 61.52s (0:01:01)", 3),
        ("", "  1 passing (1h)", 1),
        ("", "DONE 2 runs, 5 tests, 1 skipped in 1m2.1s", 4),
        ("", "     Summary [  61.003s] 1 test run: 1 passed (1 slow, 1 leaky), 0 skipped", 1),
        (
            "",
            r#"{"numFailedTestSuites":0,"numFailedTests":0,"numPassedTestSuites":1,"numPassedTests":2,"numPendingTestSuites":0,"numPendingTests":1}"#,
            2,
        ),
        (
            "",
            "  Tests:    2 deprecated, 1 warning, 5 incomplete, 38 todos, 1 skipped, 4 passed (9 assertions)",
            7,
        ),
        ("", "  Tests:  3 passed", 3),
        (
            "",
            r#"{"tool":"pest","result":"passed","tests":8,"passed":6,"assertions":9,"duration_ms":5,"skipped":2}"#,
            6,
        ),
        ("", "3 tests, 5 assertions, 0 failures, 0 errors, 1 skips", 2),
        (
            "",
            "3 tests, 5 assertions, 0 failures, 0 errors, 0 pendings, 1 omissions, 0 notifications",
            2,
        ),
        (
            "[INFO] No tests to run.\n",
            "[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1, Flakes: 1",
            2,
        ),
        (
            "",
            "Passed!  - Failed:     0, Passed:     3, Skipped:     1, Total:     4, Duration: 1 m 2 s - A.dll (net8.0)",
            3,
        ),
        (
            "",
            "Bestanden!   : Fehler:     0, erfolgreich:     3, übersprungen:     0, gesamt:     3, Dauer: 9 ms - A.dll (net8.0)",
            3,
        ),
        ("", "Test Run Successful.\nTotal tests: 4\n     Passed: 3\n    Skipped: 1", 3),
        ("", "Test summary: total: 4, failed: 0, succeeded: 3, skipped: 1, duration: 2.5s", 3),
        ("", "Test run summary: Passed!\n  total: 4\n  failed: 0\n  succeeded: 3\n  skipped: 1", 3),
    ] {
        let check = judged(&format!("{start}{summary}\n"), 0);
        assert_eq!(
            (&check["status"], &check["tests_run"]),
            (&"passed".into(), &count.into()),
            "{summary}"
        );
    }
}

#[test]
fn each_form_of_an_empty_run_is_red() {
    for summary in [
        "Results (0.01s):\n       2 skipped",
        "   INFO  No tests found.",
        "  Tests:    1 todo, 2 skipped (0 assertions)",
        r#"{"tool":"phpunit","result":"passed","tests":0,"passed":0,"assertions":0,"duration_ms":1,"raw":["No tests found."]}"#,
        "0 runs, 0 assertions, 0 failures, 0 errors, 0 skips",
        "[INFO] --- surefire:3.5.2:test (default-test) @ shop ---\n[INFO] BUILD SUCCESS",
        "> Task :app:testClasses UP-TO-DATE\n> Task :app:test SKIPPED",
        "> Task :cleanTest UP-TO-DATE\n> Task :test NO-SOURCE",
        "No test is available in /app/A.dll. Make sure that test discoverer & executors are registered",
        "No test matches the given testcase filter `x` in /app/A.dll",
        "Skipped! - Failed:     0, Passed:     0, Skipped:     2, Total:     2, Duration: 2 ms - A.dll (net8.0)",
        "Test run summary: Zero tests ran\n  total: 0\n  failed: 0\n  succeeded: 0\n  skipped: 0",
    ] {
        let check = judged(&format!("{summary}\n"), 0);
        assert!(check["reason"].to_string().contains("no test ran"), "{summary}: {check}");
    }
}

#[test]
fn a_module_with_no_tests_does_not_hide_one_that_has_some() {
    for output in [
        "> Task :api:test NO-SOURCE\n> Task :app:testDebugUnitTest\n",
        "> Task :api:test NO-SOURCE\n> Task :app:test FROM-CACHE\n",
        "[INFO] Tests are skipped.\n[INFO] --- scalatest:2.2.0:test (test) @ shop ---\n",
    ] {
        assert_eq!(judged(output, 0)["status"], "passed", "{output}");
    }
}

#[test]
fn tests_that_gradle_finds_up_to_date_need_no_new_report() {
    let keys = "junit = 'build/*.xml'";
    run(&replaying("> Task :test UP-TO-DATE\n", 0, keys)).exits(0);
    let output = "> Task :checkstyleTest UP-TO-DATE\n> Task :test\n";
    run(&replaying(output, 0, keys)).exits(1).says("did not write");
}

#[test]
fn terse_reports_for_an_agent_give_the_usual_lines() {
    for (output, reason, count, kind) in [
        (
            r#"{"tool":"phpunit","result":"failed","tests":3,"passed":1,"assertions":3,"duration_ms":9,"failed":2,"failures":[{"test":"Tests\\CartTest::test_total","file":"tests/CartTest.php","line":21,"message":"Failed asserting that '\u00e9' is \"e\"."},{"test":"Tests\\CartTest::test_tax","file":"tests/CartTest.php","line":30,"message":"no"}]}"#,
            r#"CartTest::test_total tests/CartTest.php:21 Failed asserting that 'é' is "e"."#,
            2,
            "assertion",
        ),
        (
            r#"{"tool":"pest","result":"failed","tests":1,"passed":0,"assertions":0,"duration_ms":9,"errors":1,"error_details":[{"test":"P\\Tests\\CartTest::it_adds","file":"tests/CartTest.php","line":4,"message":"Division by zero"}]}"#,
            "CartTest::it_adds tests/CartTest.php:4 Division by zero",
            1,
            "error",
        ),
        (
            r#"{"tool":"phpstan","result":"failed","errors":2,"error_details":{"app/Cart.php":[{"line":7,"message":"Undefined variable: $sum","identifier":"variable.undefined"},{"line":9,"message":"Unreachable statement.","identifier":"deadCode"}]}}"#,
            "app/Cart.php:7 Undefined variable: $sum",
            2,
            "error",
        ),
        (
            r#"{"tool":"pint","result":"fail","files":[{"path":"app\/Cart.php","fixers":["concat_space","ordered_imports"]},{"path":"app\/Tax.php","fixers":["braces"]}]}"#,
            "app/Cart.php concat_space, ordered_imports",
            2,
            "error",
        ),
        (
            "    FAIL   ......... 9 files, 1 style issue  \n  ⨯ app/Cart.php      concat_space, ordered_imports  \n",
            "app/Cart.php concat_space, ordered_imports",
            1,
            "error",
        ),
        (
            "failed Adds (13ms)\n  Assert.AreEqual failed. Expected:<1>. Actual:<2>.\n    at Shop.CartTests.Adds() in /app/CartTests.cs:6\n",
            "Adds Assert.AreEqual failed. Expected:<1>. Actual:<2>.",
            1,
            "assertion",
        ),
    ] {
        let project = replaying(output, 1, "");
        project.write("app/Cart.php", "").write("tests/CartTest.php", "");
        let check = &project.verify(&["run", "--format=json"]).exits(1).json()["checks"][0];
        assert_eq!(check["reason"], reason);
        assert_eq!(
            (&check["failure_count"], &check["failures"][0]["kind"]),
            (&count.into(), &kind.into()),
            "{reason}"
        );
    }
}

#[test]
fn a_known_runner_that_prints_no_summary_is_red_from_the_first_run() {
    let with = |keys: &str, script: &str| {
        let project = one_check("bin/mocha test", &format!("kind = 'test'\n{keys}"));
        run(project.script("bin/mocha", script))
    };
    with("", "echo '  cart'").exits(1).says("mocha ended with no summary");
    with("", "echo '  1 passing (2ms)'").exits(0);
    with("", "echo '<testsuite tests=\"1\"></testsuite>'").exits(0);
    with("min_tests = 0", "true").exits(0);
    run(&replaying("\n> shop@1.0.0 test\n> mocha\n\n  cart\n", 0, "")).exits(1).says("no summary");
}

#[test]
fn a_runner_owes_its_summary_from_behind_scripts_too_unless_they_divert_it() {
    let through_make = |recipe: &str| {
        let project = one_check("make test", "kind = 'test'");
        project.write("Makefile", format!("test:\n\t@{recipe}\n"));
        project.script("bin/all", "bin/mocha test").script("bin/mocha", "true");
        run(project.script("bin/mocha-like", "true"))
    };
    for recipe in ["bin/mocha", "bin/all", r#"A="b c" env bin/mocha"#] {
        through_make(recipe).exits(1).says("mocha ended with no summary");
    }
    for recipe in [
        "bin/mocha > log",
        "bin/all | cat",
        "bin/mocha --reporter xunit",
        "if false; then bin/mocha; fi",
        "bin/mocha-like",
        "echo mocha",
    ] {
        through_make(recipe).exits(0);
    }
    run(&replaying("> mocha@1.0.0 test\n> ./run-all\n", 0, "")).exits(0);
}

#[test]
fn pytest_is_not_quoted_on_an_objects_address() {
    let output = "=== FAILURES ===\n___ test_tax ___\n\nE       assert 25 == 20\n\
        E        +  where 25 = <function tax at 0x7f3a>(100)\n\nt.py:4: AssertionError\n";
    run(&replaying(output, 1, "")).exits(1).says("assert 25 == 20 (detail");
}
