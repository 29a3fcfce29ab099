//! `failure_regex`, `fail_if` and `could_not_run_if`.

use verify_first::policy::{FailureKind, LazyRegex};

use super::tool::{Tool, first_line, recorded};

/// More than the reader holds at once.
const LONG: usize = 600 << 10;

fn picking(regex: &str) -> Tool {
    let mut tool = Tool::new(&["src/a.c", "tests/Unit/PricingTest.php"]);
    tool.check.failure_regex = Some(LazyRegex::new(regex));
    tool
}

fn fail_if(regex: &str, output: impl AsRef<[u8]>) -> Option<String> {
    let mut tool = Tool::new(&[]);
    tool.check.fail_if = Some(LazyRegex::new(regex));
    tool.check.kind = verify_first::policy::CheckKind::Other;
    tool.passes(output).fail_if
}

#[test]
fn failure_regex_takes_named_groups_or_the_first_or_the_match() {
    let output =
        "noise\n!! sums at /app/src/a.c#7: off by one\r\n!! rounds at /app/src/a.c#9: too low\n";
    let named =
        picking(r"^!! (?<test>\w+) at (?<file>\S+)#(?<line>\d+): (?<message>.+)$").fails(output);
    assert_eq!(
        (first_line(&named).as_str(), named.failure_count),
        ("sums src/a.c:7 off by one", 2)
    );
    assert_eq!(first_line(&picking(r"#\d+: (.+)").fails(output)), "off by one");
    assert_eq!(first_line(&picking(r"too \w+").fails(output)), "too low");
}

#[test]
fn a_failure_regex_that_matches_nothing_leaves_the_usual_reason() {
    for regex in ["^never$", "Z*"] {
        assert_eq!(first_line(&picking(regex).fails("error: disk full\n")), "error: disk full");
    }
}

#[test]
fn a_known_runner_still_tells_the_kind_the_count_and_the_test_file() {
    let reading = picking(r"^\d+\) (.+)").fails(recorded("phpunit/v13-assertion.txt"));
    assert_eq!(first_line(&reading), r"App\Tests\Unit\PricingTest::testAddsVat");
    assert_eq!(reading.failures[0].kind, FailureKind::Assertion);
    assert_eq!(reading.failures[0].test_file.as_deref(), Some("tests/Unit/PricingTest.php"));
    assert_eq!((reading.tests_run, reading.only_assertions), (Some(2), true));
}

#[test]
fn a_match_is_counted_once_wherever_it_lies() {
    let output: String = (0..40_000)
        .flat_map(|n| ["bad item number ".to_owned(), n.to_string(), "\n".into()])
        .collect();
    let mut tool = picking(r"^bad (.+)$");
    tool.check.kind = verify_first::policy::CheckKind::Other;
    assert_eq!(tool.fails(output).failure_count, 40_000);
}

#[test]
fn fail_if_sees_through_colour_redrawing_and_bad_bytes() {
    let found = fail_if(
        "^Deprecated: .* old$",
        b"50%\r\x1b[33mDepre\x1b[0mcated: caf\xe9 is\0 old\rdone\n",
    );
    assert_eq!(found.as_deref(), Some("Deprecated: caf\u{fffd} is old"));
    assert!(fail_if("Deprecated", "\x1b]0;unfinished title\nDeprecated\n").is_some());
}

#[test]
fn fail_if_is_found_at_any_point_of_a_long_line() {
    for before in ((512 << 10) - 16..=512 << 10).step_by(4) {
        let output = format!("{}D\x1b[1mépr\x1b[0mécié{}", "x".repeat(before), "y".repeat(1000));
        assert!(fail_if("Déprécié", output).unwrap().contains("Déprécié"));
    }
}

#[test]
fn fail_if_may_span_a_whole_long_line_and_no_more() {
    let filler = "x".repeat(LONG);
    assert!(fail_if("^start.*end$", format!("first\nstart{filler}end")).is_some());
    assert!(fail_if("^start.*end$", format!("start{filler}end\nlast\n")).is_some());
    assert_eq!(fail_if("start.*end", format!("start{filler}\n{filler}end\n")), None);
}

#[test]
fn the_cuts_in_a_long_line_are_not_its_ends() {
    assert_eq!(fail_if("^x|x$", format!("a{}a\n", "x".repeat(LONG))), None);
}

#[test]
fn could_not_run_if_gives_its_first_line() {
    let mut tool = Tool::new(&[]);
    tool.check.could_not_run_if = Some(LazyRegex::new("refused"));
    let reading = tool.fails("a\ndb: connection refused\ncache: connection refused\n");
    assert_eq!(reading.could_not_run_if.as_deref(), Some("db: connection refused"));
}
