use insta::assert_snapshot;
use serde_json::json;

use super::{LOCAL, POLICY, SETTINGS, open_turn, wired};
use crate::project::{BINARY, Done, Project};

const USER: &str = "../home/.claude/settings.json";

fn doctor(project: &Project) -> Done {
    project.verify(&["doctor"])
}

/// Puts a program named `verify` first on the hooks' PATH.
fn stand_in(project: &Project, script: &str) {
    project.script("bin/verify", script);
    let path = format!("{}/bin:/usr/bin:/bin", project.root.display());
    project.write(LOCAL, json!({"env": {"PATH": path}}).to_string());
}

#[test]
fn sound_wiring_is_proven_and_nothing_changes() {
    let project = wired(POLICY);
    let listing = || project.sh("find . ../home | sort").stdout;
    let before = listing();
    assert_snapshot!(doctor(&project), @r#"
    exit 0
    ok drift: the generated files follow the policy
    ok settings: every layer is valid, and none disables hooks
    ok hooks: in a trial, a locked edit was refused, a red turn blocked and a green one ended
    NOTE tests: no check is a test check, so a run in which no test ran would pass; set `kind = "test"` on your test runner
    NOTE policy: a part of the policy cannot work as meant; run `verify lint-config`
    NOTE activity: no hook has seen an agent work here yet; start your agent in the folder of verify.toml
    NOTE reruns: unit passes in a copy whose code is broken, so it tells nothing of old code; keep its environment in the project, as in .venv
    OK doctor
    "#);
    assert_eq!(listing(), before);
}

#[test]
fn a_project_that_was_never_wired_fails() {
    doctor(&Project::new(POLICY))
        .exits(1)
        .says("settings.json is missing; run `verify gen claude`");
}

#[test]
fn a_path_without_verify_is_named() {
    let project = wired(POLICY);
    project.write(LOCAL, r#"{"env": {"PATH": "/nowhere"}}"#);
    doctor(&project)
        .exits(1)
        .says("ERROR path: hooks cannot start `verify` from their PATH, /nowhere");
}

#[test]
fn a_program_that_passes_a_red_turn_is_caught() {
    let real = BINARY.display();
    for (script, fault) in [
        ("exit 0".to_owned(), "the PreToolUse hook allowed an edit to a locked file"),
        (format!("[ $4 = Stop ] || exec '{real}' \"$@\""), "the Stop hook let a red turn end"),
        ("echo usage: verify FILE >&2; exit 2".to_owned(), "usage: verify FILE"),
    ] {
        let project = wired(POLICY);
        stand_in(&project, &script);
        doctor(&project).exits(1).says(fault).says("FAILED doctor (hooks)");
    }
}

#[test]
fn each_layer_of_settings_is_read() {
    for (file, text, fault) in [
        (USER, r#"{"disableAllHooks": true}"#, "home/.claude/settings.json sets disableAllHooks"),
        (LOCAL, r#"{"disableAllHooks": true}"#, "settings.local.json sets disableAllHooks"),
        (LOCAL, "\u{feff}{}", "settings.local.json starts with a byte order mark"),
        (SETTINGS, "{\n// off\n}", "settings.json:2: invalid JSON"),
        (SETTINGS, r#"{"model": 5}"#, "`model` must be a string"),
    ] {
        let project = wired(POLICY);
        project.write(file, text);
        doctor(&project).exits(1).says(fault).says("FAILED doctor (settings)");
    }
}

#[test]
fn a_variable_that_turns_hooks_off_is_named() {
    let project = wired(POLICY);
    for name in ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"] {
        project.sh(&format!("{name}=1 verify doctor")).exits(1).says(&format!("{name} is set"));
        project.sh(&format!("{name}=0 verify doctor")).exits(0);
    }
}

#[test]
fn checks_that_may_outlast_the_stop_hook_are_named() {
    doctor(&wired(&POLICY.replace("\"1m\"", "'20h'\nretries = 1")))
        .says("NOTE timeout: a stop has 86400 s");
}

#[test]
fn settings_that_git_does_not_track_are_named() {
    let project = wired(POLICY);
    let untracked = "NOTE git: git does not track .claude/settings.json";
    project.sh("git init -q; verify doctor").says(untracked);
    project.sh("git add -A; verify doctor").never_says("git:");
}

#[test]
fn settings_from_afar_that_stop_project_hooks_are_named() {
    let project = wired(POLICY);
    for (value, code) in [("true", 1), (r#"["hooks"]"#, 1), (r#"["skills"]"#, 0)] {
        let text = format!(r#"{{"strictPluginOnlyCustomization": {value}}}"#);
        project.write("../home/.claude/remote-settings.json", text);
        doctor(&project).exits(code);
    }
}

#[test]
fn settings_that_git_ignores_fail_until_they_are_tracked() {
    let project = wired(POLICY);
    project.sh("git init -q; echo .claude > .gitignore").exits(0);
    doctor(&project).exits(1).says("ERROR git: git ignores .claude/settings.json");
    project.sh("git add -f .claude/settings.json; verify doctor").exits(0);
}

#[test]
fn a_state_folder_that_cannot_be_made_is_named() {
    let done = wired(POLICY).sh("VERIFY_STATE_DIR=$PWD/verify.toml/state verify doctor");
    done.exits(1).says("ERROR state: cannot write to");
}

#[test]
fn a_service_that_is_out_of_reach_fails_unless_checks_run_on_the_host() {
    let project = wired("[checks.unit]\ncommand = 'true'\ncontainer = 'php'");
    project.script("bin/docker", "echo 'Cannot connect to the Docker daemon' >&2; exit 1");
    project.sh("PATH=$PWD/bin:$PATH verify doctor").exits(1).says("ERROR services: ");
    project.sh("PATH=$PWD/bin:$PATH VERIFY_NO_CONTAINER=1 verify doctor").exits(0);
}

#[test]
fn unguarded_scripts_and_config_files_are_advice() {
    let project = wired(
        "checks.a.command = 'X=1 sh -e ci/test.sh src/main.sh --config=lint.yml; make locked.toml'\n\
         checks.b = { command = ['vendor/bin/phpunit'], dir = 'api' }\n\
         protect.watch = ['locked.toml']",
    );
    let files = "ci/test.sh src/main.sh lint.yml Makefile locked.toml api/phpunit.xml api/vendor/bin/phpunit";
    for file in files.split(' ') {
        project.write(file, "");
    }
    project.sh("git init -q; echo vendor > .gitignore").exits(0);
    let done = doctor(&project);
    let named = done.exits(0).stdout.lines().filter_map(|line| line.split_once(" depends on "));
    let named: Vec<_> = named.filter_map(|(_, rest)| rest.split(',').next()).collect();
    assert_eq!(named, ["Makefile", "api/phpunit.xml", "ci/test.sh", "lint.yml"]);
}

#[test]
fn a_start_in_another_folder_is_advised_against() {
    let done = wired(POLICY).sh("mkdir src; cd src; verify doctor");
    done.exits(0).says("NOTE start: started in [SANDBOX]/project/src,");
}

#[test]
fn a_budget_past_the_clients_cap_is_advice() {
    let project = wired(POLICY);
    project.write(USER, r#"{"env": {"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": "2"}}"#);
    doctor(&project).exits(0).says("NOTE budget: Claude Code allows 2 blocks in a row, not 4");
}

#[test]
fn the_last_hook_is_dated() {
    let project = wired(POLICY);
    open_turn(&project);
    doctor(&project).says("ok activity: a hook last ran ");
}

#[test]
fn a_command_that_cannot_fail_is_pointed_out() {
    let project = wired("checks.lint.command = 'lint || true'");
    doctor(&project).exits(0).says("NOTE policy: a part of the policy cannot work as meant");
}

#[test]
fn a_script_is_found_behind_a_launcher_or_a_change_of_folder() {
    let command = "timeout 5m ./a.sh&&uv run python b.py; (cd web && npm test)";
    let project = wired(&format!("checks.a.command = '{command}'"));
    let files = ["a.sh", "b.py", "web/package.json"];
    for file in files {
        project.write(file, "");
    }
    let done = doctor(&project);
    for file in files {
        done.says(&format!("depends on {file},"));
    }
}

#[test]
fn a_policy_that_git_ignores_fails() {
    let done = wired(POLICY).sh("git init -q; echo '*.toml' > .gitignore; verify doctor");
    done.exits(1).says("ERROR git: git ignores verify.toml");
}

#[test]
fn hooks_that_keep_their_state_elsewhere_fail() {
    let project = wired(POLICY);
    let elsewhere = project.outside.join("elsewhere");
    project.write(LOCAL, json!({"env": {"VERIFY_STATE_DIR": elsewhere}}).to_string());
    doctor(&project).exits(1).says("ERROR state: the settings' `env` puts the hooks' state in");
    project.verify(&["doctor", "--state-dir", elsewhere.to_str().unwrap()]).exits(0);
}

#[test]
fn a_test_check_that_fails_in_a_copy_is_named() {
    let policy = |command| {
        format!("checks.unit = {{ command = '{command}', kind = 'test', min_tests = 0 }}")
    };
    let project = wired(&policy("sh -e test.sh"));
    project
        .write("test.sh", ". src/total.sh; test $total = 100")
        .write("src/total.sh", "total=100");
    doctor(&project).exits(0).says("ok reruns: unit reruns in a copy");
    project.write("verify.toml", policy("test $(pwd -P) -ef ~/../project"));
    doctor(&project).exits(0).says("NOTE reruns: unit cannot be rerun");
}
