//! A main that is red, flaky tests, and the failed tests that go first.

use super::client::{BREAK, Client, TWEAK};

/// Each file under `cases/` holds a condition. A whole run is slow enough to be worth narrowing.
const CASES: &str = r#"
echo "${*:-all}" >> "$HOME/cases"
[ $# != 0 ] || { [ ! -e "$HOME/slow" ] || sleep 2; set -- cases/*; }
failed=0
for case; do
  sh "$case" && continue
  failed=$((failed + 1))
  printf '%070d\n' 0 | tr 0 =
  printf 'FAIL: %s (shop.%s)\n' "${case#*/}" "${case#*/}"
  printf '%070d\n' 0 | tr 0 -
  printf 'Traceback (most recent call last):\n  File "%s", line 1, in %s\nAssertionError: no\n\n' "$case" "${case#*/}"
done
printf '%070d\n' 0 | tr 0 -
printf 'Ran %s tests in 0.001s\n\n' $#
[ $failed = 0 ] || { echo "FAILED (failures=$failed)"; exit 1; }
echo OK
"#;

const CHECK: &str = r#"
[checks.cases]
command = "sh cases.sh"
kind = "test"
select = { files = ["cases/*"], command = "sh cases.sh {files}" }
"#;

/// `script` runs before the human's commit.
fn shop(more_policy: &str, script: &str) -> Client {
    let client = Client::new(&format!("{CHECK}{more_policy}"));
    client.write("cases.sh", CASES);
    for name in ["fee", "tax", "tip"] {
        client.write(&format!("cases/test_{name}"), format!(". src/{name}.sh\n"));
        client.write(&format!("src/{name}.sh"), "true\n");
    }
    client.sh(&format!("{script}; git add -A; git commit -qm cases")).exits(0);
    client
}

/// What has run since this was last asked.
fn runs(client: &Client) -> String {
    client.sh("cat ~/cases; : > ~/cases").stdout
}

#[test]
fn once_a_stop_has_found_old_failures_the_agents_own_run_names_each() {
    let client = shop("", "echo false | tee src/fee.sh > src/tax.sh");
    client.bash(TWEAK);
    client.stop().exits(2).says("Nothing new fails");
    client.bash(TWEAK);
    let run = client.bash("verify run");
    run.exits(1).says("NOTE cases: already failing: test_fee (shop.test_fee), test_tax");
    run.says("NOTE nothing new fails");
}

#[test]
fn a_test_that_newly_failed_goes_first_and_alone() {
    let client = shop("", "touch ~/slow");
    client.bash("echo false > src/tax.sh");
    client.stop().exits(2).says("test_tax");
    client.bash(TWEAK);
    runs(&client);
    client.stop().exits(2).says("test_tax");
    assert_eq!(runs(&client), "cases/test_tax\n");

    client.bash("echo true > src/tax.sh; echo false > src/tip.sh");
    client.stop().exits(2).says("test_tip");
    assert!(runs(&client).starts_with("cases/test_tax\nall\n"));
}

#[test]
fn an_old_failure_that_went_first_does_not_spend_the_budget() {
    let client = shop("", "touch ~/slow; echo false > src/tax.sh");
    client.bash(TWEAK);
    client.bash("verify run").exits(1);
    client.bash(TWEAK);
    client.stop().exits(2).says("attempt 1 of 4").says("already failing");
    client.stop().exits(0).says("NOT VERIFIED").says("nothing new fails");
}

#[test]
fn where_nothing_new_fails_a_bent_test_is_still_asked_about() {
    let client = shop("", "echo false > src/tax.sh");
    client.bash(&format!("{BREAK}; cp src/total tests/expected"));
    client.stop().exits(2).says("already failing").says("behaviour changed: test_total");
    client.stop().exits(0).says("nothing new fails").says("behaviour changed: test_total");
    client.verify(&["report"]).exits(1).says("#### Questions");
}

#[test]
fn status_says_when_a_quarantined_test_can_come_off_the_list() {
    let client = shop("quarantine = [\"test_tax*\"]\n", "echo 'test ! -e ~/late' > src/tax.sh");
    client.sh("touch ~/late; verify run").exits(0).says("in quarantine: test_tax");
    client.sh("rm ~/late; for run in $(seq 19); do verify run; done").exits(0);
    client.verify(&["status"]).exits(0).never_says("off the list");
    client.verify(&["run"]).exits(0);
    client.verify(&["status"]).says("test_tax* of cases has passed 20 runs in a row");
    client.sh("touch ~/late; verify run; verify status").never_says("off the list");
}
