use super::line::{Detail, Fault, faults};
use crate::engine::{REASON_LIMIT, plain_line};
use crate::policy::Report;

/// Below this many characters, a reason tells nothing that a name does not.
const SHORTEST_REASON: usize = 24;

/// Hints and logs are given up before reasons get shorter than this.
const USEFUL_REASON: usize = 160;

/// The `ERROR` lines in at most `limit` characters, with no newline at the end.
///
/// Every faulty check and rule is named if the names alone fit.
pub fn digest(report: &Report, limit: usize) -> String {
    let faults = faults(report);
    let at = |detail| faults.iter().map(|fault| fault.line(detail)).collect::<Vec<_>>();
    if length(&at(Detail::FULL)) <= limit {
        return with_further_lines(&faults, limit).join("\n");
    }
    let levels = [
        (true, true, USEFUL_REASON),
        (true, false, USEFUL_REASON),
        (false, false, SHORTEST_REASON),
    ];
    let shortened = levels.into_iter().find_map(|(hint, log, shortest)| {
        let fits = |&reason: &usize| length(&at(Detail { reason, hint, log })) <= limit;
        fits(&shortest).then(|| {
            let longer: Vec<_> = (shortest + 1..=REASON_LIMIT).collect();
            at(Detail { reason: shortest + longer.partition_point(fits), hint, log })
        })
    });
    shortened.unwrap_or_else(|| mostly_names(&faults, limit)).join("\n")
}

/// Hands out spare room in turns: each fault's second failure, then each one's third.
fn with_further_lines(faults: &[Fault], limit: usize) -> Vec<String> {
    let mut groups: Vec<_> = faults.iter().map(|fault| vec![fault.line(Detail::FULL)]).collect();
    let mut used = length(&groups.concat());
    for count in 2.. {
        for (fault, group) in faults.iter().zip(&mut groups).filter(|(_, g)| g.len() + 1 == count) {
            let Some(longer) = fault.lines(count) else { continue };
            let needed = used - length(group) + length(&longer);
            if needed <= limit {
                (*group, used) = (longer, needed);
            }
        }
        if groups.iter().all(|group| group.len() < count) {
            break;
        }
    }
    groups.concat()
}

/// As many lines as fit before one that only names the other faults.
fn mostly_names(faults: &[Fault], limit: usize) -> Vec<String> {
    let names: Vec<_> = faults.iter().map(Fault::name).collect();
    let detail = Detail { reason: USEFUL_REASON, hint: false, log: false };
    let explaining = |count: usize| {
        let lines = faults[..count].iter().map(|fault| fault.line(detail));
        lines.chain([format!("ERROR {}: see `verify run`", names[count..].join(", "))]).collect()
    };
    let fitting = (0..faults.len()).map(explaining).take_while(|l: &Vec<_>| length(l) <= limit);
    fitting.last().unwrap_or_else(|| vec![only_names(&names, limit)])
}

fn only_names(names: &[String], limit: usize) -> String {
    let naming = |count: usize| match names.len() - count {
        0 => format!("ERROR {}", names.join(" ")),
        rest => format!("ERROR {} (+{rest} more)", names[..count].join(" ")),
    };
    let line = (1..=names.len()).rev().map(naming).find(|line| line.chars().count() <= limit);
    line.unwrap_or_else(|| plain_line(&naming(names.len()), limit))
}

fn length(lines: &[String]) -> usize {
    lines.iter().map(|line| line.chars().count() + 1).sum::<usize>().saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::policy::{
        CheckKind, CheckResult, Failure, FailureKind, Mode, RelPath, Rule, Status, Violation,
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
        let violation = |index| Violation {
            rule: Rule::Protect,
            path: Some(RelPath::new(&format!("tests/t{index}.py"))),
            message: format!("tests/t{index}.py changed while locked"),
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
}
