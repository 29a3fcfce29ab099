//! Never a green from code other than this worktree's.

use crate::project::Done;
use crate::stack::{MOUNTED, Stack, compose_file};

const CHECK: &str = "[checks.unit]\ncommand = 'grep good src/state'\n";
const COMMIT: &str = "git init -q; git add .; git commit -qm start";

fn sound(keys: &str) -> Stack {
    let stack = Stack::stopped(keys, CHECK);
    stack.write("src/state", "good");
    stack
}

#[test]
fn a_folder_above_or_a_link_to_the_worktree_will_do() {
    sound("volumes: ['..:/all']").sh("docker compose up -d; verify run").exits(0);
    let linked = sound("volumes: ['../link:/app']");
    linked.sh("ln -s \"$PWD\" ../link; docker compose up -d; cd ../link; verify run").exits(0);
}

#[test]
fn a_link_that_led_elsewhere_when_the_service_started_will_not() {
    let stack = sound("volumes: ['../link:/app']");
    stack
        .sh("cp -R . ../copy; ln -s copy ../link; docker compose up -d; echo bad > src/state")
        .exits(0);
    stack.run().exits(3).says("does not mount this worktree");
    let relinked = stack.sh("ln -sfn \"$PWD\" ../link; verify run");
    stack.follow(relinked.exits(3).says("does not see this worktree's files"));
    stack.run().exits(1);
}

#[test]
fn a_volume_may_cover_dependencies_but_not_source_code() {
    let stack = sound("volumes: ['.:/app', '/app/vendor', '/app/src']");
    stack.write("vendor/lib", "text").write(".gitignore", "/vendor/");
    stack
        .sh("docker compose up -d; verify run")
        .exits(3)
        .says("mounts other content over src/state");
    stack.write("compose.yaml", compose_file("volumes: ['.:/app', '/app/vendor']"));
    stack.sh("docker compose down; docker compose up -d; verify run").exits(0);
}

#[test]
fn a_file_of_the_project_may_cover_another_but_a_folder_may_not() {
    let stack = sound("volumes: ['.:/app', './src:/app/src', './old/settings:/app/settings']");
    stack.write("settings", "host").write("old/settings", "container").write("old/state", "good");
    stack.sh("docker compose up -d; verify run").exits(0);
    stack.write("compose.yaml", compose_file("volumes: ['.:/app', './old:/app/src']"));
    let done = stack.sh("docker compose up -d; echo bad > src/state; verify run");
    done.exits(3).says("mounts other content over src/state");
}

#[test]
fn a_pass_on_code_that_was_not_yet_synced_is_not_reused() {
    let stack = sound("");
    let keys = "inputs = ['src']\ncontainer = { service = 'app', mounted = false }";
    let sync = "docker compose cp src app:/app/";
    stack.policy(&format!("{CHECK}{keys}"));
    stack.sh(&format!("docker compose up -d; {sync}; echo bad > src/state; verify run")).exits(0);
    stack.sh(&format!("{sync}; verify run")).exits(1);
}

#[test]
fn a_worktree_of_the_agent_runs_its_own_code_in_the_main_service() {
    let stack = sound(MOUNTED);
    stack.sh(&format!("{COMMIT}; git worktree add -q .claude/worktrees/fix")).exits(0);
    let in_worktree = |script: &str| stack.sh(&format!("cd .claude/worktrees/fix; {script}"));
    stack.follow(in_worktree("verify run").exits(3).says("is not running"));
    in_worktree("verify run").exits(0);
    in_worktree("echo bad > src/state; verify run").exits(1);
    let with_workdir = "echo \"container = { service = 'app', workdir = '/app' }\" >> verify.toml";
    in_worktree(&format!("{with_workdir}; verify run")).exits(1);
    stack.run().exits(0);
}

#[test]
fn a_worktree_elsewhere_is_told_what_to_do() {
    let stack = sound(MOUNTED);
    stack.write("compose.yaml", format!("name: elsewhere\n{}", compose_file(MOUNTED)));
    stack.sh(&format!("{COMMIT}; docker compose up -d; git worktree add -q ../fix")).exits(0);
    let done = stack.sh("cd ../fix; echo bad > src/state; verify run");
    done.exits(3).says("not of this worktree").says("COMPOSE_PROJECT_NAME");
    let own_service = "echo COMPOSE_PROJECT_NAME=elsewhere-fix > .env; docker compose up -d app";
    stack.sh(&format!("cd ../fix; {own_service}; verify run")).exits(1);
}

#[test]
fn copied_code_counts_only_if_the_policy_says_so_and_only_in_its_checkout() {
    let stack = sound("");
    stack.write("compose.yaml", format!("name: copied\n{}", compose_file("")));
    stack.sh("docker compose up -d; docker compose cp src app:/app/").exits(0);
    stack.run().exits(3).says("set `mounted = false`");
    stack
        .policy(&format!("{CHECK}container = {{ service = 'app', mounted = false }}"))
        .run()
        .exits(0);
    let worktree = "git worktree add -q .claude/worktrees/fix; cd .claude/worktrees/fix";
    stack.sh(&format!("{COMMIT}; {worktree}; verify run")).exits(3).says("not of this worktree");
}

/// Puts first on the PATH a client that shows each mount's source as Docker Desktop does on WSL2.
fn hiding_sources(stack: &Stack, script: &str) -> Done {
    let client = r#"#!/bin/sh
        PATH=${PATH#*:}
        [ "$2" = inspect ] || exec docker "$@"
        docker "$@" | sed 's|"Source": "/[^"]*"|"Source": "/run/desktop/mnt/host/wsl/bind-mounts/9f2c"|'"#;
    stack.write("../hiding/docker", client);
    stack.sh(&format!("chmod +x ../hiding/docker; PATH=$PWD/../hiding:$PATH; {script}"))
}

#[test]
fn a_source_that_the_engine_hides_is_proven_by_a_file() {
    let stack = sound("volumes: ['.:/app', './src:/app/src', './old/settings:/app/settings']");
    stack.write("settings", "host").write("old/settings", "container");
    hiding_sources(&stack, "docker compose up -d; verify run; test \"$(ls -A src)\" = state")
        .exits(0);
    hiding_sources(&stack, "echo bad > src/state; verify run").exits(1);
}

#[test]
fn a_hidden_source_is_not_taken_on_the_compose_files_word() {
    for (started_with, cause) in [
        ("volumes: ['../copy:/app']", "does not mount this worktree"),
        ("volumes: ['.:/app', '../copy/src:/app/src']", "mounts other content over src/state"),
    ] {
        let stack = sound(started_with);
        stack.sh("cp -R . ../copy; docker compose up -d; echo bad > src/state").exits(0);
        stack.write("compose.yaml", compose_file("volumes: ['.:/app', './src:/app/src']"));
        hiding_sources(&stack, "verify run").exits(3).says(cause);
    }
}

#[test]
fn the_lock_holds_where_sources_are_hidden() {
    let stack = sound(MOUNTED);
    stack.policy(&format!("{CHECK}[protect]\ntests = ['tests']")).write("tests/a", "");
    let run = "VERIFY_LOCK_TESTS=1 verify run";
    let unlocked = hiding_sources(&stack, &format!("docker compose up -d; {run}"));
    stack.follow(unlocked.exits(0).says("mount is not in force"));
    hiding_sources(&stack, run).exits(0).never_says("not in force");
}

#[test]
fn the_env_file_and_the_project_pick_the_container() {
    let stack = sound("volumes: ['${CODE:?}:/app']");
    let keys = "container = { env_file = 'ci env', project = 'named' }";
    stack.policy(&format!("{CHECK}{keys}")).write("ci env", "CODE=.\n");
    stack.sh("CODE=. docker compose up -d").exits(0);
    stack.follow(stack.run().exits(3).says("--env-file 'ci env' -p named up -d app"));
    stack.run().exits(0);
    let elsewhere = stack.sh("cp -R . ../copy; cd ../copy; verify run");
    elsewhere.exits(3).says("remove `project`").says("of its own in ci env");
}
