use crate::project::Done;
use crate::stack::{MOUNTED, Stack};

const POLICY: &str = "[checks.unit]\ncommand = 'true'
[protect]
tests = ['tests/**', 'packages/*/spec', 'absent/**', 'src/*_test.go']
paths = ['absent.neon', 'phpunit.xml']
except = ['tests/generated']";

const NOT_IN_FORCE: &str = "NOTE the read-only mount is not in force";

fn stopped() -> Stack {
    let stack = Stack::stopped(MOUNTED, POLICY);
    for file in
        ["tests/a", "tests/generated/a", "packages/p/spec/a", "src/a_test.go", "phpunit.xml"]
    {
        stack.write(file, "text");
    }
    stack
}

fn locked_run(stack: &Stack) -> Done {
    stack.sh("VERIFY_LOCK_TESTS=1 verify run")
}

/// The folders, of some, in which the service can write.
fn writable(stack: &Stack) -> String {
    let each = "for d in tests tests/generated packages/p/spec src; do touch $d/a && echo $d; done";
    stack.sh(&format!("docker compose exec -T app sh -c '{each}'")).stdout.replace('\n', " ")
}

#[test]
fn the_override_locks_whole_folders_and_creates_nothing() {
    let stack = stopped();
    let listing = || stack.sh("find . -name .verify -prune -o -print | sort").stdout;
    let before = listing();
    stack.sh("verify gen compose --print; [ ! -e .verify ]").exits(0).says("read_only: true");
    let written = stack.sh("DOCKER_HOST=unix://$HOME/absent.sock verify gen compose");
    let command = written.exits(0).stdout.lines().last().unwrap().trim();
    assert_eq!(command, "docker compose -f compose.yaml -f .verify/compose.lock.yaml up -d app");
    stack.sh(command).exits(0);
    assert_eq!(listing(), before);
    assert_eq!(writable(&stack), "tests/generated src ");
}

#[test]
fn a_locked_run_says_when_the_mount_is_gone_and_its_advice_brings_it_back() {
    let stack = stopped();
    stack.follow(locked_run(&stack).exits(3).says("is not running"));
    locked_run(&stack).exits(0).never_says("NOTE");

    stack.sh("docker compose up -d").exits(0);
    assert!(writable(&stack).starts_with("tests tests/"));
    stack.run().exits(0).never_says("NOTE");
    stack.follow(locked_run(&stack).exits(0).says(NOT_IN_FORCE));
    locked_run(&stack).never_says("NOTE");

    // The engine still lists this mount.
    stack.sh("cp -R tests new; rm -r tests; mv new tests").exits(0);
    stack.follow(locked_run(&stack).says(NOT_IN_FORCE));
    assert_eq!(writable(&stack), "tests/generated src ");
}

#[test]
fn the_advice_keeps_the_files_that_compose_would_have_read() {
    let stack = stopped();
    stack.write("compose.override.yaml", "services: { app: { volumes: ['./tests:/also'] } }");
    stack.follow(locked_run(&stack).says("-f compose.yaml -f compose.override.yaml -f .verify/"));
    stack.sh("docker compose exec -T app touch /also/a").says("Read-only");

    stack.sh("docker compose down; mv compose.override.yaml dev.yaml").exits(0);
    stack.write(".env", "COMPOSE_FILE=compose.yaml:dev.yaml");
    locked_run(&stack).says("-f compose.yaml -f dev.yaml -f .verify/");

    stack.sh("docker compose up -d; rm .env").exits(0);
    locked_run(&stack).says("-f compose.yaml -f dev.yaml -f .verify/");
}

#[test]
fn locking_a_worktree_keeps_the_lock_of_the_main_checkout() {
    let stack = stopped();
    stack.sh("git init -q; git add .; git commit -qm start").exits(0);
    stack.follow(&locked_run(&stack));
    stack.sh("git worktree add -q .claude/worktrees/fix").exits(0);
    let in_worktree = || stack.sh("cd .claude/worktrees/fix; VERIFY_LOCK_TESTS=1 verify run");
    stack.follow(in_worktree().says(NOT_IN_FORCE));
    in_worktree().exits(0).never_says("NOTE");
    locked_run(&stack).exits(0).never_says("NOTE");
}
