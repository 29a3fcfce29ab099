use std::os::unix::process::ExitStatusExt;
use std::sync::mpsc;
use std::time::Duration;

use super::{one_check, run, start, wait};
use crate::project::Project;

/// A grandchild that ignores TERM and holds the pipe `alive` open. The shell waits until it does.
const STUBBORN: &str = "(trap '' TERM; exec 9> alive; touch ready; exec sleep 600) & \
                        until [ -e ready ]; do sleep 0.01; done";

/// The result waits for the end of every process that held `alive`.
fn watch(project: &Project) -> impl FnOnce() + use<> {
    project.sh("mkfifo alive").exits(0);
    let pipe = project.root.join("alive");
    let (closed, ended) = mpsc::channel();
    std::thread::spawn(move || closed.send(std::fs::read(pipe).unwrap()));
    move || _ = ended.recv_timeout(Duration::from_secs(120)).expect("a process is left")
}

#[test]
fn a_timeout_is_red_and_ends_the_whole_group() {
    let project = one_check(&format!("trap 'exit 0' TERM; {STUBBORN}; wait"), "timeout = '2s'");
    let await_end = watch(&project);
    run(&project).exits(1).says("ERROR unit: timed out after 2s");
    await_end();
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
        let await_end = watch(&project);
        let child = start(&project, &[]);
        project.sh(&format!("kill -{signal} {}", child.id())).exits(0);
        wait(&project, child).exits(code).never_says("OK");
        await_end();
        assert!(project.root.join("cleaned").exists() && !project.root.join("ran").exists());
    }
}

#[test]
fn a_check_and_a_set_up_steps_server_end_when_verify_is_killed() {
    // More than a pipe holds, so that verify has seen the check run for a while.
    let lasting = format!("{STUBBORN}; sleep 0.1; seq 50000; echo > started; wait");
    let client = "[checks.client]\ncommand = 'echo > started; sleep 1'\nneeds = ['unit']";
    for project in [one_check(&lasting, ""), one_check(STUBBORN, client)] {
        let await_end = watch(&project);
        let mut child = start(&project, &[]);
        child.kill().unwrap();
        wait(&project, child).never_says("ERROR");
        await_end();
    }
}

#[test]
fn a_leftover_child_gets_time_to_clean_up_even_if_it_has_let_go_of_the_output() {
    let server =
        "(trap 'sleep 0.02; touch cleaned; exit' TERM; sleep 600 & echo > ready; wait) >&- 2>&- &";
    let project = one_check(&format!("rm -f ready; mkfifo ready; {server} read _ < ready"), "");
    // On a busy machine, the time that it gets may not be enough at the first try.
    assert!((0..50).any(|_| run(&project).code == 0 && project.root.join("cleaned").exists()));
}

#[test]
fn a_leftover_child_is_ended_and_does_not_hold_the_run() {
    let project = one_check(STUBBORN, "");
    let await_end = watch(&project);
    run(&project).exits(0);
    await_end();
}

#[test]
fn a_server_that_a_set_up_step_starts_lives_until_the_run_ends() {
    let server = "(exec 9> alive; read _ < ask; seq 50000; echo hello > answer; sleep 600) &";
    let client = "[checks.client]\ncommand = 'echo > ask; grep hello answer'\nneeds = ['unit']";
    let project = one_check(&format!("mkfifo ask answer; {server}"), client);
    let await_end = watch(&project);
    run(&project).exits(0);
    await_end();
}

#[test]
fn a_signal_ends_a_run_that_is_stuck() {
    // The run then waits for ever to read what it knows of its checks.
    let block = "cd $VERIFY_STATE_DIR/worktrees/*; rm checks.json; mkfifo checks.json; cd -";
    let command = format!("[ ! -e started ] || {{ {block}; echo > started; exit 1; }}");
    let project = one_check(&command, "inputs = ['verify.toml']");
    run(&project).exits(0);
    let child = start(&project, &["--no-cache"]);
    project.sh(&format!("kill -TERM {}", child.id())).exits(0);
    assert_eq!(child.wait_with_output().unwrap().status.signal(), Some(15));
}
