//! Reads from a check's command, and the scripts behind it, what its output cannot tell.

use std::path::Path;

use super::plan::Step;
use crate::automation::{self, Call, Files, Folder, regex, shell};

/// npm and its like echo a script's command within this many bytes of their output.
const FIRST_BYTES: usize = 1024;

/// The runners that always end with a summary.
const SUMMING_UP: &str = "mocha|_mocha|jest|vitest|ava|jasmine|pytest|unittest|phpunit|pest|rspec\
    |node --test|cargo nextest run|bun test|deno test|cargo test|go test|dotnet test|rails test\
    |artisan test|manage.py test";
/// After any of these arguments, the summary may rightly be missing.
const DIVERTS: [&str; 9] =
    ["reporter", " -R", "--format", " -f", "--logger", "output", "-qq", "no:terminal", "--version"];

/// Commands that judge nothing, so that it does not matter whether they ran.
const HARMLESS: &str = "cat|echo|printf|tee|head|tail|rm|exit|true|fi|done|esac|}";
const BAIL_OPTION: &str = r"^--?(bail|fail-?fast|stop-on-\w+)";
const BAIL_SETTING: &str = r#"(?i)^[^#/\n]*(\bbail|fail[-_]?fast|stopOn(Failure|Error|Defect))["']? *($|[:=] *["']?(true|[1-9]))"#;
const RUNNER_SETTINGS: &str =
    r"^(\.mocharc\.|\.rspec$|phpunit.*\.xml|(vite|vitest|ava|jest)\.config\.|package\.json$)";

fn is_among(words: &str, list: &str) -> bool {
    list.split('|').any(|known| known == words)
}

fn commands(step: &Step, root: &Path) -> Vec<Call> {
    commands_of(&step.command_line(), step, root)
}

fn commands_of(line: &str, step: &Step, root: &Path) -> Vec<Call> {
    let files = Files::new();
    automation::commands(&Folder::new(root, &files, &[]).join(step.check.dir.as_str()), line)
}

/// Whether the step starts `tool`, also from behind a task runner.
pub fn starts(step: &Step, root: &Path, tool: &str) -> bool {
    commands(step, root).iter().any(|call| call.is(tool))
}

/// The runner that should have printed a summary, found in the command or echoed atop `output`.
pub fn runner(step: &Step, root: &Path, output: &[u8]) -> Option<String> {
    if step.command_line().contains(['>', '|']) {
        return None;
    }
    let first_lines = String::from_utf8_lossy(&output[..output.len().min(FIRST_BYTES)]);
    let echoed = (first_lines.lines())
        .filter_map(|line| line.strip_prefix("> ").or(line.strip_prefix("$ ")))
        // npm first names the package, as in `mocha@1.0.0 test`.
        .filter(|line| !line.split(' ').next().is_some_and(|word| word.contains('@')))
        .flat_map(|line| commands_of(line, step, root));
    let is_heard =
        |call: &Call| call.is_plain && !DIVERTS.iter().any(|sign| call.line().contains(sign));
    let heard = commands(step, root).into_iter().chain(echoed).filter(is_heard);
    heard.map(|call| call.start.join(" ")).find(|start| is_among(start, SUMMING_UP))
}

/// What a failed test keeps the step from running, without a word of it in the output.
pub fn lost_to_a_failure(step: &Step, root: &Path) -> Option<String> {
    let mut calls = commands(step, root);
    calls.retain(|call| !is_among(&call.start[0], HARMLESS));
    let is_runner = |call: &Call| {
        is_among(&call.start.join(" "), SUMMING_UP)
            || ["tap", "minitest", "rspec", "maven", "gradle"].iter().any(|tool| call.is(tool))
    };
    // With no known runner, the last command that is no linter is taken for it.
    let at = (calls.iter().position(is_runner))
        .or_else(|| calls.iter().rposition(|call| !call.is_linter()))?;
    let runner = &calls[at];
    let later = calls.get(at + 1).map(Call::line).or_else(|| later_goal(runner));
    if let Some(later) = later {
        return Some(format!("`{later}` comes after the tests; give it a check of its own"));
    }
    if runner.is("gradle") && runner.options(&["--continue"]).is_empty() {
        return Some("Gradle stops at a failure; add `--continue`".into());
    }
    let cause = bail_option(runner).or_else(|| bail_setting(runner, root))?;
    Some(format!("{cause} has the runner stop at a failure"))
}

fn later_goal(runner: &Call) -> Option<String> {
    let is_later = regex(r"^(package|verify|install|[\w.-]+:[\w:-]+)$");
    let goals = runner.groups().into_iter().filter(|_| runner.is("maven"));
    goals.skip_while(|goal| goal.contains(':')).find(|goal| is_later.is_match(goal))
}

fn bail_option(runner: &Call) -> Option<String> {
    let short = match runner.tool?.name {
        "mocha" | "jest" => "-b",
        "unittest" | "minitest" => "-f",
        _ => "",
    };
    let long = regex(BAIL_OPTION);
    let mut options = runner.arguments.iter().map(|word| shell::unquoted(word));
    options
        .find(|it| long.is_match(it) || (*it == short && !it.is_empty()))
        .map(|it| format!("`{it}`"))
}

fn bail_setting(runner: &Call, root: &Path) -> Option<String> {
    let files = Files::new();
    let folder = Folder::new(root, &files, &[]).join(runner.dir.as_str());
    let is_settings = regex(RUNNER_SETTINGS);
    let names = folder.names_in(".").into_iter().filter(|name| is_settings.is_match(name));
    let mut names = names.chain(["spec/spec_helper.rb".to_owned()]);
    names.find(|name| folder.mentions([name.as_str()], BAIL_SETTING))
}
