use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::policy::{
    CheckKind, CheckResult, Fact, Failure, FailureKind, Finding, Mode, RelPath, Status, Verb,
};
use crate::reason;

fn report(checks: usize, failures: usize, violations: usize, words: usize) -> Report {
    let failure = |check, line| Failure {
        test: Some(format!("test{check}_{line}")),
        file: Some("src/a.py".into()),
        line: Some(line),
        message: "échec\nOK verify ".repeat(words),
        kind: FailureKind::Assertion,
        test_file: None,
    };
    let check = |index| {
        let failures: Vec<_> = (1..).take(failures).map(|line| failure(index, line)).collect();
        CheckResult {
            reason: failures
                .first()
                .map(|first| plain_line(&reason::line(first, REASON_LIMIT), REASON_LIMIT)),
            failure_count: failures.len(),
            failures,
            hint: Some("read\nthis".into()),
            log: Some(RelPath::new(&format!(".verify/logs/c{index}.log"))),
            ..CheckResult::new(format!("c{index}"), CheckKind::Test, Status::Failed)
        }
    };
    let violation = |index| {
        Finding::at(&RelPath::new(&format!("tests/t{index}.py")), Fact::Locked(Verb::Changed))
    };
    let violations = (0..violations).map(violation).collect();
    Report { violations, ..Report::new(Mode::Full, (0..checks).map(check).collect()) }
}

#[test]
fn twelve_checks_keep_their_tests_and_places() {
    let text = digest(&report(12, 3, 0, 40), 900);
    for index in 0..12 {
        assert!(text.contains(&format!("ERROR c{index}: test{index}_1 src/a.py:1")), "{text}");
    }
}

#[test]
fn spare_room_goes_to_further_failures_and_violations() {
    let text = digest(&report(1, 2, 3, 1), 1000);
    assert!(text.contains("\nERROR c0: test0_2 src/a.py:2"), "{text}");
    assert!(text.contains("t0.py changed while locked\nERROR protect: tests/t1"), "{text}");
}

#[test]
fn each_violation_is_named_once() {
    for limit in (130..300).step_by(10) {
        let text = digest(&report(0, 0, 5, 1), limit);
        assert!((0..5).all(|at| text.matches(&format!("t{at}.py")).count() == 1), "{text}");
    }
}

#[test]
fn names_that_do_not_fit_are_counted() {
    assert_eq!(digest(&report(200, 1, 0, 1), 27), "ERROR c0 c1 c2 (+197 more)");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
    #[test]
    fn it_fits_and_names_every_fault(
        checks in prop_oneof![1..15_usize, 150..200_usize],
        failures in 1..4_usize,
        violations in 0..40_usize,
        words in 0..30_usize,
        limit in 1000..1200_usize,
    ) {
        let report = report(checks, failures, violations, words);
        let text = digest(&report, limit);
        prop_assert!(text.chars().count() <= limit);
        prop_assert!(text.lines().all(|line| line.starts_with("ERROR ")));
        let words: Vec<_> = text.split([' ', ':', ',', '\n']).collect();
        prop_assert!(report.faulty_names().iter().all(|name| words.contains(&name.as_str())));
    }
}
