//! Tells a tool that is not installed from code that fails.
//!
//! Exit 127 alone proves nothing: the code under test can call a program that does not exist. So
//! the complaint must come from what was asked to start the tool, and not from a script.

use crate::exec::Ending;

/// Only the end of the output is looked at: the complaint is what ended the command.
const LAST_BYTES: usize = 2048;

const STARTERS: [&str; 8] = ["sh", "bash", "dash", "ash", "zsh", "env", "make", "timeout"];

/// The line in which the command says that its tool is missing.
pub fn complaint(output: &[u8], ending: Ending) -> Option<String> {
    let Ending::Exited(exit_code) = ending else { return None };
    let end = String::from_utf8_lossy(&output[output.len().saturating_sub(LAST_BYTES)..]);
    let lines = || end.lines().map(str::trim);
    // A pipe or `|| true` drops the exit code. The complaint must then be all that was said.
    let not_started = match exit_code {
        0 if lines().count() > 1 => return None,
        0 | 126 | 127 => true,
        _ => end.trim_end().ends_with("] Error 127") || apples_make_gave_up(&end),
    };
    let from_starter = lines().rev().filter(|_| not_started).find_map(starter_complaint);
    let first = lines().find(|line| !line.is_empty()).filter(|_| output.len() <= LAST_BYTES);
    from_starter.or(first.filter(|line| is_launcher_complaint(line)).map(String::from))
}

/// Apple's make reports a tool that it cannot start as `Error 1`, right after its own complaint.
fn apples_make_gave_up(output: &str) -> bool {
    let last_words = output.trim_end().lines().rev().take_while(|line| line.starts_with("make"));
    last_words
        .skip_while(|line| !line.ends_with("] Error 1"))
        .nth(1)
        .is_some_and(|line| line.ends_with(": No such file or directory"))
}

/// `sh: 1: jest: not found` gives `jest: not found`.
fn starter_complaint(line: &str) -> Option<String> {
    let (speaker, said) = line.split_once(": ")?;
    let speaker = speaker.rsplit('/').next()?.split('[').next()?;
    let is_noise =
        |part: &&str| *part == "exec" || part.trim_start_matches("line ").parse::<u32>().is_ok();
    let said = said.split(": ").skip_while(is_noise).collect::<Vec<_>>().join(": ");
    let causes = ["not found", "No such file or directory", "Permission denied"];
    (STARTERS.contains(&speaker) && causes.iter().any(|cause| said.ends_with(cause)))
        .then_some(said)
}

/// What `python -m`, `cargo` and `php` say, before anything else, of a tool that they lack.
fn is_launcher_complaint(line: &str) -> bool {
    let python = line.split_once(": No module named ").is_some_and(|(speaker, _)| {
        speaker.starts_with('/')
            && speaker.rsplit('/').next().is_some_and(|n| n.starts_with("python"))
    });
    python
        || line.starts_with("error: no such command: ")
        || line.starts_with("Could not open input file: ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_starter_that_lacks_the_tool_is_recognised() {
        for (output, code, expected) in [
            ("sh: 1: jest: not found\n", 127, "jest: not found"),
            ("sh: line 1: jest: command not found\n", 127, "jest: command not found"),
            ("> app@1 test\n> jest\n\nsh: jest: not found\n", 127, "jest: not found"),
            ("sh: 1: ./check: Permission denied\n", 126, "./check: Permission denied"),
            ("/usr/bin/env: 'php': No such file or directory\n", 127, "'php': No such file"),
            ("make: ruff: No such file or directory\nmake: *** [M:2: l] Error 127\n", 2, "ruff"),
            ("make: ruff: No such file or directory\nmake: *** [lint] Error 1\n", 2, "ruff"),
            (
                "make[1]: ruff: No such file or directory\nmake[1]: *** [l] Error 1\nmake: *** [all] Error 2\n",
                2,
                "ruff",
            ),
            ("/usr/bin/python3: No module named pytest\n", 1, "No module named pytest"),
            ("error: no such command: `nextest`\n\nhelp: view all\n", 101, "`nextest`"),
        ] {
            let found = complaint(output.as_bytes(), Ending::Exited(code)).unwrap_or_default();
            assert!(found.contains(expected), "{output:?} gave {found:?}");
        }
    }

    #[test]
    fn code_that_calls_a_missing_program_is_to_blame() {
        for (output, code) in [
            ("./src/deploy.sh: line 3: ehco: command not found\n", 127),
            ("sh: 1: convert: not found\nFAIL thumbnails\n", 1),
            ("ModuleNotFoundError: No module named 'cart'\n", 1),
            ("sh: convert: not found\nFAIL thumbnails\nmake: *** [test] Error 1\n", 2),
            ("cat: total: No such file or directory\nmake: *** [test] Error 1\n", 2),
            ("", 127),
        ] {
            assert_eq!(complaint(output.as_bytes(), Ending::Exited(code)), None, "{output:?}");
        }
    }
}
