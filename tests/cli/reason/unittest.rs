use super::tool::{Tool, first_line};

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
