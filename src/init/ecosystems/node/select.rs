//! How a test script's runner is started on some files alone.

use super::build;
use crate::automation::Folder;
use crate::automation::{self, shell};
use crate::init::stack::{Selection, line};

const NAMED_AS_TESTS: &str = "**/*.{test,spec}.{*[jt]s,[jt]sx}";

/// Each runner, and the arguments that have it run just these files, once, with no threshold.
const RUNNERS: [(&str, &str); 6] = [
    // Without the option, Jest reads each path as a regex.
    ("jest", "--coverage=false --runTestsByPath {files}"),
    ("vitest", "--run --coverage.enabled=false {files}"),
    ("mocha", "{files}"),
    ("ava", "{files}"),
    ("node --test", "{files}"),
    ("bun test", "./{files}"),
];

/// `None` unless `command` starts one runner, after nothing that could build what the tests load.
///
/// `start` gives the words that start an installed program.
pub fn selection(
    folder: &Folder,
    command: &str,
    start: impl Fn(&str) -> String,
) -> Option<Selection> {
    let calls = automation::calls(folder, command);
    let mut runners = calls.iter().filter(|call| !call.is_linter());
    let call = runners.next().filter(|call| call.dir == folder.path && runners.next().is_none())?;
    let (_, files) = RUNNERS.iter().find(|(runner, _)| call.is(runner))?;
    if call.arguments.iter().any(|word| shell::is_variable(word))
        || build::is_started_by(folder, command)
    {
        return None;
    }
    let targets = call.targets(folder);
    let is_dropped =
        |it: &String| targets.contains(it) || it.starts_with("--coverage") || it == "--run";
    let options: Vec<_> = call.groups().into_iter().filter(|group| !is_dropped(group)).collect();
    let program = match call.start[0].as_str() {
        runtime @ ("node" | "bun") => runtime.to_owned(),
        program => start(program),
    };
    let words = [&call.variables[..], &[program], &call.start[1..], &options].concat();
    let files = if options.contains(&"run".to_owned()) {
        files.replace("--run ", "")
    } else {
        (*files).into()
    };
    Some(Selection::Own {
        files: globs(&targets),
        command: format!("{} {files}", line("", &words)),
    })
}

/// A glob in the script names test files. In a folder, only a file's name tells a test from a helper.
fn globs(targets: &[String]) -> Vec<String> {
    let glob = |target: &String| match shell::unquoted(target).trim_end_matches('/') {
        file if file
            .rsplit('/')
            .next()
            .is_some_and(|name| name.trim_start_matches('.').contains('.')) =>
        {
            file.to_owned()
        }
        folder => format!("{folder}/{NAMED_AS_TESTS}"),
    };
    if targets.is_empty() {
        vec![NAMED_AS_TESTS.to_owned()]
    } else {
        targets.iter().map(glob).collect()
    }
}
