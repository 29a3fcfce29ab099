//! The shell line of each hook, with stand-ins for `verify`.

use super::stand_in::{KINDS, StandIn};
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
fn a_missing_or_foreign_binary_refuses_nothing_on_any_client() {
    for kind in KINDS {
        let client = StandIn::new(kind, "");
        client.script("other/verify", "echo usage >&2; exit 64");
        for folder in ["nowhere", "other"] {
            let path = format!("{}/{folder}:/usr/bin:/bin", client.root.display());
            for (event, line) in &client.lines {
                let mut shell = client.shell(line);
                let done = client.finish(shell.env("PATH", &path), b"{}");
                // That is how Copilot is made to show a warning.
                let warns =
                    kind.name == "copilot" && ["SessionStart", "Stop"].contains(&event.as_str());
                done.exits(if warns { 2 } else { 0 });
                if event == kind.stop_event {
                    done.says("NOT VERIFIED: verify ");
                }
            }
        }
        assert!(client.root.join(".verify/marks/unseen").exists());
        assert_eq!(client.sh("git status --short -- .verify").stdout, "");
    }
}

#[test]
fn the_projects_own_install_is_found_and_its_launcher_passed_over() {
    for native in [
        "node_modules/verify-first-linux-x64/bin/verify",
        "node_modules/.pnpm/verify-first-linux-x64@1/node_modules/verify-first-linux-x64/bin/verify",
        ".venv/bin/verify",
    ] {
        for kind in KINDS {
            let client = StandIn::new(kind, "");
            client
                .script(native, "echo native \"$@\"")
                .script("node_modules/.bin/verify", "echo launcher");
            let mut shell = client.shell(&client.lines[kind.stop_event]);
            if ["claude", "codex"].contains(&kind.name) {
                shell.current_dir(client.root.join("tests"));
            }
            let done = client.finish(shell.env("PATH", "/usr/bin:/bin"), b"");
            done.exits(0).says(&format!("native hook {} --event", kind.name));
        }
    }
}

#[test]
fn a_program_planted_in_the_project_does_not_replace_the_installed_one() {
    let client = StandIn::new(KINDS[0], "");
    client.script(".venv/bin/verify", "exit 0");
    client.run("echo 1 > total");
    client.stop().says("ERROR unit");
}

#[test]
fn a_bare_verify_that_is_fed_a_payload_refuses_nothing() {
    let project = wired(POLICY);
    let payload = br#"{"hook_event_name": "UserPromptSubmit", "prompt": "Hello"}"#;
    project.finish(&mut project.command("verify"), payload).exits(0).says("NOT VERIFIED");
    project.verify(&[]).exits(2).says("Usage:");
}
