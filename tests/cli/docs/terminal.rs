//! What the reference promises of errors and pipes.

use std::process::Stdio;

use crate::project::Project;

const RED: &str = "[checks.unit]\ncommand = 'echo boom; false'\n";

#[test]
fn each_error_says_what_to_do_next() {
    let project = Project::new(RED);
    for mistake in [
        "verify run nope",
        "verify run --base nope",
        "verify log nope",
        "verify config nope",
        "verify accept nope",
        "verify escalate why",
        "verify init",
        "verify gen compose",
        "verify gen man --out verify.toml/man",
        "verify phase red --state-dir verify.toml/state",
        "VERIFY_JOBS=many verify run",
        "cd ..; verify status",
    ] {
        let done = project.sh(mistake);
        assert!(done.code >= 2 && done.stderr.contains("help: "), "{mistake}: {done}");
    }
    project.verify(&["run", "--jobs", "0"]).exits(2).says("give a whole number, 1 or more");
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let project = Project::new(RED);
    for (arguments, code) in [
        ("run", 1),
        ("run --format json", 1),
        ("status", 1),
        ("log", 0),
        ("log unit", 0),
        ("config", 0),
        ("gen claude", 0),
        ("gen schema", 0),
        ("gen man", 0),
        ("gen completions zsh", 0),
        ("--help", 0),
    ] {
        let (reader, writer) = verify_first::platform::process::pipe().unwrap();
        drop(reader);
        let mut command = project.command("verify");
        command.args(arguments.split(' ')).stdin(Stdio::null()).stdout(writer);
        assert_eq!(project.done(&command.output().unwrap()).exits(code).stderr, "", "{arguments}");
    }
}
