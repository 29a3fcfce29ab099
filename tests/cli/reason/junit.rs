use std::io;

use verify_first::reason::{self, Reading};

use super::tool::{Tool, recorded};

fn read(report: &str) -> io::Result<Reading> {
    let files = [
        "shop/cart.py",
        "tests/test_cart.py",
        "tests/CartTest.php",
        "test/cart.test.js",
        "src/lib.rs",
        "src/test/java/shop/CartTest.java",
    ];
    Tool::new(&files).report(report.as_bytes())
}

fn summary(report: &str) -> String {
    let reading = read(report).unwrap();
    let failures = reading
        .failures
        .iter()
        .map(|failure| format!("{:?} {}", failure.kind, reason::line(failure, 300)));
    let counts = format!("{:?} ran, {} skipped", reading.tests_run, reading.tests_skipped);
    failures.chain([counts]).collect::<Vec<_>>().join("\n")
}

#[test]
fn real_runners_reports_are_read() {
    let runners = ["pytest", "phpunit", "vitest", "node", "nextest"];
    let all = runners.map(|runner| summary(&recorded(&format!("junit/{runner}.xml"))));
    insta::assert_snapshot!(all.join("\n\n"), @r"
    Assertion tests.test_cart test_discount tests/test_cart.py:4 assert 110 == 90 + where 110 = total([100], 10)
    Error tests.test_cart test_rate shop/cart.py:7 KeyError: 'BE'
    Some(2) ran, 1 skipped

    Assertion App.Tests.CartTest testTotal tests/CartTest.php:6 Failed asserting that 110 is identical to 90.
    Some(2) ran, 0 skipped

    Assertion test/cart.test.js a < b test/cart.test.js:3 expected 110 to be 90 // Object.is equality
    Some(1) ran, 0 skipped

    Assertion test totals test/cart.test.js:3 110 == 90
    Some(1) ran, 0 skipped

    Assertion shop totals src/lib.rs:3 assertion `left == right` failed left: 110 right: 90
    Some(1) ran, 0 skipped
    ");
}

#[test]
fn a_java_frame_is_found_by_its_name_and_a_retried_test_passed() {
    let report = r#"<testsuite><testcase classname="shop.CartTest" name="totals">
        <error message="no user" type="java.lang.IllegalStateException"><![CDATA[java.lang.IllegalStateException: no user
        at shop.CartTest.totals(CartTest.java:12)]]></error></testcase>
        <testcase name="retried"><flakyFailure message="once"/></testcase></testsuite>"#;
    assert_eq!(
        summary(report),
        "Error shop.CartTest totals src/test/java/shop/CartTest.java:12 no user\nSome(2) ran, 0 skipped"
    );
}

#[test]
fn an_error_of_a_whole_suite_is_a_failure() {
    let report = r#"<testsuite><error message="cannot load"/><testcase name="a"/></testsuite>"#;
    assert_eq!(summary(report), "Error cannot load\nSome(1) ran, 0 skipped");
}

#[test]
fn a_report_without_cases_ran_no_test() {
    assert_eq!(summary("\u{feff}<testsuites tests=\"5\"/>\r\n"), "Some(0) ran, 0 skipped");
}

#[test]
fn a_report_that_is_not_whole_is_refused() {
    let whole = recorded("junit/phpunit.xml");
    for end in (0..whole.trim_end().len()).step_by(23) {
        assert!(read(&whole[..end]).is_err(), "cut at {end}");
    }
    assert!(read("<html></html>").unwrap_err().to_string().contains("no <testsuite>"));
    assert!(read("<testsuite></testcase>").is_err());
    let huge = format!("<testsuite>{}</testsuite>", "x".repeat(17 << 20));
    assert!(read(&huge).unwrap_err().to_string().contains("over 16 MB"));
}
