//! When Stop may take the agent's own run for its own.

use serde_json::json;

use super::client::{Client, TWEAK};

fn runs_at_stop(script: &str, act: impl Fn(&Client)) -> usize {
    let client = Client::new("");
    client.bash(TWEAK);
    act(&client);
    let before = client.runs();
    client.hook_through(script, "Stop", json!({})).exits(0).says("OK verify");
    client.verify(&["status"]).exits(0);
    client.runs() - before
}

#[test]
fn a_complete_run_of_the_same_tree_is_not_run_again() {
    assert_eq!(runs_at_stop("verify hook claude", |client| _ = client.bash("verify run")), 0);
    for command in [
        "cd src && verify run 2>&1 | tail -1",
        "echo more >> src/notes; verify run",
        "verify run; git commit -qam x",
    ] {
        assert_eq!(
            runs_at_stop("verify hook claude", |client| _ = client.bash(command)),
            0,
            "{command}"
        );
    }
    assert_eq!(runs_at_stop("verify hook claude", |client| _ = client.verify(&["run"])), 0);
    let then_look = |client: &Client| _ = (client.bash("verify run"), client.bash("git status"));
    assert_eq!(runs_at_stop("verify hook claude", then_look), 0);
}

#[test]
fn anything_else_is() {
    let hook = "verify hook claude";
    for command in
        ["X=1 verify run", "verify run unit", "verify run --fast", "echo 'OK verify (unit)'"]
    {
        assert_eq!(runs_at_stop(hook, |client| _ = client.bash(command)), 1, "{command}");
    }
    assert_eq!(
        runs_at_stop(hook, |client| _ = (client.bash("verify run"), client.bash("sleep 0"))),
        1
    );
    assert_eq!(runs_at_stop(hook, |client| _ = (client.bash("verify run"), client.sh(TWEAK))), 1);
    assert_eq!(
        runs_at_stop("CI=true verify hook claude", |client| _ = client.bash("verify run")),
        1
    );
}

#[test]
fn the_agents_commands_leave_the_approved_state_alone() {
    let client = Client::new("");
    client.bash("echo true > check.sh");
    let state = "cd $VERIFY_STATE_DIR; cksum worktrees/*/turns.json worktrees/*/archive-* conversations/*/*";
    let script = format!(
        "({state}) > ~/a; ! verify run; verify restore; verify escalate why; {state} | cmp - ~/a"
    );
    client.bash(&script).exits(0).says("restored check.sh");
    client.stop().says("escalated: why");
}
