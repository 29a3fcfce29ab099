//! Looks at a project and proposes its first `verify.toml`.

mod comparison;
mod compose;
mod ecosystems;
mod preset;
mod render;
mod stack;

use std::path::Path;

use crate::automation::{self, Files, Folder};
use crate::policy::RelPath;
use ecosystems::{ECOSYSTEMS, Ecosystem};
use stack::{Choice, Off, Stack};

/// Where the `#:schema` line of a new policy points, inside the work folder.
///
/// With `.json` at its end, `prettier --check .` would judge it.
pub const SCHEMA_FILE: &str = "schema";

/// How far below the root a project is looked for.
const DEPTH: usize = 3;

/// Manifests in these belong to someone else's code, or to none that is shipped.
const ASIDE: [&str; 20] = [
    "node_modules",
    "vendor",
    "venv",
    "third_party",
    "example",
    "examples",
    "samples",
    "templates",
    "docs",
    "test",
    "tests",
    "testdata",
    "fixtures",
    "fuzz",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "demo",
    "playground",
];

#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    /// The command that runs the tests, in place of any detection.
    pub command: Option<&'a str>,
    pub no_container: bool,
    /// The value of `COMPOSE_FILE`.
    pub compose_files: Option<&'a str>,
}

#[derive(Debug)]
pub struct Proposal {
    pub policy: String,
    /// One line for each stack that was found.
    pub found: Vec<String>,
    /// One line for each stack, and each check of the CI, that the policy lacks.
    pub left_out: Vec<String>,
    /// What the user has to do before the checks can pass.
    pub advice: Vec<String>,
}

/// `None` when nothing in the project says how to check it.
pub fn propose(root: &Path, options: Options) -> Option<Proposal> {
    let files = Files::new();
    let automation = automation::read(&Folder::new(root, &files, &[]));
    let top = Folder::new(root, &files, &automation);
    let found = match options.command {
        Some(command) => vec![ecosystems::with_command(&top, "test", command)],
        None => detect(&top, options),
    };
    let (mut stacks, mut idle): (Vec<_>, Vec<_>) = found.into_iter().partition(Stack::has_checks);
    if stacks.is_empty() {
        let mut first = idle.drain(..idle.len().min(1)).next()?;
        first.expect_tests();
        stacks.push(first);
    }
    let mut advice: Vec<_> = stacks.iter().flat_map(Stack::advice).collect();
    if options.command.is_none() {
        advice.extend(comparison::guessed_tests(&top, &stacks));
    }
    advice.dedup();
    let mut left_out: Vec<_> = idle.iter().map(Stack::to_string).collect();
    left_out.extend(comparison::left_out(&top, &stacks));
    Some(Proposal {
        policy: render::policy(&top, &stacks, &left_out),
        found: stacks.iter().map(Stack::to_string).collect(),
        left_out,
        advice,
    })
}

fn detect(top: &Folder, options: Options) -> Vec<Stack> {
    let mut found: Vec<(&Ecosystem, Stack)> = Vec::new();
    for folder in top.subfolders(DEPTH).filter(|folder| !is_aside(&folder.path)) {
        for ecosystem in ECOSYSTEMS.iter().filter(|ecosystem| (ecosystem.is_in)(&folder)) {
            let around: Vec<_> = (found.iter())
                .filter(|(outer, stack)| {
                    outer.name == ecosystem.name && folder.path.starts_with(&stack.folder)
                })
                .map(|(_, stack)| stack)
                .collect();
            let is_part = !around.is_empty() && !(ecosystem.stands_alone)(&folder);
            if is_part && around.iter().any(|outer| outer.has_tests()) {
                continue;
            }
            let mut stack = inspect(&folder, ecosystem, options);
            if is_part {
                leave_to(&around, &mut stack);
            }
            if !is_part || stack.has_checks() {
                found.push((ecosystem, stack));
            }
        }
    }
    let mut stacks: Vec<_> = found.into_iter().map(|(_, stack)| stack).collect();
    if !stacks.iter().any(|stack| stack.has_tests() && stack.folder.is_root()) {
        stacks.extend(ecosystems::by_task_runner(top, &stacks));
    }
    stacks
}

fn inspect(folder: &Folder, ecosystem: &Ecosystem, options: Options) -> Stack {
    let service = compose::service(folder, ecosystem, options.compose_files);
    let service = service.filter(|_| !options.no_container);
    let folder = folder.clone().in_container(service.is_some());
    let mut stack = Stack { service, ..(ecosystem.inspect)(&folder) };
    comparison::adopt(&mut stack, &folder, ecosystem);
    comparison::try_guessed_linters(&mut stack, &folder);
    stack
}

/// Turns off the checks of a workspace's member that the workspace runs for all.
fn leave_to(around: &[&Stack], member: &mut Stack) {
    let outer: Vec<&Choice> = around.iter().flat_map(|stack| &stack.checks).collect();
    for check in &mut member.checks {
        if outer.iter().any(|other| other.name == check.name && other.is_on()) {
            check.off = Some(Off::Unused);
        }
    }
}

fn is_aside(folder: &RelPath) -> bool {
    folder.as_str().split('/').any(|name| name.starts_with(['.', '_']) || ASIDE.contains(&name))
}
