//! Only a hook sets a deadline, and only after minutes, so this calls the engine itself.

use std::time::{Duration, Instant};

use verify_first::engine::{self, Plan, Selection};
use verify_first::policy::Status;

use super::direct::run_plan;
use crate::project::Project;

#[test]
fn at_the_deadline_running_and_waiting_checks_could_not_run() {
    let project = Project::new(
        "[checks.running]\ncommand = 'sleep 600'\nretries = 3\nlock = 'db'
         [checks.waiting]\ncommand = 'true'\nlock = 'db'
         [checks.later]\ncommand = 'true'\nneeds = ['running']",
    );
    let policy = verify_first::config::load(&project.root).unwrap();
    let plan = Plan::new(&policy, &Selection::default()).unwrap();
    let report = run_plan(&project, &plan, Some(Instant::now() + Duration::from_millis(300)));
    assert_eq!(report.checks.len(), 3);
    for check in report.checks {
        assert_eq!(check.status, Status::Error, "{check:?}");
        assert!(check.reason.unwrap().contains("the hook ran out of time"));
    }
    assert!(engine::longest_duration(&policy, false) > Duration::from_secs(6 * 600));
}
