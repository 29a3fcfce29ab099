//! What the engine makes of failing tests when they are meant to fail.

use verify_first::engine::{Plan, Selection};
use verify_first::policy::{Outcome, Phase, Report, Status};

use super::direct::run_plan;
use crate::project::Project;

const POLICY: &str = "[checks.unit]\ncommand = 'cat output; false'\nkind = 'test'
[checks.lint]\ncommand = 'true'\nneeds = ['unit']";

/// Runs a test check that prints Jest's account of one failed assertion, under `heading`.
fn run(heading: &str, planned: Phase) -> Report {
    let project = Project::new(POLICY);
    project.write("a.test.js", "").write(
        "output",
        format!(
            "FAIL ./a.test.js\n  ● {heading}\n\n    expect(received).toBe(expected)\n\n\
             Test Suites: 1 failed, 1 passed, 2 total\nTests:       1 failed, 1 passed, 2 total\n"
        ),
    );
    let policy = verify_first::config::load(&project.root).unwrap();
    let plan = Plan::new(&policy, &Selection::default()).unwrap().in_phase(planned);
    run_plan(&project, &plan, None).in_phase(Phase::Red)
}

#[test]
fn rightly_red_tests_satisfy_the_checks_that_need_them() {
    let report = run("sums", Phase::Red);
    assert_eq!((report.checks[1].status, report.outcome()), (Status::Passed, Outcome::Green));
}

#[test]
fn a_check_that_was_skipped_has_not_passed() {
    let report = run("sums", Phase::Open);
    assert_eq!((report.checks[1].status, report.outcome()), (Status::Skipped, Outcome::Red));
}

#[test]
fn an_assertion_outside_every_test_is_a_load_error() {
    let report = run("Test suite failed to run", Phase::Red);
    assert_eq!((report.checks[1].status, report.outcome()), (Status::Skipped, Outcome::Red));
}
