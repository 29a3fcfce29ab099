//! Counts and kinds, from which the verdicts follow.

use super::tool::{Tool, first_line, recorded};

fn run(head: &str, trace: &str, verdict: &str) -> String {
    let (thick, thin) = ("=".repeat(70), "-".repeat(70));
    format!("{thick}\n{head}\n{thin}\n{trace}\n\n{thin}\nRan 3 tests in 0.001s\n\n{verdict}\n")
}

fn tool() -> Tool {
    Tool::new(&["src/cart.py", "tests/test_cart.py"])
}

const IN_TEST: &str = "Traceback (most recent call last):
  File \"/app/tests/test_cart.py\", line 9, in test_total
    self.assertEqual(total([60, 40]), 100)";

#[test]
fn an_assertion_names_the_test_and_counts_those_that_ran() {
    let trace = format!("{IN_TEST}\nAssertionError: 90 != 100");
    let reading = tool().fails(run(
        "FAIL: test_total (test_cart.T.test_total)",
        &trace,
        "FAILED (failures=1, skipped=1)",
    ));
    assert_eq!(
        first_line(&reading),
        "test_total (test_cart.T.test_total) tests/test_cart.py:9 AssertionError: 90 != 100"
    );
    assert_eq!((reading.tests_run, reading.tests_skipped), (Some(2), 1));
    assert!(reading.only_assertions);
}

#[test]
fn an_error_lies_at_the_innermost_frame_and_knows_its_test_file() {
    let trace =
        format!("{IN_TEST}\n  File \"/app/src/cart.py\", line 2, in total\n    x\nNameError: no x");
    let reading = tool().fails(run(
        "ERROR: test_total (test_cart.T.test_total)",
        &trace,
        "FAILED (errors=1)",
    ));
    assert!(first_line(&reading).ends_with("src/cart.py:2 NameError: no x"));
    assert_eq!(reading.failures[0].test_file.as_deref(), Some("tests/test_cart.py"));
    assert!(!reading.only_assertions);
}

#[test]
fn a_runner_that_dies_while_loading_gives_the_syntax_error() {
    let reading = tool().fails(
        "Traceback (most recent call last):
  File \"/usr/lib/python3.11/unittest/loader.py\", line 162, in loadTestsFromName
    module = __import__(module_name)
  File \"/app/tests/test_cart.py\", line 4
    def broken(:
               ^
SyntaxError: invalid syntax
",
    );
    assert_eq!(first_line(&reading), "tests/test_cart.py:4 SyntaxError: invalid syntax");
    assert_eq!((reading.tests_run, reading.only_assertions), (None, false));
}

#[test]
fn an_expected_failure_is_a_test_that_ran() {
    let reading = tool().passes("Ran 1 test in 0.000s\n\nOK (expected failures=1)\n");
    assert_eq!((reading.tests_run, reading.cut_short), (Some(1), false));
}

#[test]
fn an_unknown_runner_has_no_count() {
    let reading = tool().passes("running 12 tests\n12 cases fine\nok\n");
    assert_eq!((reading.tests_run, reading.cut_short), (None, false));
}

#[test]
fn one_runner_cut_short_is_not_made_good_by_the_next() {
    let output =
        recorded("pytest/exit-midway.txt") + "\n" + &recorded("pytest/green-xfail-and-warning.txt");
    assert!(tool().passes(output).cut_short);
}

#[test]
fn an_empty_runner_does_not_hide_one_that_gives_no_count() {
    let output = recorded("unittest/empty-filter.txt")
        + &recorded("go-test/green-package-without-tests.txt");
    assert_eq!(tool().passes(output).tests_run, None);
}

#[test]
fn go_gives_no_count_when_red_as_it_gives_none_when_green() {
    assert_eq!(tool().fails(recorded("go-test/assertion.txt")).tests_run, None);
}

#[test]
fn a_package_that_does_not_build_is_no_assertion() {
    let output = recorded("go-test/assertion.txt") + &recorded("go-test/compile-error.txt");
    assert!(!tool().fails(output).only_assertions);
}

#[test]
fn an_error_past_the_listed_failures_still_counts() {
    let entry = |head: &str, n| {
        format!("{}\n{head}: test_{n} (t.T)\n{}\nboom\n\n", "=".repeat(70), "-".repeat(70))
    };
    let assertions: String = (0..300).map(|n| entry("FAIL", n)).collect();
    assert!(tool().fails(&assertions).only_assertions);
    let reading = tool().fails(assertions + &entry("ERROR", 300));
    assert_eq!((reading.failures.len(), reading.failure_count), (200, 301));
    assert!(!reading.only_assertions);
}

#[test]
fn a_test_that_passes_does_not_clear_its_namesake_in_another_crate() {
    let later = "running 1 test\ntest tests::adds ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored\n";
    let reading = tool().fails(recorded("cargo-test/workspace-nocapture.txt") + later);
    assert_eq!(reading.failures[0].test.as_deref(), Some("tests::adds"));
}

#[test]
fn two_runs_of_one_runner_add_up_whatever_their_tests_print() {
    let run = recorded("pytest/green-captured-fake-summary.txt");
    assert_eq!(tool().passes(run.repeat(2)).tests_run, Some(4));
}

#[test]
fn a_sentence_that_ends_in_dots_is_no_line_of_progress() {
    assert!(!tool().passes("all fine, cleaning up...").cut_short);
    assert!(tool().passes("...s.").cut_short);
}

#[test]
fn a_linter_counts_each_finding_once() {
    for (case, count) in [
        ("biome/lint-after-warning", 1),
        ("mvn/missing-symbol", 1),
        ("pyright/two-lines", 2),
        ("rubocop/convention-first", 3),
    ] {
        let output = recorded(&format!("{case}.txt"));
        assert_eq!(Tool::new(&["lib/cart.rb"]).fails(output).failure_count, count, "{case}");
    }
}
