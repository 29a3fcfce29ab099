use std::fmt::Write;

use super::{one_check, run, start, wait};
use crate::project::Project;

/// Fails if another check is inside at the same time.
const ALONE: &str = "mkdir inside && sleep 0.05 && rmdir inside";

fn checks(count: usize, keys: impl Fn(usize) -> String) -> Project {
    let mut policy = "[defaults]\ntimeout = '30s'\n".to_owned();
    for index in 0..count {
        writeln!(policy, "[checks.c{index}]\n{}", keys(index)).unwrap();
    }
    Project::new(&policy)
}

#[test]
fn six_checks_overlap_by_default() {
    let command = "until [ -e 0 -a -e 1 -a -e 2 -a -e 3 -a -e 4 -a -e 5 ]; do sleep 0.01; done";
    run(&checks(6, |index| format!("command = 'touch {index}; {command}'"))).exits(0);
}

#[test]
fn one_job_runs_them_in_the_order_declared() {
    let project = checks(3, |index| format!("command = '{ALONE} && echo {index} >> order'"));
    project.verify(&["run", "--jobs", "1"]).exits(0);
    project.sh("VERIFY_JOBS=1 verify run").exits(0);
    assert_eq!(project.read("order"), "0\n1\n2\n0\n1\n2\n");
}

#[test]
fn checks_that_share_a_lock_never_overlap() {
    run(&checks(4, |_| format!("command = '{ALONE}'\nlock = 'db/main'"))).exits(0);
}

#[test]
fn nor_do_checks_that_write_the_same_report() {
    let keys = |index| format!("command = '{ALONE}'\njunit = 'report.xml'\nlock = 'db{index}'");
    run(&checks(3, keys)).exits(0);
}

#[test]
fn the_check_that_was_slowest_starts_first() {
    let project = checks(3, |index| {
        // Longer than the run has taken so far, however busy the machine is.
        let pause = if index == 2 { "sleep $((1 + $(date +%s) - BEGAN))" } else { "true" };
        format!("command = 'echo {index} >> order; {pause}'\nlock = 'db'")
    });
    project.sh("for _ in 1 2; do : > order; BEGAN=$(date +%s) verify run; done").exits(0);
    assert!(project.read("order").starts_with("2\n"));
}

#[test]
fn a_failed_need_skips_all_that_depend_on_it() {
    let project = Project::new(
        "[checks.last]\ncommand = 'touch ran'\nneeds = ['middle']
         [checks.middle]\ncommand = 'touch ran'\nneeds = ['first']
         [checks.first]\ncommand = 'no-such-tool'",
    );
    run(&project).exits(3).says("did not pass: last, middle\nFAILED verify (first)");
    assert!(!project.root.join("ran").exists());
}

#[test]
fn a_lock_holds_between_runs_even_with_no_state_folder() {
    let project = Project::new(
        "[checks.holder]\ncommand = 'touch held; echo > started; read _ < go; rm held'\nlock = 'db'
         [checks.rival]\ncommand = '[ ! -e held ]'\nlock = 'db'
         [checks.free]\ncommand = 'echo > started'",
    );
    project.sh("mkfifo go; ln -s absent/state ../state").exits(0);
    let holder = start(&project, &["holder"]);
    // With one job, `free` starts only if the wait for the lock takes up none.
    let rival = start(&project, &["--jobs=1", "rival", "free"]);
    project.write("go", "\n");
    wait(&project, holder).exits(0);
    wait(&project, rival).exits(0);
}

#[test]
fn a_check_runs_in_its_folder_with_its_variables_unchanged() {
    let project = Project::new(
        r#"
        [checks.unit]
        command = ["./show", "$HOME 'é' *", ""]
        dir = "sub dir"
        env = { TEXT = "a \"b\"\n$c" }
        "#,
    );
    project.script("sub dir/show", "printf '[%s]' \"$@\" \"$TEXT\" \"${PWD##*/}\" > seen");
    project.sh("mkdir deep; cd deep; verify run").exits(0);
    assert_eq!(project.read("sub dir/seen"), "[$HOME 'é' *][][a \"b\"\n$c][sub dir]");
}

#[test]
fn a_check_gets_no_input_and_none_of_gits_locations() {
    let project =
        one_check(r#"[ -z "$(cat)$GIT_DIR$GIT_INDEX_FILE$GIT_WORK_TREE" ] && [ "$KEPT" ]"#, "");
    project
        .sh("echo input | KEPT=1 GIT_DIR=/a GIT_INDEX_FILE=/b GIT_WORK_TREE=/c verify run")
        .exits(0);
}
