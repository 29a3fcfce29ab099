//! Compares the chosen checks with the CI's: its linters are taken in, guesses are tried, and the
//! rest is named.

use super::ecosystems::Ecosystem;
use super::stack::{Choice, Off, Stack, line};
use crate::automation::{self, Call, Role, shell};
use crate::automation::{Folder, regex};
use crate::policy::RelPath;

const LONGEST_LINE: usize = 100;

/// Adds each linter that the CI runs in the stack's folder and the stack's checks do not.
pub fn adopt(stack: &mut Stack, folder: &Folder, ecosystem: &Ecosystem) {
    let mut taken = calls_of(stack, folder, |check| check.off != Some(Off::Unused));
    for call in folder.ci_calls().filter(|call| call.is_linter()) {
        let Some((tool, arguments)) = call.tool.zip(call.portable_arguments()) else { continue };
        let has_name = stack.checks.iter().any(|check| check.name == tool.name);
        if has_name || taken.iter().any(|own| own.tool == call.tool) {
            continue;
        }
        let program = &call.start[0];
        let start = match tool.ecosystem {
            "" => folder.has_program(program).then(|| program.clone()),
            name if name == ecosystem.name => (ecosystem.start)(folder, program),
            _ => continue,
        };
        let command =
            line(start.as_ref().unwrap_or(program), &[&call.start[1..], &arguments].concat());
        let check = Choice::new(tool.name).running(command);
        stack.checks.push(check.only_if(Off::NotInstalled, || start.is_some()));
        taken.push(call.clone());
    }
}

/// Turns off each linter that fails on the code as it is, unless the CI holds the code to it.
pub fn try_guessed_linters(stack: &mut Stack, folder: &Folder) {
    let is_in_ci = |check: &Choice| {
        let calls = calls_of_check(stack, folder, check);
        calls.iter().any(|call| call.tool.is_some_and(|tool| folder.ci_runs(tool.name)))
    };
    let is_red = |check: &Choice| {
        let is_linter = calls_of_check(stack, folder, check).iter().any(Call::is_linter);
        let is_guessed = check.is_on() && check.needs.is_none() && is_linter && !is_in_ci(check);
        is_guessed && stack.install.is_none() && folder.fails(&stack.command(check))
    };
    let red: Vec<_> = (1..stack.checks.len()).filter(|&at| is_red(&stack.checks[at])).collect();
    for at in red {
        stack.checks[at].off = Some(Off::Red);
    }
}

/// A warning of the test checks that the CI is not seen to run, since they are guesses.
pub fn guessed_tests(top: &Folder, stacks: &[Stack]) -> Option<String> {
    let is_in_ci = |own: &Call| {
        top.automation().iter().any(|(_, call)| {
            let is_named = || !own.dir.is_root() && call.line().contains(own.dir.as_str());
            call.tool == own.tool && (call.dir == own.dir || !call.is_portable || is_named())
        })
    };
    let is_guessed = |stack: &&Stack| {
        let mut runners = calls_of_check(stack, top, &stack.checks[0]);
        runners.retain(|call| call.tool.is_some_and(|tool| tool.role == Role::Test));
        stack.has_tests() && !runners.is_empty() && !runners.iter().any(is_in_ci)
    };
    let name = |stack: &Stack| match stack.folder.as_str() {
        "" => stack.checks[0].name.to_owned(),
        folder => format!("{} in {folder}", stack.checks[0].name),
    };
    let names: Vec<_> = stacks.iter().filter(is_guessed).map(name).collect();
    (!names.is_empty() && top.ci_mentions(".")).then(|| {
        format!("compare with your CI, which `init` did not see run: {}", names.join(", "))
    })
}

/// One line for each check of the CI that the policy does not run.
pub fn left_out(top: &Folder, stacks: &[Stack]) -> Vec<String> {
    let own: Vec<_> = stacks.iter().flat_map(|stack| calls_of(stack, top, Choice::is_on)).collect();
    let mut named: Vec<&Call> = Vec::new();
    let mut lines = Vec::new();
    for (file, call) in top.automation() {
        let is_check = call.tool.is_none_or(|tool| tool.role != Role::Install);
        // One entry of the table of tools can stand for several programs.
        let alike = named.iter().copied().filter(|earlier| earlier.start == call.start);
        if is_check && !own.iter().chain(alike).any(|other| covers(other, call, top)) {
            named.push(call);
            let place =
                if call.dir.is_root() { String::new() } else { format!(" in {}", call.dir) };
            lines.push(format!("`{}`{place} ({file})", short(call)));
        }
    }
    lines
}

fn calls_of(stack: &Stack, folder: &Folder, counts: impl Fn(&Choice) -> bool) -> Vec<Call> {
    let checks = stack.checks.iter().filter(|check| counts(check));
    checks.flat_map(|check| calls_of_check(stack, folder, check)).collect()
}

fn calls_of_check(stack: &Stack, folder: &Folder, check: &Choice) -> Vec<Call> {
    let folder = folder.top().join(stack.folder.as_str());
    let mut calls = automation::calls(&folder, &stack.command(check));
    // A preset's command may start its tool in a way of its own, as `find -exec gofmt` does.
    if calls.iter().all(|call| call.tool.is_none()) {
        calls.extend(automation::calls(&folder, check.name));
    }
    calls
}

/// Whether `own` runs the same tool as `other`, with the same settings, on all of its files.
fn covers(own: &Call, other: &Call, top: &Folder) -> bool {
    if own.tool.is_none() || other.tool.is_none() {
        return own.dir == other.dir && task_words(own).eq(task_words(other));
    }
    let options: &[_] = match own.tool.map(|tool| tool.name) {
        Some("tsc" | "vitest") => &["-p", "--project", "--config"],
        Some("pytest" | "phpstan" | "psalm" | "rubocop") => &["-c", "--config", "--configuration"],
        _ => &["--config", "--configuration"],
    };
    let settings = |call: &Call| call.options(options);
    let has_same_settings = settings(other).is_empty() || settings(own) == settings(other);
    let (own_places, places) = (places(own, top), places(other, top));
    // A hook gets the files that changed, and a solution stands for its projects.
    let has_no_places = other.arguments.iter().any(|it| it == "$FILES") || other.is("dotnet-test");
    own.tool == other.tool
        && has_same_settings
        && goals(other).iter().all(|goal| own.arguments.contains(goal))
        && (has_no_places
            || places.iter().all(|place| own_places.iter().any(|own| place.starts_with(own))))
}

/// The goals of a Maven or Gradle build that are checks, apart from the tests that each build runs.
fn goals(call: &Call) -> Vec<String> {
    let is_check = regex(r"(?i)^\w[\w:-]*(test|check|lint)\w*$|^check$|^lint");
    let mut goals = if call.is("maven") || call.is("gradle") { call.groups() } else { Vec::new() };
    // Gradle's `build` runs `check`.
    for goal in goals.iter_mut().filter(|goal| *goal == "build") {
        "check".clone_into(goal);
    }
    goals.retain(|goal| is_check.is_match(goal) && !goal.contains("Report"));
    goals
}

/// The words of a command, without those that only say which runner starts a task.
fn task_words(call: &Call) -> impl Iterator<Item = &String> {
    call.start
        .iter()
        .filter(|word| !matches!(word.as_str(), "npm" | "pnpm" | "yarn" | "bun" | "run"))
}

/// The files and folders that a call checks.
fn places(call: &Call, top: &Folder) -> Vec<RelPath> {
    let targets = call.targets(top);
    let paths = targets.iter().map(|target| call.dir.join(shell::unquoted(target)));
    if targets.is_empty() { vec![call.dir.clone()] } else { paths.collect() }
}

/// The call as one short line, without the words that stand for what only the CI knows.
fn short(call: &Call) -> String {
    let words = call.start.iter().chain(&call.arguments).filter(|word| !shell::is_variable(word));
    let text = words.cloned().collect::<Vec<_>>().join(" ").replace(char::is_control, " ");
    match text.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
