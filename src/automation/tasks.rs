//! Looks up what a task runner, or a script of the project, runs.

use std::path::Path;

use super::folder::Folder;
use super::{Script, ci, packages, python, recipes, shell};

type Recipe = fn(&Folder, Option<&str>) -> Option<Vec<String>>;

/// `None` if the words call no task that the project defines.
pub fn scripts(folder: &Folder, words: &[String]) -> Option<Vec<Script>> {
    let argument = |at: usize| words.get(at).map_or("", |word| shell::unquoted(word));
    let lines = match shell::program(&words[0]) {
        "npm" | "pnpm" | "yarn" | "bun" | "turbo" | "lerna" | "nx" => {
            return packages::node(folder, words);
        }
        "npm-run-all" | "run-s" | "run-p" | "concurrently" => {
            return Some(packages::several(folder, words));
        }
        "node" if argument(1) == "--run" => return packages::node(folder, words),
        "make" | "gmake" => {
            let folder = folder.join(shell::values(words, &["-C"]).first().unwrap_or(&"."));
            return Some(in_folder(&folder, &targets(&folder, words, recipes::make)?));
        }
        "just" => targets(folder, words, recipes::just)?,
        "task" => {
            targets(folder, words, recipes::task).or_else(|| python::task(folder, argument(1)))?
        }
        runner @ ("rake" | "rails") if words.len() > 2 && words[1].contains(':') => {
            words[1..].iter().map(|name| format!("{runner} {name}")).collect()
        }
        "rake" => targets(folder, words, recipes::rake)?,
        "composer" => packages::composer(folder, words)?,
        "deno" if argument(1) == "task" => packages::deno(folder, argument(2))?,
        "tox" => python::tox(folder, words)?,
        "poe" => python::task(folder, argument(1))?,
        "pdm" | "hatch" if argument(1) == "run" => python::task(folder, argument(2))?,
        "pre-commit" | "pre_commit" | "prek" if argument(1) == "run" => python::pre_commit(folder)?,
        "action" => return Some(ci::of_action(&folder.top(), argument(1))),
        _ => vec![shell_script(folder, argument(0))?],
    };
    Some(in_folder(folder, &lines))
}

fn in_folder(folder: &Folder, lines: &[String]) -> Vec<Script> {
    lines.iter().map(|line| Script::new(&folder.path, line)).collect()
}

fn targets(folder: &Folder, words: &[String], recipe: Recipe) -> Option<Vec<String>> {
    let groups = shell::grouped(&words[1..], &["-C"]);
    let names: Vec<_> =
        groups.iter().filter(|it| !it.starts_with('-') && !it.contains('=')).collect();
    if names.is_empty() {
        return recipe(folder, None);
    }
    let found: Vec<_> = names.iter().filter_map(|name| recipe(folder, Some(name))).collect();
    (!found.is_empty()).then(|| found.concat())
}

fn shell_script(folder: &Folder, path: &str) -> Option<String> {
    let is_named_so = Path::new(path).extension().is_some_and(|ending| ending == "sh");
    let is_own = (path.contains('/') || is_named_so) && !path.starts_with('/');
    let text = is_own.then(|| folder.text(path))?;
    let first = text.lines().next()?;
    let is_shell = first.starts_with("#!") && first.split([' ', '/']).any(|it| it.ends_with("sh"));
    (is_shell || is_named_so).then_some(text)
}
