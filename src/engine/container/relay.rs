//! Runs a check through `docker exec`, and tells its exit code from the engine's.

use std::path::Path;

use super::docker::docker;
use super::mounts::Place;
use crate::engine::before;
use crate::engine::plan::Step;
use crate::exec::{Invocation, Leftovers, argv, ending_script};

const SCRIPT: &str = include_str!("relay.sh");

/// What the script said of the check.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Word {
    /// `group` is the process group of what a set-up step left running.
    Exited {
        code: i32,
        group: Option<u32>,
    },
    OtherCode,
    NoFolder,
}

/// `proof` is a file that exists in the container only if it sees this very worktree.
pub fn running(
    step: &Step,
    id: &str,
    place: &Place,
    proof: Option<&str>,
    root: &Path,
) -> Invocation {
    let mut invocation = shell(id, options(step), &[], root);
    invocation.args.extend(script(step, place, proof, step.is_needed, root));
    invocation
}

/// The step's user and variables, for `docker exec` or `docker compose run`.
pub fn options(step: &Step) -> impl Iterator<Item = String> {
    let variables = step.check.env.iter().map(|(name, value)| format!("--env={name}={value}"));
    user(step).chain(variables)
}

/// What follows `/bin/sh -c`. With `spares`, what the step leaves running is not ended.
pub fn script(
    step: &Step,
    place: &Place,
    proof: Option<&str>,
    spares: bool,
    root: &Path,
) -> Vec<String> {
    let spare = if spares { "spare" } else { "" };
    let script = [SCRIPT, "sh", &place.workdir, proof.unwrap_or_default(), spare];
    [script.map(String::from).into(), argv(&before::command(step, root))].concat()
}

fn user(step: &Step) -> impl Iterator<Item = String> {
    step.user().map(|user| format!("--user={user}")).into_iter()
}

/// Ends a process group that [`running`] spared.
pub fn ending(step: &Step, id: &str, group: u32, root: &Path) -> Invocation {
    let script = ending_script(group, Leftovers::GRACE);
    shell(id, user(step), &[&script], root)
}

/// Prints the mounts that the container's kernel has now.
pub fn listing_mounts(id: &str, root: &Path) -> Invocation {
    let script = r#"while read -r line; do printf '%s\n' "$line"; done </proc/mounts"#;
    shell(id, std::iter::empty(), &[script], root)
}

/// Prints `yes` or `no` for each of `files`: whether the container has it.
pub fn finding<'a>(id: &str, files: impl Iterator<Item = &'a Path>, root: &Path) -> Invocation {
    let script = r#"for file; do if [ -e "$file" ]; then echo yes; else echo no; fi; done"#;
    let mut invocation = shell(id, ["--user=0".to_owned()].into_iter(), &[script, "sh"], root);
    invocation.args.extend(files.map(|file| file.to_string_lossy().into_owned()));
    invocation
}

fn shell(
    id: &str,
    options: impl Iterator<Item = String>,
    script: &[&str],
    root: &Path,
) -> Invocation {
    let mut invocation = docker(root, ["exec", "--interactive", "--workdir=/"]);
    invocation.args.extend(options);
    invocation.args.extend([id, "/bin/sh", "-c"].iter().chain(script).map(|&word| word.to_owned()));
    invocation
}

/// Finds the script's line among what the client wrote to standard error.
pub fn word(client_said: &str) -> Option<Word> {
    let said = client_said.lines().find_map(|line| line.strip_prefix("verify: "))?;
    let mut words = said.split_whitespace();
    match words.next()? {
        "other-code" => Some(Word::OtherCode),
        "no-folder" => Some(Word::NoFolder),
        _ => Some(Word::Exited {
            code: words.next()?.parse().ok()?,
            group: words.next().and_then(|group| group.parse().ok()),
        }),
    }
}
