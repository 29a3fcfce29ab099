//! The ways in which a hook could fail open.

use regex::Regex;
use serde_json::json;

use super::client::{BREAK, Client, TWEAK, WEAKEN};

/// Every write to a file fails, as on a full disk.
const FULL_DISK: &str = "trap '' XFSZ; ulimit -f 0; exec verify hook claude";

#[test]
fn a_usage_error_or_a_bad_setting_blocks_one_stop_and_nothing_else() {
    let client = Client::new("");
    for script in ["verify hook claude --stale-flag", "VERIFY_JOBS=many verify hook claude"] {
        client.hook_through(script, "UserPromptSubmit", json!({})).exits(0);
        client.hook_through(script, "PreToolUse", json!({})).exits(0);
        client.hook_through(script, "Stop", json!({})).exits(2).says("code is not the cause");
        client
            .hook_through(script, "Stop", json!({"stop_hook_active": true}))
            .exits(0)
            .says("NOT VERIFIED");
    }
}

#[test]
fn an_unreadable_payload_blocks_once_and_then_the_human_is_told() {
    let too_large = format!(r#"{{"hook_event_name": "Stop", "more": "{}"}}"#, "x".repeat(33 << 20));
    for payload in ["", "[]", "{\"cwd\": 5", "{}", &too_large] {
        let client = Client::new("");
        let stop = || client.finish(&mut client.inside("verify hook claude"), payload.as_bytes());
        stop().exits(2).says("input is unreadable");
        stop().exits(0).says("NOT VERIFIED");
    }
}

#[test]
fn a_call_with_an_unreadable_payload_is_still_the_agents() {
    let client = Client::new("");
    client.finish(&mut client.inside("verify hook claude --event PreToolUse"), b"{").exits(0);
    client.sh("echo true > check.sh").exits(0);
    client.stop().exits(2).says("check.sh is protected");
}

#[test]
fn a_call_whose_first_hook_was_missed_is_still_the_agents() {
    let client = Client::new("");
    client.sh(BREAK).exits(0);
    client.hook("PostToolUse", client.call("mcp__files__write", &json!({"command": [1]}))).exits(0);
    client.stop().exits(2).says("ERROR unit");
}

#[test]
fn the_hook_answers_before_its_own_timeout() {
    let client = Client::new("[checks.slow]\ncommand = \"sleep 600\"\n");
    client.bash(TWEAK);
    client
        .hook_through("verify hook claude --within 1", "Stop", json!({}))
        .exits(2)
        .says("ERROR slow");
}

#[test]
fn the_turn_is_given_up_before_the_client_would_end_it_in_silence() {
    let client = Client::new("[budget]\nattempts = 20\n");
    client.bash(BREAK);
    let blocks = (0..20).take_while(|_| client.stop().code == 2).count();
    assert_eq!(blocks, 8);
    client.verify(&["status"]).exits(1);
}

#[test]
fn a_full_disk_is_never_green() {
    for failing in ["PreToolUse", "PostToolUse", "Stop"] {
        let client = Client::new("");
        let fire = |event, fields| {
            client.hook_through(
                if event == failing { FULL_DISK } else { "verify hook claude" },
                event,
                fields,
            )
        };
        let call = client.call("Bash", &json!({"command": "make"}));
        fire("PreToolUse", call.clone()).exits(0);
        client.sh(TWEAK).exits(0);
        fire("PostToolUse", call).exits(0);
        let answer = fire("Stop", json!({}));
        assert!(answer.code == 2 || answer.stdout.contains("NOT VERIFIED"), "{failing}: {answer}");
        client.verify(&["status"]).exits(1);
    }
}

#[test]
fn a_hook_killed_at_any_moment_leaves_the_violation_standing() {
    let client = Client::new("[budget]\nattempts = 100\n");
    client.verify(&["phase", "green"]).exits(0);
    client.bash(&format!("{BREAK}; {WEAKEN}"));
    for millis in 0..30 {
        client.bash(TWEAK);
        let script =
            format!("exec 3<&0; verify hook claude <&3 & sleep 0.{millis:03}; kill -9 $! || true");
        client.hook_through(&script, "Stop", json!({}));
        client.stop().exits(2).says("tests/expected changed while locked");
    }
}

#[test]
fn state_from_a_later_version_is_reported_and_not_misread() {
    let client = Client::new("");
    client.bash(TWEAK);
    let later = r#"for f in $VERIFY_STATE_DIR/worktrees/*/turns.json; do echo '{"version":99,"data":{}}' > $f; done"#;
    client.sh(later).exits(0);
    client.stop().exits(0).says("NOT VERIFIED").says("another version of verify");
    client.sh("verify accept && verify run && verify status").exits(0);
}

#[test]
fn state_is_private_to_the_user() {
    let client = Client::new("");
    client.bash(TWEAK);
    client.stop().exits(0);
    assert_eq!(client.sh("find $VERIFY_STATE_DIR -maxdepth 2 -type d -perm -004").stdout, "");
}

#[test]
fn a_deleted_policy_still_judges_the_turn() {
    let client = Client::new("");
    client.bash(&format!("{BREAK}; rm verify.toml"));
    client.stop().exits(2).says("ERROR unit").says("verify.toml is protected and was deleted");
    client.bash("verify restore").exits(0).says("restored verify.toml");
}

#[test]
fn a_check_that_breaks_the_code_after_testing_it_is_not_green() {
    let client =
        Client::new(&format!("[checks.after]\ncommand = \"{BREAK}\"\nneeds = [\"unit\"]\n"));
    client.write_tool("src/notes", "more");
    client.stop().exits(2).says("ERROR unit");
}

#[test]
fn a_report_that_the_checks_rewrite_costs_one_more_run_once() {
    let policy = "[checks.report]\ncommand = \"echo $$ > report\"\n[scope]\nallow = [\"src\"]\n";
    let client = Client::new(policy);
    for runs in [2, 3] {
        client.bash(TWEAK);
        client.stop().exits(0).says("OK verify").says("the checks wrote out of scope");
        assert_eq!(client.runs(), runs);
        client.verify(&["status"]).exits(0);
    }
}

#[test]
fn a_relative_state_folder_is_refused() {
    let client = Client::new("");
    let hook = "VERIFY_STATE_DIR=state verify hook claude";
    client.hook_through(hook, "Stop", json!({})).exits(2).says("a relative path");
}

#[test]
fn a_clock_that_steps_back_hides_no_change() {
    let client = Client::new("");
    client.bash(&format!("{TWEAK}; verify run")).exits(0);
    // All that is on record now lies in the future.
    let times =
        Regex::new(r#""(at|began|started|finished|\w+_at|last_call|last_hook)":1"#).unwrap();
    for file in client.sh("ls $VERIFY_STATE_DIR/*/*/*.json").stdout.lines() {
        let file = file.replace("[SANDBOX]", "..");
        client.write(&file, times.replace_all(&client.read(&file), r#""$1":2"#).as_bytes());
    }
    client.sh(r#"grep -q '"opened_at":2' $VERIFY_STATE_DIR/*/*/turns.json"#).exits(0);
    client.bash(&format!("{BREAK}; echo '# mine' >> check.sh; git commit -qam Mine"));
    client.stop().exits(2).says("ERROR unit").says("check.sh is protected");
}
