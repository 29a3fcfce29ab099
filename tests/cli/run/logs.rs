use super::{one_check, run, start, wait};

#[test]
fn a_log_has_both_streams_in_order_and_git_ignores_it() {
    let project = one_check("echo one; echo two >&2; echo three", "");
    project.sh("git init -q; git add .; git commit -qm start; verify run; verify run").exits(0);
    assert_eq!(project.read(".verify/logs/unit.log"), "one\ntwo\nthree\n");
    assert_eq!(project.sh("git status --porcelain").stdout, "");
}

#[test]
fn a_huge_log_keeps_its_ends_and_a_failure_in_the_middle_is_found() {
    let project = one_check(
        "echo first; cat noise; echo 'src/a.c:3:1: error: lost'; cat noise; echo last; exit 1",
        "",
    );
    project.write("noise", format!("{}\n", ".".repeat(9 << 20))).write("src/a.c", "");
    run(&project).exits(1).says("ERROR unit: src/a.c:3").says("lost");
    let log = project.read(".verify/logs/unit.log");
    assert!(log.len() < 10 << 20 && log.starts_with("first\n") && log.ends_with("last\n"));
    assert!(log.contains(" bytes left out]\n[verify: found src/a.c:3"));
}

#[test]
fn long_output_is_judged_like_short_output() {
    let project = one_check("echo 'error: harmless'; cat noise; cat end", "fail_if = 'LEAK'");
    project.write("noise", ".\n".repeat(600_000)).write("end", "fine\n");
    run(&project).exits(0);
    project.write("end", "LEAK in a.c\n");
    run(&project).exits(1).says("LEAK in a.c").never_says("harmless");
}

#[test]
fn two_runs_at_once_keep_their_own_logs() {
    let command = "if [ -p go ] && mkdir first; then echo 'error: slow'; echo > started; read _ < go; \
                   else echo 'error: quick'; fi 2>&-; exit 1";
    let project = one_check(command, "");
    project.sh("mkfifo go").exits(0);
    let slow = start(&project, &[]);
    run(&project).says("quick (detail: .verify/logs/2/unit.log)");
    project.write("go", "\n");
    wait(&project, slow).says("slow (detail: .verify/logs/unit.log)");
    assert_eq!(project.read(".verify/logs/unit.log"), "error: slow\n");
    assert_eq!(project.read(".verify/logs/2/unit.log"), "error: quick\n");
}

#[test]
fn the_verdict_needs_no_log() {
    let project = one_check("echo 'error: broken'; exit 1", "");
    project.write(".verify", "not a folder");
    run(&project).exits(1).says("broken").never_says("detail");
}

#[test]
fn a_link_in_the_place_of_a_log_is_not_written_through() {
    let project = one_check("echo output", "");
    project.write("notes", "mine");
    project
        .sh("mkdir -p .verify/logs; ln -s ../../notes .verify/logs/unit.log; verify run")
        .exits(0);
    assert_eq!(project.read("notes"), "mine");
}
