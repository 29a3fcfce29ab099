//! Checks whose keys do not do what they seem to.

use crate::config::document::{CheckTable, Document, Entry, NO_BREAK_SPACES};
use crate::config::problem::Finding;
use crate::config::source::Sourced;
use crate::config::suggest;
use crate::policy::Command;

const SHELL_OPERATORS: [&str; 6] = ["&&", "||", "|", ">", ">>", "2>&1"];
/// At the end of a pipe, these succeed whatever came before.
const FILTERS: [&str; 6] = ["tee", "head", "tail", "cat", "sed", "sort"];
/// A script with a line that starts so looks after its own exit code.
const STEERING: [&str; 7] = ["set", "trap", "if", "for", "while", "until", "case"];

pub fn warnings(document: &Document) -> Vec<Finding> {
    let checks = || document.checks.0.iter().map(|check| &check.table);
    let mut warnings = Vec::new();
    for check in checks() {
        for Sourced { value, origin } in [&check.command, &check.fast_command].into_iter().flatten()
        {
            let flaw = match value {
                Command::Shell(line) if line.contains(NO_BREAK_SPACES) => {
                    Some(("the command holds a no-break space", "retype it as a plain one"))
                }
                Command::Shell(line) => hidden_exit_code(line)
                    .or_else(|| unchecked_lines(line))
                    .filter(|_| !is_judged_otherwise(check)),
                Command::Argv(words) => misplaced_shell_syntax(words),
            };
            warnings.extend(flaw.map(|(message, fix)| Finding::new(*origin, message, fix)));
        }
        if let Some(command) = check.fast_command.as_ref().filter(|_| !check.modes().fast) {
            let message = "`fast_command` never runs, as the check is not in the fast run";
            warnings.push(Finding::new(command.origin, message, "add \"fast\" to `modes`"));
        }
    }
    let locks: Vec<_> = checks().filter_map(|check| check.lock.as_ref()).collect();
    for (index, lock) in locks.iter().enumerate() {
        let name = &lock.value.0;
        let is_alone = locks.iter().filter(|other| other.value == lock.value).count() == 1;
        // `db1` and `db2` differ on purpose.
        if is_alone
            && !name.contains(|letter: char| letter.is_ascii_digit())
            && name.len() > 4
            && let Some(meant) = suggest::closest(name, locks[..index].iter().map(|l| &*l.value.0))
        {
            let message = format!("no other check has the lock `{name}`");
            warnings.push(Finding::new(lock.origin, message, format!("did you mean `{meant}`?")));
        }
    }
    warnings
}

/// Keys that `verify.toml` sets on a check that a preset leaves off.
pub fn left_off(disabled: &Document) -> Vec<Finding> {
    let warning = |check: &Entry<CheckTable>| {
        check.table.enabled.as_ref().filter(|enabled| enabled.origin.source != 0)?;
        let message = format!("`{}` does not run: its preset leaves it off", check.name);
        let origin = check.amended_at.filter(|origin| origin.source == 0)?;
        Some(Finding::new(origin, message, "add enabled = true"))
    };
    disabled.checks.0.iter().filter_map(warning).collect()
}

fn is_judged_otherwise(check: &CheckTable) -> bool {
    check.fail_if.is_some() || check.junit.is_some()
}

fn hidden_exit_code(line: &str) -> Option<(&'static str, &'static str)> {
    match shlex::split(line)?.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [.., "||", "true" | ":"] | [.., "||", "exit", "0"] => {
            Some(("the command exits 0 whatever happens", "remove the part from `||` on"))
        }
        ref words => {
            let last = words.iter().rposition(|word| ["|", "&&", "||"].contains(word))?;
            let is_filter = words[last] == "|" && FILTERS.contains(words.get(last + 1)?);
            (is_filter && !line.contains("pipefail") && !line.contains([';', '\n', '$'])).then_some(
                (
                    "the pipe hides the exit code of the command before it",
                    "remove the pipe: the whole output is kept in the check's log",
                ),
            )
        }
    }
}

/// A plain list of commands, of which the shell reports only the last.
fn unchecked_lines(script: &str) -> Option<(&'static str, &'static str)> {
    let script = script.replace("\\\n", " ");
    let lines: Vec<_> = script.lines().map(shlex::split).collect::<Option<_>>()?;
    let lines: Vec<_> = lines.iter().filter_map(|words| words.first().zip(words.last())).collect();
    let is_plain = !script.contains("<<")
        && !script.contains("exit")
        && lines.iter().all(|(first, _)| !STEERING.contains(&first.as_str()));
    let is_unchecked = |(first, last): &(&String, &String)| {
        !first.contains('=')
            && *first != "export"
            && !["&&", "||", "|", "&"].contains(&last.as_str())
    };
    (is_plain && lines.split_last()?.1.iter().any(is_unchecked))
        .then_some(("only the last line decides the exit code", "start with the line `set -e`"))
}

fn misplaced_shell_syntax(words: &[String]) -> Option<(&'static str, &'static str)> {
    let fix = "write the command as one string, which runs in sh";
    if words.iter().any(|word| SHELL_OPERATORS.contains(&word.as_str())) {
        Some(("an array runs with no shell, so its operators are plain arguments", fix))
    } else if words.first()?.contains([' ', '=']) && !words.first()?.contains('/') {
        Some(("the first item of an array is the program's name alone", fix))
    } else {
        None
    }
}
