//! The scripts of `package.json`, `composer.json` and `deno.json`.

use serde_json::Value as Json;

use super::folder::Folder;
use super::{Script, shell};
use crate::policy::wildcard;

const FOLDER_OPTIONS: [&str; 4] = ["--prefix", "--cwd", "--dir", "-C"];
const MEMBER_OPTIONS: [&str; 4] = ["--filter", "-F", "--workspace", "-w"];
const ALL_MEMBERS: [&str; 6] =
    ["-r", "--recursive", "--workspaces", "-ws", "workspaces", "foreach"];
const RUN_WORDS: [&str; 3] = ["run", "run-script", "run-many"];

/// What npm, pnpm, Yarn, Bun or a runner of a whole workspace runs for these words.
pub fn node(folder: &Folder, words: &[String]) -> Option<Vec<Script>> {
    let runner = shell::program(&words[0]);
    let folder = folder.join(shell::values(words, &FOLDER_OPTIONS).first().unwrap_or(&"."));
    let groups = shell::grouped(&words[1..], &[FOLDER_OPTIONS, MEMBER_OPTIONS].concat());
    let is_spread = |group: &String| {
        let option = shell::option(group);
        ALL_MEMBERS.contains(&option) || MEMBER_OPTIONS.contains(&option)
    };
    let is_name =
        |it: &&String| !it.starts_with('-') && !is_spread(it) && !RUN_WORDS.contains(&&***it);
    let names: Vec<_> = groups.iter().filter(is_name).collect();
    if matches!(runner, "turbo" | "lerna" | "nx") {
        return Some(names.iter().flat_map(|name| in_members(&folder, name)).collect());
    }
    let at = groups.iter().position(|group| Some(&group) == names.first())?;
    let name = if groups[at] == "t" { "test" } else { &groups[at] };
    if runner == "bun" && at == 0 && name == "test" {
        None
    } else if let Some(pattern) = shell::unquoted(name).strip_prefix('/') {
        // pnpm runs each script that such a regex matches.
        let pattern = regex::Regex::new(pattern.trim_end_matches('/')).ok()?;
        let manifest = folder.json("package.json");
        let names = manifest["scripts"].as_object()?.keys().filter(|name| pattern.is_match(name));
        Some(names.filter_map(|name| with_hooks(&folder, name, "")).flatten().collect())
    } else if groups.iter().take_while(|group| *group != "--").any(is_spread) {
        Some(in_members(&folder, name))
    } else {
        let arguments: Vec<_> = groups[at + 1..].iter().filter(|it| *it != "--").cloned().collect();
        with_hooks(&folder, name, &arguments.join(" "))
    }
}

/// What `npm-run-all` and its like run: each word names scripts.
pub fn several(folder: &Folder, words: &[String]) -> Vec<Script> {
    let manifest = folder.json("package.json");
    let names = || manifest["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys());
    let lines = |word: &String| -> Vec<_> {
        let word = shell::unquoted(word);
        let script = ["npm:", "pnpm:", "yarn:"].iter().find_map(|it| word.strip_prefix(it));
        let (pattern, arguments) =
            script.map_or((word, ""), |it| it.split_once(' ').unwrap_or((it, "")));
        let matching = names().filter(|name| wildcard::matches(pattern, name));
        let command = pattern.contains(' ').then(|| word.to_owned());
        matching.map(|name| format!("npm run {name} {arguments}")).chain(command).collect()
    };
    words[1..].iter().flat_map(lines).map(|line| Script::new(&folder.path, &line)).collect()
}

fn in_members(folder: &Folder, name: &str) -> Vec<Script> {
    let members = folder.find("*/**/package.json").map(|file| folder.join(file).join(".."));
    members.filter_map(|member| with_hooks(&member, name, "")).flatten().collect()
}

/// The script, between those that npm runs before and after it.
fn with_hooks(folder: &Folder, name: &str, arguments: &str) -> Option<Vec<Script>> {
    let manifest = folder.json("package.json");
    let text = |name: &str| manifest["scripts"][name].as_str();
    let main = Script {
        task: Some(name.to_owned()).filter(|_| arguments.is_empty()),
        ..Script::new(&folder.path, &format!("{} {arguments}", text(name)?))
    };
    let hook = |when| text(&format!("{when}{name}")).map(|text| Script::new(&folder.path, text));
    Some(hook("pre").into_iter().chain([main]).chain(hook("post")).collect())
}

pub fn composer(folder: &Folder, words: &[String]) -> Option<Vec<String>> {
    let name = words[1..].iter().find(|it| !it.starts_with('-') && !RUN_WORDS.contains(&&***it))?;
    let manifest = folder.json("composer.json");
    let lines = match manifest["scripts"].get(name)? {
        Json::Array(lines) => lines.iter().collect(),
        line => vec![line],
    };
    let command = |line: &str| match line.strip_prefix('@') {
        Some(rest) if rest.starts_with("php ") || rest.starts_with("composer ") => rest.to_owned(),
        Some(script) => format!("composer {script}"),
        None => line.to_owned(),
    };
    Some(lines.into_iter().filter_map(Json::as_str).map(command).collect())
}

pub fn deno(folder: &Folder, name: &str) -> Option<Vec<String>> {
    let manifest = folder.json(folder.first(&["deno.json", "deno.jsonc"])?);
    let task = &manifest["tasks"][name];
    Some(vec![task.as_str().or(task["command"].as_str())?.to_owned()])
}
