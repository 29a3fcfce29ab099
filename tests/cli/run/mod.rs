//! `verify run`. Checks meet through named pipes, so that no test depends on timing.

mod before;
mod deadline;
mod direct;
mod docker_faults;
mod logs;
mod output;
mod processes;
mod quarantine;
mod red_phase;
mod reuse;
mod scheduling;
mod summaries;
mod verdicts;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::project::{Done, Project};

/// A project whose only check, `unit`, runs `command` and has the further `keys`.
fn one_check(command: &str, keys: &str) -> Project {
    Project::new(&format!("[checks.unit]\ncommand = '''{command}'''\n{keys}"))
}

fn run(project: &Project) -> Done {
    project.verify(&["run"])
}

/// Starts `verify run` and returns once a check has written a line to the pipe `started`.
fn start(project: &Project, args: &[&str]) -> Child {
    project.sh("rm -f started; mkfifo started").exits(0);
    let mut command = project.command("verify");
    command.arg("run").args(args).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    let pipe = std::fs::File::open(project.root.join("started")).unwrap();
    BufReader::new(pipe).read_line(&mut String::new()).unwrap();
    child
}

fn wait(project: &Project, child: Child) -> Done {
    project.done(&child.wait_with_output().unwrap())
}

/// A project whose test check prints `output` and exits with `code`.
fn replaying(output: &str, code: i32, keys: &str) -> Project {
    let project = one_check(&format!("cat output; exit {code}"), &format!("kind = 'test'\n{keys}"));
    project.write("output", output);
    project
}
