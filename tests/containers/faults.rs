//! Each of these is "could not run", with a command that really mends it.

use crate::stack::{MOUNTED, Stack};

const CHECK: &str = "[checks.unit]\ncommand = 'true'\n";

#[test]
fn no_daemon() {
    let stack = Stack::stopped(MOUNTED, CHECK);
    let done = stack.sh("DOCKER_HOST=unix://$HOME/absent.sock verify run");
    done.exits(3).says("ERROR unit: could not run: the Docker daemon is not running");
}

#[test]
fn a_service_that_was_never_started_or_is_stopped_or_paused() {
    let stack = Stack::stopped(MOUNTED, CHECK);
    let advice = "service \"app\" is not running; start it with `docker compose up -d app`\n";
    stack.follow(stack.run().exits(3).says(advice));
    stack.follow(stack.sh("docker compose stop; verify run").exits(3).says(advice));
    stack.follow(stack.sh("docker compose pause; verify run").exits(3).says("is paused"));
    stack.run().exits(0);
}

#[test]
fn a_service_that_stops_during_the_check() {
    let stack = Stack::up(MOUNTED, "[checks.unit]\ncommand = 'echo > started; sleep 600'");
    let done =
        stack.sh("mkfifo started; verify run & read _ < started; docker compose kill; wait $!");
    done.exits(3).says("stopped during the check; start it with `docker compose up -d app`");
}

#[test]
fn an_unknown_service_or_no_compose_file() {
    let stack = Stack::stopped(MOUNTED, &format!("{CHECK}container = 'php'"));
    stack.run().exits(3).says("the Compose file has no service \"php\"");
    stack.sh("rm compose.yaml; verify run").exits(3).says("there is no Compose file");
}

#[test]
fn a_missing_program_folder_or_user() {
    let stack = Stack::up(
        MOUNTED,
        "[checks.string]\ncommand = 'phpunit --all'
         [checks.argv]\ncommand = ['vendor/bin/phpunit']
         [checks.folder]\ncommand = 'true'\ndir = 'front'
         [checks.user]\ncommand = 'true'\ncontainer = { service = 'app', user = 'www-data' }",
    );
    let done = stack.run();
    done.exits(3).says("string: could not run: phpunit: not found; install it in service \"app\"");
    done.says("argv: could not run: vendor/bin/phpunit: not found");
    done.says("folder: could not run: cannot enter /app/front");
    done.says("user: could not run: ").says("www-data");
}

#[test]
fn a_check_that_sounds_like_the_engine_is_still_red() {
    let command = "echo verify: exit 0 >&2; echo Cannot connect to the Docker daemon >&2; exit 126";
    Stack::up(MOUNTED, &format!("[checks.unit]\ncommand = '{command}'")).run().exits(1);
}
