//! Follows one script through the tasks that it calls, down to the tools.

use super::folder::Folder;
use super::tools::{Role, Tool};
use super::{Call, Script, shell, tasks};
use crate::policy::RelPath;
use crate::policy::wildcard::has_word;

/// How many tasks one script may lead to. Tasks can call one another without end.
const MOST_TASKS: usize = 300;

/// Words of the shell that may stand before a command.
const KEYWORDS: &str = "if elif then else do ! time exec cross-env";
/// Programs that run the command which follows them.
const LAUNCHERS: &str = "timeout composer env sudo sh bash pwsh xvfb-run docker \
    docker-compose npx bunx npm pnpm yarn bun dotenv c8 nyc uv uvx pipx poetry pipenv pdm \
    hatch python python3 coverage php bundle go run exec -m";
/// After a program's name, these words install a tool and do not run it.
const INSTALLING: &str = "install add i get update require remove pip build pull";
/// A launcher's options whose value may be named like a tool or a check.
const NAMING_OPTIONS: [&str; 6] =
    ["--with", "--group", "--only-group", "--extra", "--from", "--package"];
/// Programs that are no check, whatever words follow.
const CHORES: &str = "echo printf test [ [[ git gh cd cp mv rm rimraf shx mkdir touch cat ls find sed \
    grep jq chmod curl export unset for case source function mysql psql createdb";
const CHECK_WORDS: &str =
    "test tests lint linter actionlint check checks typecheck spec e2e nox inv invoke";
/// A task or a workflow with such a word in its name changes or ships the code.
const OTHER_WORDS: &str = "fix format release publish deploy preview docs dependabot label results";

pub struct Walk<'a> {
    top: &'a Folder<'a>,
    entered: Vec<(RelPath, Vec<String>)>,
    /// Every command that leads to no other.
    pub commands: Vec<Call>,
    /// Those that judge the code, and those that install its tools.
    pub checks: Vec<Call>,
    /// How many commands were understood, as a check or as none.
    recognised: usize,
}

impl<'a> Walk<'a> {
    pub fn of(top: &'a Folder<'a>, script: &Script) -> Self {
        let (entered, commands, checks) = Default::default();
        let mut walk = Self { top, entered, commands, checks, recognised: 0 };
        walk.script(script.clone());
        walk
    }

    fn script(&mut self, mut script: Script) {
        let mut words = script.text.split_whitespace();
        script.is_plain &=
            !script.text.contains(['>', '|']) && !words.any(|word| has_word("if case", word));
        for words in shell::commands(&script.text) {
            let words = shell::expanded(&words, &script.variables);
            match &words[..] {
                [command, path] if command == "cd" || command == "pushd" => {
                    script.move_to(self.top, &script.dir.clone(), path);
                }
                [command, rest @ ..] if command == "export" => {
                    script.variables.extend_from_slice(rest);
                }
                [shell, .., option, inner]
                    if has_word("sh bash nix-shell", shell) && has_word("-c --run", option) =>
                {
                    self.script(Script {
                        text: shell::unquoted(inner).to_owned(),
                        ..script.clone()
                    });
                }
                [word] if is_assignment(word) => script.variables.push(word.clone()),
                _ => self.command(&script, &words),
            }
        }
    }

    fn command(&mut self, script: &Script, words: &[String]) {
        let length =
            words.iter().take_while(|it| is_assignment(it) || has_word(KEYWORDS, it)).count();
        let (assignments, words) = words.split_at(length);
        let Some(first) = words.first() else { return };
        let assignments = assignments.iter().filter(|word| is_assignment(word));
        let blank = Call {
            tool: None,
            start: words.to_vec(),
            arguments: Vec::new(),
            variables: script.variables.iter().chain(assignments).cloned().collect(),
            dir: script.dir.clone(),
            task: script.task.clone(),
            is_portable: script.is_portable && !words.iter().any(|word| word.starts_with('+')),
            is_plain: script.is_plain,
        };
        if has_word(CHORES, first) {
            return self.commands.push(blank);
        }
        let is_launcher = has_word(LAUNCHERS, shell::program(first)) || first.starts_with('$');
        let (recognised_before, commands_before) = (self.recognised, self.commands.len());
        for at in 0..if is_launcher { words.len() } else { 1 } {
            if at > 0 && has_word(INSTALLING, &words[at]) {
                return self.commands.push(blank);
            }
            let is_value = at > 0 && NAMING_OPTIONS.contains(&words[at - 1].as_str());
            if !is_value && (self.tool(&blank, &words[at..]) || self.task(script, &words[at..])) {
                break;
            }
        }
        if self.commands.len() == commands_before {
            self.commands.push(blank.clone());
        }
        if self.recognised == recognised_before && is_named_like_a_check(words) {
            self.recognised += 1;
            self.checks.push(blank);
        }
    }

    /// Whether the words start a known tool, after which they hold no other command.
    fn tool(&mut self, blank: &Call, words: &[String]) -> bool {
        let words = in_usual_order(words);
        let Some((tool, length)) = Tool::starting(&words) else { return false };
        let (start, arguments) = words.split_at(length);
        let mut start = start.to_vec();
        shell::program(&words[0]).clone_into(&mut start[0]);
        // Whether tsc emits files may be up to its settings. A script's name then tells.
        let checks_types = tool.name == "tsc"
            && blank.task.as_ref().is_some_and(|it| it.contains("type") && !it.contains("build"));
        let call = Call { tool: Some(tool), start, arguments: arguments.to_vec(), ..blank.clone() };
        if tool.judges_with(arguments) || checks_types {
            self.checks.push(call.clone());
        }
        if tool.role == Role::Install {
            return false;
        }
        self.commands.push(call);
        self.recognised += 1;
        true
    }

    fn task(&mut self, caller: &Script, words: &[String]) -> bool {
        let Some(scripts) = tasks::scripts(&self.top.join(caller.dir.as_str()), words) else {
            return false;
        };
        let task = (caller.dir.clone(), words.to_vec());
        if self.entered.contains(&task) || self.entered.len() == MOST_TASKS {
            self.recognised += 1;
            return true;
        }
        self.entered.push(task);
        for script in scripts {
            let is_portable = script.is_portable && caller.is_portable;
            let variables = [&caller.variables[..], &script.variables].concat();
            self.script(Script { variables, is_portable, is_plain: caller.is_plain, ..script });
        }
        true
    }
}

fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}

/// Drops Cargo's `+toolchain`, and brings Node's `--test` to the front of its options.
fn in_usual_order(words: &[String]) -> Vec<String> {
    let mut words: Vec<_> = words.iter().filter(|word| !word.starts_with('+')).cloned().collect();
    if let Some(at) = words.iter().position(|word| word == "--test").filter(|_| words[0] == "node")
    {
        words[1..=at].rotate_right(1);
    }
    words
}

/// Another repository's workflow counts, since what it runs cannot be read.
fn is_named_like_a_check(words: &[String]) -> bool {
    let groups = shell::grouped(words, &NAMING_OPTIONS);
    let own = groups.iter().filter(|it| !it.starts_with('-') && !has_word(LAUNCHERS, it));
    let name = own.take(2).cloned().collect::<Vec<_>>().join(" ").to_lowercase();
    let has_any = |list| name.split(|it: char| !it.is_alphanumeric()).any(|it| has_word(list, it));
    let is_other = has_any(OTHER_WORDS) && !has_any("check");
    let installs = words.get(1).is_some_and(|word| has_word(INSTALLING, word));
    !installs
        && !words[0].starts_with("$(")
        && !words.iter().all(|word| shell::is_variable(word))
        && words[0] != "action"
        && (words.iter().any(|word| word == "--check")
            || !is_other && (words[0] == "workflow" || has_any(CHECK_WORDS)))
}
