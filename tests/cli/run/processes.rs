use std::io::Read;
use std::thread::JoinHandle;

use super::{one_check, run, start, wait};
use crate::project::Project;

/// A grandchild that ignores TERM and holds the pipe `alive` open. The shell waits until it does.
const STUBBORN: &str = "(trap '' TERM; exec 9> alive; touch ready; exec sleep 600) & \
                        until [ -e ready ]; do sleep 0.01; done";

/// Its `join` returns once every process that held `alive` has ended.
fn watch(project: &Project) -> JoinHandle<()> {
    project.sh("mkfifo alive").exits(0);
    let pipe = project.root.join("alive");
    std::thread::spawn(move || {
        std::fs::File::open(pipe).unwrap().read_to_end(&mut Vec::new()).unwrap();
    })
}

#[test]
fn a_timeout_is_red_and_ends_the_whole_group() {
    let project = one_check(&format!("trap 'exit 0' TERM; {STUBBORN}; wait"), "timeout = '2s'");
    let ended = watch(&project);
    run(&project).exits(1).says("ERROR unit: timed out after 2s");
    ended.join().unwrap();
}

#[test]
fn a_check_that_never_stops_printing_still_times_out() {
    run(&one_check("yes", "timeout = '1s'")).exits(1).says("timed out");
}

#[test]
fn a_signal_ends_the_run_and_its_checks() {
    for (signal, code) in [("INT", 130), ("TERM", 143), ("HUP", 129)] {
        let command =
            "exec 9> alive; trap 'touch cleaned; exit 0' TERM; sleep 600 & echo > started; wait";
        let project = one_check(
            command,
            "retries = 2\n[checks.next]\ncommand = 'touch ran'\nneeds = ['unit']",
        );
        let ended = watch(&project);
        let child = start(&project, &[]);
        project.sh(&format!("kill -{signal} {}", child.id())).exits(0);
        wait(&project, child).exits(code).never_says("OK");
        ended.join().unwrap();
        assert!(project.root.join("cleaned").exists() && !project.root.join("ran").exists());
    }
}

#[test]
fn a_leftover_child_is_ended_and_does_not_hold_the_run() {
    let project = one_check(STUBBORN, "");
    let ended = watch(&project);
    run(&project).exits(0);
    ended.join().unwrap();
}

#[test]
fn a_server_that_a_set_up_step_starts_lives_until_the_run_ends() {
    let server = "(exec 9> alive; read _ < ask; seq 50000; echo hello > answer; sleep 600) &";
    let client = "[checks.client]\ncommand = 'echo > ask; grep hello answer'\nneeds = ['unit']";
    let project = one_check(&format!("mkfifo ask answer; {server}"), client);
    let ended = watch(&project);
    run(&project).exits(0);
    ended.join().unwrap();
}
