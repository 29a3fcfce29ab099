use crate::stack::{MOUNTED, Stack, compose_file};

/// Waits until the container has no `sleep 777`, and fails if that does not come.
const NO_SLEEPER: &str = "for _ in $(seq 50); do \
    docker compose exec -T app ps | grep -q 'sleep 777' || exit 0; sleep 0.2; done; exit 1";

#[test]
fn text_reaches_the_container_unchanged() {
    let stack = Stack::up(
        MOUNTED,
        r#"
        [checks.argv]
        command = ["./show", "$HOME 'é' *", "", "--x"]
        dir = "sub dir"
        env = { TEXT = "a \"b\"\n$c=d" }
        [checks.string]
        command = '''echo "$(id -u)" '$x' && echo two >&2 && cat && [ ! -t 1 ] && echo three'''
        container = { service = "app", user = "1234" }
        "#,
    );
    stack.script("sub dir/show", "printf '[%s]' \"$@\" \"$TEXT\" \"$PWD\"");
    stack.sh("echo input | verify run").exits(0);
    let shown = stack.read(".verify/logs/argv.log");
    assert_eq!(shown, "[$HOME 'é' *][][--x][a \"b\"\n$c=d][/app/sub dir]");
    assert_eq!(stack.read(".verify/logs/string.log"), "1234 $x\ntwo\nthree\n");
}

#[test]
fn the_table_form_names_files_and_a_profile_and_the_advice_keeps_them() {
    let stack = Stack::empty();
    stack.write("docker/test.yaml", compose_file("volumes: ['..:/app'], profiles: [test]"));
    stack.write("docker/.env", "COMPOSE_PROJECT_NAME=table-form").write("verify.toml",
        "[checks.unit]\ncommand = '[ -f /app/verify.toml ]'\ncontainer = { service = 'app', files = ['docker/test.yaml'], profile = 'test', workdir = '/app' }",
    );
    let stopped = stack.run();
    stopped.exits(3).says("`docker compose -f docker/test.yaml --profile test up -d app`");
    stack.follow(&stopped);
    stack.run().exits(0);
}

#[test]
fn a_failure_is_red_and_names_the_projects_path() {
    let check = "[checks.cc]\ncommand = 'echo \"$PWD/src/a.c:3:1: error: bad\"; exit 1'";
    let stack = Stack::up(MOUNTED, check);
    stack.write("src/a.c", "");
    stack.run().exits(1).says("ERROR cc: src/a.c:3 ");
}

#[test]
fn a_service_may_mount_only_the_folder_of_its_preset() {
    let stack = Stack::empty();
    stack.write("verify.toml", "extends = [{ preset = './api.toml', dir = 'api' }]").write(
        "api.toml",
        "[checks.cc]\ncommand = 'echo \"$PWD/src/a.c:3:1: error: bad\"; exit 1'\ncontainer = 'app'",
    );
    stack.write("api/compose.yaml", format!("name: preset-folder\n{}", compose_file(MOUNTED)));
    stack.write("api/src/a.c", "");
    stack.follow(stack.run().exits(3).says("`(cd api && docker compose up -d app)`"));
    stack.run().exits(1).says(": api/src/a.c:3 ");
}

#[test]
fn a_timeout_ends_the_process_inside() {
    let check = "[checks.slow]\ncommand = '''(trap '' TERM; sleep 777) & wait'''\ntimeout = '2s'";
    let stack = Stack::up(MOUNTED, check);
    stack.run().exits(1).says("timed out");
    stack.sh(NO_SLEEPER).exits(0);
}

#[test]
fn so_does_a_signal_even_one_that_verify_cannot_catch() {
    let stack = Stack::up(MOUNTED, "[checks.slow]\ncommand = 'sleep 777 & echo > started; wait'");
    stack.sh("mkfifo started").exits(0);
    for (signal, code) in [("TERM", 143), ("KILL", 137)] {
        stack.sh(&format!("verify run & read _ < started; kill -{signal} $!; wait $!")).exits(code);
        stack.sh(NO_SLEEPER).exits(0);
    }
}

#[test]
fn leftovers_end_with_their_check_and_those_of_a_set_up_step_with_the_run() {
    let stack = Stack::up(
        MOUNTED,
        "[checks.server]\ncommand = 'sleep 777 >/dev/null 2>&1 & echo $! > /tmp/pid'
         [checks.client]\ncommand = 'kill -0 $(cat /tmp/pid) && { sleep 777 & }'\nneeds = ['server']",
    );
    stack.run().exits(0);
    stack.sh(NO_SLEEPER).exits(0);

    stack.policy(
        "[checks.server]\ncommand = 'sleep 777 >/dev/null 2>&1 &'
         [checks.client]\ncommand = 'echo > started; sleep 777'\nneeds = ['server']",
    );
    stack.sh("mkfifo started; verify run & read _ < started; kill -KILL $!; wait $!").exits(137);
    stack.sh(NO_SLEEPER).exits(0);
}

#[test]
fn a_set_up_step_may_start_the_service() {
    let stack = Stack::stopped(
        MOUNTED,
        "[checks.up]\ncommand = 'docker compose up -d app'\ncontainer = false
         [checks.unit]\ncommand = '[ $PWD = /app ]'\nneeds = ['up']",
    );
    stack.run().exits(0);
}

#[test]
fn the_service_is_looked_up_once_for_all_checks() {
    let checks = ["a", "b", "c"].map(|name| format!("[checks.{name}]\ncommand = 'true'\n"));
    let stack = Stack::up(MOUNTED, &checks.concat());
    stack.script("bin/docker", "echo $1 >> calls; PATH=${PATH#*:} exec docker \"$@\"");
    stack.sh("PATH=$PWD/bin:$PATH verify run").exits(0);
    assert_eq!(stack.read("calls"), "compose\ncontainer\nexec\nexec\nexec\n");
    stack.sh("rm calls; PATH=$PWD/bin:$PATH verify run").exits(0);
    assert_eq!(stack.read("calls"), "container\nexec\nexec\nexec\n");
}

#[test]
fn a_remembered_container_is_dropped_when_compose_would_name_another() {
    let stack = Stack::up(MOUNTED, "[checks.unit]\ncommand = 'true'");
    stack.sh("verify run; docker compose up -d --force-recreate; verify run").exits(0);
    stack.sh("COMPOSE_PROJECT_NAME=other verify run").exits(3);
    stack.sh("echo COMPOSE_PROJECT_NAME=other > .env; verify run").exits(3);
    stack.sh("rm .env; echo 'name: other' >> compose.yaml; verify run").exits(3);
}
