//! The tasks of tox, pre-commit, and the runners that `pyproject.toml` sets up.

use serde_json::Value as Json;

use super::folder::{Folder, regex};
use super::shell;
use super::tools::Tool;

pub const PRE_COMMIT_FILE: &str = ".pre-commit-config.yaml";

/// The commands of the environments that `-e` names, or of all if only the CI knows which.
pub fn tox(folder: &Folder, words: &[String]) -> Option<Vec<String>> {
    let named: Vec<_> = shell::values(words, &["-e"]).iter().flat_map(|it| it.split(',')).collect();
    let all = [ini_environments(folder), toml_environments(folder)].concat();
    let has_own = |name: &&str| all.iter().any(|(own, _)| own == name);
    let takes_all = named.is_empty() || named.iter().any(|name| shell::is_variable(name));
    let is_wanted = |name: &str| {
        takes_all || named.contains(&name) || (name.is_empty() && !named.iter().all(has_own))
    };
    let default_arguments = regex(r"\{posargs:?([^{}]*)\}");
    let substitution = regex(r"\{[^\n]*?\}");
    let script = |text: &str| {
        let text = default_arguments.replace_all(text, "$1").replace("{toxinidir}/", "");
        substitution.replace_all(&text, "$$TOX").into_owned()
    };
    let wanted = all.iter().filter(|(name, _)| is_wanted(name));
    (!all.is_empty()).then(|| wanted.map(|(_, text)| script(text)).collect())
}

/// Each environment's name, which is empty for the base, and its commands.
fn ini_environments(folder: &Folder) -> Vec<(String, String)> {
    let text = folder.text("tox.ini");
    let section = regex(
        r"^\[testenv:?(.*)\]$(?:\r?\n(?:[^\[\r\n].*)?$)*?\r?\ncommands *=(.*(?:\r?\n[ \t].*)*)",
    );
    let factor = regex(r"^\s*[\w!{},.-]+: ");
    let environment = |found: regex::Captures| {
        (found[1].to_owned(), factor.replace_all(&found[2], "").into_owned())
    };
    section.captures_iter(&text).map(environment).collect()
}

fn toml_environments(folder: &Folder) -> Vec<(String, String)> {
    let own = folder.toml("tox.toml");
    let tox =
        if own.is_object() { own } else { folder.toml("pyproject.toml")["tool"]["tox"].clone() };
    let named = tox["env"].as_object().into_iter().flatten().map(|(name, it)| (name.as_str(), it));
    let environment = |(name, table): (&str, &Json)| {
        let commands = table["commands"].as_array()?.iter().map(|words| strings(words).join(" "));
        Some((name.to_owned(), commands.collect::<Vec<_>>().join("\n")))
    };
    [("", &tox["env_run_base"])].into_iter().chain(named).filter_map(environment).collect()
}

/// The strings of a value, of its items, or of the key that holds a task's command.
fn strings(value: &Json) -> Vec<&str> {
    match value {
        Json::Array(items) => items.iter().flat_map(strings).collect(),
        Json::Object(_) => {
            ["cmd", "shell", "default"].iter().flat_map(|it| strings(&value[it])).collect()
        }
        _ => value.as_str().into_iter().collect(),
    }
}

/// A task of Poe, PDM, Hatch or taskipy. Hatch writes `environment:name`.
pub fn task(folder: &Folder, name: &str) -> Option<Vec<String>> {
    let tools = &folder.toml("pyproject.toml")["tool"];
    let (environment, short) = name.split_once(':').unwrap_or(("default", name));
    let tasks = [
        &tools["poe"]["tasks"][name],
        &tools["pdm"]["scripts"][name],
        &tools["taskipy"]["tasks"][name],
        &tools["hatch"]["envs"][environment]["scripts"][short],
    ];
    let lines = strings(tasks.into_iter().find(|task| !task.is_null())?);
    let default_arguments = regex(r"\{args:?([^{}]*)\}");
    Some(lines.iter().map(|line| default_arguments.replace_all(line, "$1").into_owned()).collect())
}

/// Most hooks get the changed files, so their arguments are not those of a whole run.
pub fn pre_commit(folder: &Folder) -> Option<Vec<String>> {
    let file = folder.yaml(PRE_COMMIT_FILE);
    let hooks = file["repos"].as_vec()?.iter().filter_map(|repo| repo["hooks"].as_vec()).flatten();
    let line = |hook: &yaml_rust2::Yaml| {
        let entry = hook["entry"].as_str();
        let words = shell::commands(entry.unwrap_or_default()).concat();
        // A hook may fix what it finds, and still fails the commit.
        let tool =
            (0..words.len()).filter_map(|at| Tool::starting(&words[at..])).map(|it| it.0.name);
        if hook["pass_filenames"].as_bool() == Some(false)
            && entry.is_some()
            && !words.contains(&"--fix".to_owned())
        {
            return entry.map(String::from);
        }
        let known = tool.chain(hook["id"].as_str()).find_map(Tool::line_of);
        Some(format!("{} $FILES", known.as_deref().or(entry)?))
    };
    Some(hooks.filter_map(line).collect())
}
