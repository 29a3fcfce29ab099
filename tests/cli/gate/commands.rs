//! What the agent and the human read, and the commands that they answer with.

use insta::assert_snapshot;
use serde_json::json;

use super::client::{BREAK, Client, FIX, TWEAK, WEAKEN};

fn locked() -> Client {
    let client = Client::new("");
    client.verify(&["phase", "green"]).exits(0).says("fresh conversation");
    client
}

#[test]
fn a_block_names_the_failure_the_attempt_and_the_way_out() {
    let client = Client::new("");
    client.bash(BREAK);
    let answer = client.stop().exits(2).json();
    assert_snapshot!(answer["reason"].as_str().unwrap(), @r#"
    verify: this turn cannot end yet (attempt 1 of 4).
    ERROR unit: test_total (cart.CartTest.test_total) tests/expected:1 AssertionError: 60 != 100 (detail: .verify/logs/unit.log)
    Fix the cause without weakening tests or checks, then run `verify run`. If you cannot, run `verify escalate "why"` and stop.
    "#);
    client.bash(FIX);
    assert_snapshot!(client.stop(), @r#"
    exit 0
    {"systemMessage":"OK verify (unit)"}
    "#);
}

#[test]
fn status_tells_a_returning_human_what_happened_and_what_to_do() {
    let client = Client::new("[budget]\nattempts = 1\n");
    assert_snapshot!(client.verify(&["status"]), @"
    exit 1
    NOT VERIFIED: nothing has been checked yet
    phase      open
    next       run `verify run`
    ");
    client.bash(BREAK);
    client.verify(&["status"]).exits(1).says("still running or was interrupted");
    client.stop().exits(2);
    assert_eq!(client.stop().json()["continue"], false);
    assert_snapshot!(client.verify(&["status"]), @"
    exit 1
    NOT VERIFIED: this tree did not end green
    last turn  just now, failing: unit
    phase      open
    ERROR unit: test_total (cart.CartTest.test_total) tests/expected:1 AssertionError: 60 != 100 (detail: .verify/logs/unit.log)
    next       read the output with `verify log CHECK`; fix it or prompt the agent again, then `verify run`
    ");
    client.verify(&["log"]).exits(0).says("unit  failed").says(".verify/logs/unit.log");
    client.verify(&["log", "unit"]).exits(0).says("Traceback");
    client.verify(&["log", "../unit"]).exits(2).says("there are logs of unit");

    client.prompt();
    client.stop().exits(0).says("NOT VERIFIED (failing: unit)");
    client.sh(&format!("{FIX}; verify run")).exits(0);
    client.verify(&["status"]).exits(0).says("VERIFIED: all checks passed");
    client.stop().exits(0).never_says("NOT VERIFIED");
    client.sh("rm src/total; verify status").exits(1);
}

#[test]
fn a_run_by_hand_counts_until_the_tree_changes() {
    let client = Client::new("");
    client.sh("verify run && verify status").exits(0);
    client.sh(&format!("verify run && sleep 0.02 && {TWEAK} && verify status")).exits(1);
    client.sh("verify run --fast && verify status").exits(1);
}

#[test]
fn a_fast_stop_leaves_status_waiting_for_a_full_run() {
    let client = Client::new("[claude]\nstop = \"fast\"\n");
    client.bash(TWEAK);
    client.stop().exits(0).says("OK fast (unit)").never_says("OK verify");
    client.verify(&["status"]).exits(1).says("only the fast checks");
    client.sh("verify run && verify status").exits(0);
}

#[test]
fn a_check_that_changes_its_verdict_on_the_same_tree_is_listed_as_flaky() {
    let client = Client::new("");
    client.sh(&format!("{BREAK}; ! verify run; {FIX}; verify run")).exits(0);
    client.verify(&["status"]).exits(0).never_says("flaky");
    client.sh(&format!("touch ~/unlucky; ! verify run; {TWEAK}")).exits(0);
    client.verify(&["status"]).says("flaky").says("test_total");
}

#[test]
fn a_failure_that_the_turn_started_with_is_marked_and_still_red() {
    let client = Client::new("");
    client.sh(&format!("{BREAK}; ! verify run")).exits(0);
    client.bash(TWEAK);
    client.stop().exits(2).says("already failing");

    let client = Client::new("");
    client.verify(&["run"]).exits(0);
    client.bash(BREAK);
    client.stop().exits(2).never_says("already failing");
    client.stop().exits(2).never_says("already failing");
}

#[test]
fn an_edit_to_a_locked_or_out_of_scope_path_is_refused_with_the_way_forward() {
    let client = Client::new("[scope]\nallow = [\"src/**\"]\n");
    client
        .write_tool("check.sh", "")
        .exits(2)
        .says("check.sh is protected")
        .says("verify escalate");
    client.write_tool("verify.toml", "").exits(2);
    client.write_tool("docs/new.md", "").exits(2).says("Keep your changes to src/**");
    client.write_tool("tests/new", "").exits(0);
    client.write_tool("../elsewhere", "").exits(0);
    client.sh("ln -s ../check.sh src/link").exits(0);
    client.write_tool("src/link", "").exits(2);
    locked().write_tool("tests/new", "").exits(2).says("tests/new is locked");
}

#[test]
fn the_agents_own_run_applies_the_guard() {
    let client = locked();
    client.bash(&format!("{BREAK}; {WEAKEN}"));
    assert_snapshot!(client.bash("verify run"), @"
    exit 1
    ERROR protect: tests/expected changed while locked; run `verify restore` and fix the code
    FAILED verify (protect)
    ");
}

#[test]
fn restore_keeps_what_it_replaces() {
    let client = locked();
    client.bash(&format!("{WEAKEN}; echo mine > tests/new; chmod +x check.sh"));
    client
        .bash("verify restore")
        .exits(0)
        .says("restored tests/expected")
        .says("removed tests/new");
    client.sh("cat .verify/restored/*/tests/*; test ! -x check.sh").exits(0).says("60\nmine\n");
    assert_eq!(client.read("tests/expected"), "100\n");
    client.bash("verify restore").says("nothing to restore");
    client.bash("verify restore typo").exits(2).says("there is no typo");
}

#[test]
fn restore_does_not_write_through_a_link_that_replaced_a_folder() {
    let client = locked();
    client.bash("mkdir ~/other; echo 60 > ~/other/expected; rm -r tests; ln -s ~/other tests");
    client.bash("verify restore").exits(0);
    client.sh("test ! -L tests; cat tests/expected ~/other/expected").exits(0).says("100\n60\n");
}

#[test]
fn restore_gets_clean_files_back_from_git_and_the_rest_from_copies() {
    let client = locked();
    client.sh("for n in $(seq 50); do echo $n > tests/t$n; done; git add -A; git commit -qm more; echo draft > tests/t7").exits(0);
    client.bash("rm -r tests");
    client.bash("verify restore").exits(0);
    assert_eq!([client.read("tests/t7"), client.read("tests/t8")], ["draft\n", "8\n"]);
    let copies = client.sh("ls $VERIFY_STATE_DIR/worktrees/*/copies");
    assert!(copies.stdout.lines().count() < 25, "{copies}");
}

#[test]
fn accept_shows_the_diff_and_is_the_humans_alone() {
    let client = locked();
    client.bash(&format!("{BREAK}; {WEAKEN}"));
    client.bash("verify accept").exits(2).says("terminal of their own");
    client.bash("env -u CLAUDECODE verify accept").exits(2);
    client.bash("env -u CLAUDECODE verify phase open").exits(2);
    client.bash("verify escalate the spec says 60").exits(0);
    client
        .stop()
        .exits(0)
        .says("NOT VERIFIED: the agent escalated: the spec says 60")
        .says("tests/expected");

    client.verify(&["accept", "--dry-run"]).exits(0).says("+60");
    client.verify(&["run"]).exits(1).says("ERROR protect");
    assert_snapshot!(client.verify(&["accept"]), @"
    exit 0
    --- approved/tests/expected
    +++ current/tests/expected
    @@ -1 +1 @@
    -100
    +60
    accepted 1 file; this tree is verified
    ");
    client.sh("verify run && verify status").exits(0);
}

#[test]
fn a_test_that_is_changed_after_it_failed_waits_for_the_human() {
    for runner in ["verify run", "sh check.sh"] {
        let client = Client::new("");
        client.bash(BREAK);
        client.bash(runner).exits(1);
        client.write_tool("tests/expected", "60\n");
        client.bash("verify run").exits(4).never_says("OK verify");
        client.stop().exits(2).says("REVIEW tests: behaviour changed: test_total");
        client.stop().exits(0).says("REVIEW: the checks pass");
        client.prompt();
        client.bash(TWEAK);
        client.stop().exits(0).says("REVIEW");
        client.verify(&["accept", "tests"]).exits(0);
        client.bash(TWEAK);
        client.stop().says("OK verify");
    }
}

#[test]
fn a_worktree_that_one_command_makes_enters_and_changes_is_judged() {
    let client = locked();
    let mut call = client.call("Bash", &json!({"command": "make"}));
    client.hook("PreToolUse", call.clone()).exits(0);
    client.sh(&format!("git worktree add -q ../side; cd ../side; {BREAK}; {WEAKEN}")).exits(0);
    call["cwd"] = json!(client.outside.join("side"));
    client.hook("PostToolUse", call).exits(0);
    client.stop().exits(2).says("In [SANDBOX]/side (").says("tests/expected changed while locked");
}

#[test]
fn the_node_preset_locks_the_files_that_runners_find_by_default() {
    let client = locked();
    client.write("verify.toml", "extends = [\"node\"]");
    for test in ["test.js", "test-cart.mjs", "src/cart_test.ts", "spec/cartSpec.js"] {
        client.write_tool(test, "").exits(2).says("is locked");
    }
    client.write_tool("src/latest.js", "").exits(0);
}
