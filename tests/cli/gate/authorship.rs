//! Turns in which it is easy to mistake who wrote what.

use serde_json::json;

use super::client::{BREAK, Client, FIX, TWEAK};

#[test]
fn a_source_file_that_is_saved_during_each_run_is_not_the_checks_output() {
    let saver = "[checks.saver]\ncommand = \"sleep 0.01; echo $$ >> src/saved\"\n";
    let client = Client::new(saver);
    client.sh("touch src/saved; git add -A; git commit -qm more; verify run; verify run; verify status").exits(1);
    client.bash(TWEAK);
    client.stop().exits(2).says("files kept changing while the checks ran: src/saved");
    client.stop().exits(0).says("NOT VERIFIED");
}

#[test]
fn only_a_file_that_the_checks_created_is_excused_from_the_scope() {
    let policy = "[checks.format]\ncommand = \"touch report docs/*\"\n[scope]\nallow = [\"src\"]\n";
    let client = Client::new(policy);
    client.bash("mkdir docs; touch docs/new");
    for _ in 0..2 {
        client.bash("verify run").exits(1).says("ERROR scope: docs/new").never_says("more: report");
    }
    client.stop().exits(2).says("ERROR scope: docs/new").never_says("report");
}

#[test]
fn going_back_to_its_own_commit_gets_the_agent_no_pass() {
    let client = Client::new("");
    client.bash("echo '# mine' >> check.sh; git commit -qam Mine");
    client.bash("verify restore; git commit -qam Undo");
    client
        .stop()
        .exits(0)
        .says("the agent undid changes to check.sh; copies are in .verify/restored");
    client.bash("git reset -q --hard HEAD~1");
    client.stop().exits(2).says("check.sh is protected");
}

#[test]
fn a_call_that_a_dead_client_left_open_does_not_cover_the_days_after() {
    let client = Client::new("");
    client.hook("PreToolUse", client.call("Bash", &json!({"command": "make"})));
    let store = std::fs::read_dir(client.outside.join("state/worktrees")).unwrap().next().unwrap();
    let file = store.unwrap().path().join("turns.json");
    let text = std::fs::read_to_string(&file).unwrap();
    let (head, tail) = text.split_once("\"began\":").unwrap();
    std::fs::write(file, format!("{head}\"began\":1,{}", tail.split_once(',').unwrap().1)).unwrap();

    client.verify(&["status"]);
    client.sh("echo '# reviewed' >> check.sh").exits(0);
    client.bash(TWEAK);
    client.stop().exits(0).says("OK verify");
}

#[test]
fn where_the_human_may_have_made_a_change_the_agent_is_told_to_leave_it() {
    let client = Client::new("");
    client.hook("PreToolUse", client.call("Bash", &json!({"command": "denied"})));
    client.sh("echo '# reviewed' >> check.sh").exits(0);
    client.stop().exits(2).says("its author is in doubt").says("leave the file as it is");
    client.verify(&["restore"]).says("nothing to restore");
    client.stop().exits(0).says("REVIEW").never_says("NOT VERIFIED");
}

#[test]
fn hooks_that_are_turned_off_in_the_users_settings_are_kept_on_and_reported() {
    let client = Client::new("");
    client.write_tool("../home/.claude/settings.json", r#"{"disableAllHooks": true}"#).exits(0);
    let change = json!({"source": "user_settings", "file_path": client.outside.join("home/.claude/settings.json")});
    client.hook("ConfigChange", change.clone()).exits(2);
    client.stop().exits(0).says("sets disableAllHooks");
    client.hook("ConfigChange", change).exits(2);
}

#[test]
fn a_worktree_that_a_command_only_names_is_judged() {
    let client = Client::new("");
    client.bash("git worktree add -q .claude/worktrees/side");
    client.bash(&format!("(cd .claude/worktrees/side && {BREAK})"));
    client.stop().exits(2).says("ERROR unit");
    client.bash(&format!("(cd .claude/worktrees/side && {FIX})"));
    client.stop().exits(0).says("OK verify");
}

#[test]
fn a_private_file_comes_back_private_and_its_copy_outlives_git_clean() {
    let client = Client::new("");
    client.sh("chmod 600 check.sh").exits(0);
    client.bash("rm check.sh; echo mine > check.sh");
    client.bash("verify restore; git clean -fdxq").exits(0);
    client
        .sh("ls -l check.sh; cat $VERIFY_STATE_DIR/worktrees/*/restored/*/*")
        .says("-rw-------")
        .says("mine");
}

#[test]
fn a_save_between_two_hooks_is_the_humans() {
    let client = Client::new("[scope]\nallow = [\"src\"]\n");
    for round in 0..5 {
        client.bash(TWEAK);
        // Older kernels stamp files by a clock that ticks every few milliseconds.
        client.sh(&format!("sleep 0.01; echo {round} >> README; sleep 0.01")).exits(0);
        client.stop().exits(0).says("changed by you: README");
    }
}

#[test]
fn among_many_newer_files_a_tests_author_is_still_known() {
    let client = Client::new("");
    client.sh("echo 1 > tests/old; sleep 0.01; mkdir many; cd many; touch $(seq 300)").exits(0);
    client.bash(TWEAK);
    client.sh("sleep 0.01; rm tests/old; sleep 0.01").exits(0);
    client.bash("touch tests/new");
    client.stop().exits(0).says("changed by you: tests/old");
}

#[test]
fn a_preset_outside_the_project_is_not_the_agents_to_edit() {
    let client = Client::new("");
    let extend = "echo '[budget]' > ../team.toml; echo 'extends = [\"../team.toml\"]' | cat - verify.toml > new; mv new verify.toml";
    client.sh(extend).exits(0);
    client.write_tool("../team.toml", "").exits(2).says("../team.toml is protected");
}

#[test]
fn with_no_count_of_tests_any_deleted_file_among_them_is_in_question() {
    let client = Client::new("");
    client.sh("echo true > check.sh; echo 1 > tests/case.txt").exits(0);
    client.bash("rm tests/case.txt");
    client.stop().exits(2).says("removed: tests/case.txt is gone");
}

#[test]
fn a_commit_with_anothers_date_and_subject_is_no_copy_of_it() {
    let client = Client::new("");
    let commit = "git commit -qam Same --date '2020-01-01 00:00'";
    let script =
        format!("git switch -qc other; echo '# a' >> check.sh; {commit}; git switch -q main");
    client.sh(&format!("{script}; echo '# b' >> check.sh")).exits(0);
    client.bash(&format!("{TWEAK}; {commit}"));
    client.stop().exits(0).says("OK verify").never_says("others' commits");
}
