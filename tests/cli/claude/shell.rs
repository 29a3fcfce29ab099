//! The shell around the Stop and `SessionStart` hooks, with stand-ins for `verify`.

use super::{POLICY, settings, wired};
use crate::project::Done;

fn fire(event: &str, stand_in: Option<&str>) -> Done {
    let project = wired(POLICY);
    if let Some(script) = stand_in {
        project.script("bin/verify", script);
    }
    let settings = settings(&project);
    let command = settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
    let mut shell = project.command("/bin/sh");
    project.finish(shell.args(["-c", command]).env("PATH", project.root.join("bin")), b"payload\n")
}

#[test]
fn a_missing_binary_is_told_to_the_human() {
    for event in ["SessionStart", "Stop"] {
        let message = fire(event, None).exits(0).json()["systemMessage"].to_string();
        assert!(message.contains("NOT VERIFIED: verify is not installed"), "{message}");
    }
}

#[test]
fn a_crash_is_told_to_the_human() {
    for (script, status) in [("exit 101", 101), ("kill -9 $$", 137)] {
        let message = fire("Stop", Some(script)).exits(0).json()["systemMessage"].to_string();
        assert!(message.contains(&format!("NOT VERIFIED: verify died with status {status}")));
    }
}

#[test]
fn an_answer_passes_through_unchanged() {
    for code in [0, 2] {
        let done = fire("Stop", Some(&format!("read -r line; echo \"$line\"; exit {code}")));
        assert_eq!((done.code, &*done.stdout), (code, "payload\n"));
    }
}

#[test]
fn stop_knows_its_timeout_which_allows_for_two_runs() {
    let settings = settings(&wired(&POLICY.replace("1m", "1h")));
    let timeout = settings["hooks"]["Stop"][0]["hooks"][0]["timeout"].as_u64().unwrap();
    assert!((7201..8000).contains(&timeout), "{timeout}");
    assert!(settings.to_string().contains(&format!("--event Stop --within {timeout};")));
}
