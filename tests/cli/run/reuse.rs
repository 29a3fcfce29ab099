use super::{one_check, run};
use crate::project::Project;

const COUNTED: &str = "echo >> runs; grep good src/a";
const INPUTS: &str = "inputs = ['src']";

fn counted(command: &str, keys: &str) -> Project {
    let project = one_check(command, &format!("{INPUTS}\n{keys}"));
    project.write("src/a", "good").write("runs", "");
    project
}

/// Whether the counted check ran during `script`.
fn runs_in(project: &Project, script: &str) -> bool {
    let before = project.read("runs");
    project.sh(script);
    project.read("runs") != before
}

#[test]
fn a_pass_is_reused_until_something_that_it_rests_on_changes() {
    let project = counted(COUNTED, "");
    run(&project).exits(0).never_says("reused");
    run(&project).exits(0).says("NOTE reused, as the inputs are unchanged: unit\nOK verify (unit)");
    assert_eq!(project.verify(&["run", "--format=json"]).json()["checks"][0]["cached"], true);
    for same in ["echo text > notes", "touch src/a", "export CLAUDECODE=1 AI_AGENT=a TERM=dumb"] {
        assert!(!runs_in(&project, &format!("{same}; verify run")), "{same}");
    }
    for change in [
        "echo goods > src/a",
        "touch src/new",
        "chmod +x src/new",
        "rm src/new",
        "echo \"env = { A = '1' }\" >> verify.toml",
        "export DATABASE_URL=other",
    ] {
        assert!(runs_in(&project, &format!("{change}; verify run")), "{change}");
    }
}

#[test]
fn inputs_that_match_no_file_vouch_for_nothing() {
    let project = one_check("grep good src/a", "inputs = ['source/**']");
    run(project.write("src/a", "good")).exits(0);
    run(project.write("src/a", "bad")).exits(1);
}

#[test]
fn nothing_is_reused_under_ci_or_no_cache() {
    let project = counted(COUNTED, "");
    for script in ["CI=true verify run", "verify run --no-cache"] {
        assert!(runs_in(&project, script) && runs_in(&project, script), "{script}");
    }
}

#[test]
fn the_fast_command_does_not_vouch_for_the_full_one() {
    let project = counted("false", "fast_command = 'true'");
    project.verify(&["run", "--fast"]).exits(0);
    run(&project).exits(1);
}

#[test]
fn only_a_clean_pass_is_reused() {
    let flaky = "echo >> runs; rmdir once || { mkdir once; false; }";
    for (command, keys) in [
        ("echo >> runs; false", ""),
        (flaky, "retries = 1"),
        ("echo >> runs; echo changed > src/a", ""),
    ] {
        let project = counted(command, keys);
        run(&project);
        assert!(runs_in(&project, "printf good > src/a; verify run"), "{command}");
    }
}

#[test]
fn a_later_failure_on_the_same_inputs_cancels_the_pass() {
    let project = counted("[ ! -e broken ]", "");
    project.sh("verify run; touch broken; verify run --no-cache").exits(1);
    run(&project).exits(1);
}

#[test]
fn no_check_runs_on_what_a_set_up_step_made_in_an_earlier_run() {
    let others = "[checks.test]\ncommand = 'grep good built'\nneeds = ['unit']\nlock = 'a'
                  [checks.other]\ncommand = 'test -e built'\nneeds = ['unit']";
    let project = counted("echo >> runs; cp src/a built", others);
    run(&project).exits(0);
    project.sh("rm built; verify run").exits(0).says("OK verify (unit, test, other)");
    assert_eq!(project.read("runs"), "\n\n");
    project.sh("echo bad > src/a; verify run").exits(1);
    project.sh("echo good > built; verify run").exits(1).says("ERROR test").never_says("reused");
}

#[test]
fn a_needed_test_check_keeps_its_pass_while_its_set_up_runs_again() {
    let others = "[checks.api]\ncommand = 'true'\nkind = 'test'\nneeds = ['unit']\ninputs = ['src']
                  [checks.browser]\ncommand = 'grep good built'\nneeds = ['api']";
    let project = counted("cp src/a built", others);
    run(&project).exits(0);
    project.sh("rm built; verify run").exits(0).says("unchanged: api\n");
}

#[test]
fn a_check_is_not_reused_after_the_inputs_of_its_set_up_step_changed() {
    for (set_up, need) in [
        ("cp src/a built", "unit"),
        ("cp src/a built; sleep 600 &", "unit"),
        ("cp src/a built", "between"),
    ] {
        let others = format!(
            "[checks.between]\ncommand = 'true'\nneeds = ['unit']
             [checks.test]\ncommand = 'grep good built'\nneeds = ['{need}']\ninputs = ['tests']"
        );
        let project = counted(set_up, &others);
        project.write("tests/a", "").sh("verify run; verify run").says("unchanged: test\n");
        run(project.write("src/a", "bad")).exits(1);
    }
}

#[test]
fn a_set_up_step_is_reused_with_the_checks_that_need_it() {
    let test = "[checks.test]\ncommand = 'grep good built'\nneeds = ['unit']\ninputs = ['src']";
    counted("cp src/a built", test).sh("verify run; verify run").says("unchanged: unit, test\n");
}

#[test]
fn a_check_is_not_reused_after_its_set_up_step_was_redefined() {
    let test = "[checks.test]\ncommand = 'grep good built'\nneeds = ['unit']\ninputs = ['src']";
    let project =
        one_check("echo good > built", &format!("fast_command = 'echo good >built'\n{test}"));
    project.write("src/a", "").sh("verify run; verify run").says("unchanged: test\n");
    project.write("verify.toml", project.read("verify.toml").replacen("good", "bad", 1));
    run(&project).exits(1);
    project.verify(&["run", "--fast"]).exits(0);
    run(&project).exits(1);
}

#[test]
fn inputs_behind_a_linked_folder_vouch_for_nothing() {
    for link in ["ln -s real lib", "mkdir lib; ln -s ../real/sub lib/sub"] {
        let project = one_check("grep good lib/sub/a", "inputs = ['src', 'lib/{sub,more}/*']");
        project.write("src/a", "").write("real/sub/a", "good");
        project.sh(&format!("{link}; verify run")).exits(0);
        run(project.write("real/sub/a", "bad")).exits(1);
    }
}

#[test]
fn a_set_up_step_that_leaves_a_server_is_never_reused() {
    let project =
        counted("echo >> runs; sleep 600 &", "[checks.test]\ncommand = 'true'\nneeds = ['unit']");
    assert!(runs_in(&project, "verify run") && runs_in(&project, "verify run"));
}

#[test]
fn a_pass_on_inputs_that_changed_and_changed_back_is_not_kept() {
    let project = counted("echo >> runs; sleep 0.02; echo other > src/a; printf good > src/a", "");
    run(&project).exits(0);
    assert!(runs_in(&project, "verify run"));
}

#[cfg(target_os = "linux")]
#[test]
fn checks_with_inputs_run_on_one_cpu() {
    let project = counted("true", "[checks.other]\ncommand = 'true'\ninputs = ['runs']");
    let cpu = rustix::thread::sched_getcpu();
    project.sh(&format!("timeout -s KILL 60 taskset -c {cpu} verify run")).exits(0);
}

#[test]
fn a_glob_covers_a_name_however_its_accents_are_spelled() {
    let (composed, apart) = ("donn\u{e9}es", "donne\u{301}es");
    for (in_policy, on_disk) in [(composed, apart), (apart, composed)] {
        let inputs = format!("inputs = ['verify.toml', '{in_policy}/*.txt']");
        let (project, file) = (one_check("grep good */a.txt", &inputs), format!("{on_disk}/a.txt"));
        run(project.write(&file, "good")).exits(0);
        run(project.write(&file, "bad")).exits(1);
    }
}
