//! Commands that cannot fail, or do not run as they read.

use crate::config::document::{CheckTable, NO_BREAK_SPACES};
use crate::config::problem::Finding;
use crate::config::script::{self, Joint, Step};
use crate::config::source::Sourced;
use crate::policy::Command;

const SHELL_OPERATORS: [&str; 6] = ["&&", "||", "|", ">", ">>", "2>&1"];
/// At the end of a pipe, these succeed whatever came before.
const FILTERS: [&str; 6] = ["tee", "head", "tail", "cat", "sed", "sort"];
const NEVER_FAILING: [&str; 4] = ["true", ":", "echo", "printf"];
/// These prepare a check, and are none themselves.
const PREPARING: [&str; 10] =
    ["cd", "export", "unset", ".", "source", "mkdir", "rm", "touch", "cp", "sleep"];
/// A script that holds one of these looks after its own exit code.
const STEERING: [&str; 9] = ["trap", "if", "for", "while", "until", "case", "{", "wait", "exec"];

/// What is wrong, and how to mend it.
type Flaw = (&'static str, &'static str);

pub fn warnings(check: &CheckTable) -> Vec<Finding> {
    let exit_code_decides = check.fail_if.is_none() && check.junit.is_none();
    let warning = |Sourced { value, origin }: &Sourced<Command>| {
        let (message, fix) = match value {
            Command::Shell(script) if script.contains(NO_BREAK_SPACES) => {
                ("the command holds a no-break space", "retype it as a plain one")
            }
            Command::Shell(script) => hidden_exit_code(script).filter(|_| exit_code_decides)?,
            Command::Argv(words) => misplaced_shell_syntax(words)?,
        };
        Some(Finding::new(*origin, message, fix))
    };
    let select = check.select.as_ref().and_then(|Sourced { value, origin }| {
        Some(Sourced { value: Command::Shell(value.as_ref()?.command.clone()), origin: *origin })
    });
    [&check.command, &check.fast_command, &select]
        .into_iter()
        .flatten()
        .filter_map(warning)
        .collect()
}

fn hidden_exit_code(script: &str) -> Option<Flaw> {
    let steps = script::steps(script);
    if script.contains("<<") || script.contains("$?") || steps.iter().any(steers) {
        return None;
    }
    let (last, earlier) = steps.split_last()?;
    if last.joint == Joint::Background {
        return Some(("nothing waits for a command in the background", "remove the last `&`"));
    }
    let stops_at_a_failure = earlier.iter().any(|step| step.runs_any(&["set"]));
    match earlier.last()?.joint {
        Joint::Or if never_fails(last) => {
            Some(("the command exits 0 whatever happens", "remove the part from `||` on"))
        }
        Joint::Pipe if last.runs_any(&FILTERS) && !script.contains("pipefail") => Some((
            "the pipe hides the exit code of the command before it",
            "remove the pipe: the whole output is kept in the check's log",
        )),
        _ if !stops_at_a_failure && earlier.iter().any(goes_unheeded) => Some((
            "only the last command decides the exit code",
            "join the commands with `&&`, or start with `set -e`",
        )),
        _ => None,
    }
}

fn steers(step: &Step) -> bool {
    step.joint == Joint::Nesting
        || step.runs_any(&STEERING)
        || (step.runs_any(&["exit"]) && !never_fails(step))
}

fn never_fails(step: &Step) -> bool {
    step.runs_any(&NEVER_FAILING) || step.words == ["exit", "0"]
}

/// Whether the script goes on, and forgets, when this step fails.
fn goes_unheeded(step: &Step) -> bool {
    step.joint == Joint::Sequence
        && step.program().is_some()
        && !step.runs_any(&PREPARING)
        && !never_fails(step)
}

fn misplaced_shell_syntax(words: &[String]) -> Option<Flaw> {
    let fix = "write the command as one string, which runs in sh";
    let program = words.first()?;
    if words.iter().any(|word| SHELL_OPERATORS.contains(&word.as_str())) {
        Some(("an array runs with no shell, so its operators are plain arguments", fix))
    } else if program.contains([' ', '=']) && !program.contains('/') {
        Some(("the first item of an array is the program's name alone", fix))
    } else {
        None
    }
}
