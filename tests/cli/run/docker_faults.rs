//! What needs no engine. `tests/containers` has the rest.

use super::one_check;
use crate::project::{Done, Project};

/// Runs with nothing on the PATH but the project's `bin/`.
fn run_alone(project: &Project, args: &[&str]) -> Done {
    project.finish(project.command("verify").args(args).env("PATH", project.root.join("bin")), b"")
}

#[test]
fn without_docker_a_container_check_runs_only_with_no_container() {
    let project = one_check("true", "container = 'php'");
    run_alone(&project, &["run"]).exits(3).says("could not run: docker is not installed");
    run_alone(&project, &["run", "--no-container"]).exits(0);
}

#[test]
fn a_client_that_fails_is_never_a_red_check() {
    for (said, advice) in [
        ("permission denied while trying to connect to the Docker daemon socket", "usermod"),
        ("docker: unknown command: docker compose", "install the Compose plugin"),
        ("yaml: line 3: did not find expected key", "docker: yaml: line 3"),
    ] {
        let project = one_check("true", "container = 'php'");
        project.script("bin/docker", &format!("echo '{said}' >&2; exit 1"));
        run_alone(&project, &["run"]).exits(3).says(advice);
    }
}

#[test]
fn a_client_that_warns_a_lot_is_heard_to_its_end() {
    let project = one_check("true", "container = 'php'");
    let warn = "i=0; while [ $((i += 1)) -lt 5000 ]; do echo 'WARN a variable is not set'; done";
    project.script("bin/docker", &format!("exec >&2; {warn}; echo 'no such service: php'; exit 1"));
    run_alone(&project, &["run"]).exits(3).says("the Compose file has no service");
}

#[test]
fn gen_compose_needs_a_container() {
    run_alone(&one_check("true", ""), &["gen", "compose"])
        .exits(2)
        .says("no check runs in a container");
}
