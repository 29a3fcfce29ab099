//! Writes the stacks as TOML: their presets, and only what differs from those.

use super::compose::Service;
use super::stack::{Choice, Off, Selection, Stack};
use super::{SCHEMA_FILE, preset};
use crate::automation::Folder;
use crate::config::{prefixed, quoted, toml_key};
use crate::policy::{Pattern, RelPath, WORK_FOLDER};

const SCOPE_HINT: &str = "\
# To keep the agent's changes within some folders:
# [scope]
# allow = [\"src/**\"]
";

pub fn policy(top: &Folder, stacks: &[Stack], left_out: &[String]) -> String {
    let mut blocks = vec![format!(
        "#:schema {WORK_FOLDER}/{SCHEMA_FILE}\n\
         # Presets bring the checks, and guard the files that could weaken them.\n\
         # `verify config` prints the merged policy.\n{}",
        extends(stacks)
    )];
    let shared = shared_service(stacks);
    blocks.extend(shared.map(|service| format!("[defaults]\n{}\n", container(service))));
    for stack in stacks {
        for check in &stack.checks {
            let mut lines = differences(check, stack, top);
            if let Some(name) = check.needs.filter(|_| check.is_on()) {
                lines.push(format!("needs = {}", array(&[full_name(name, stack, stacks)])));
            }
            if check.is_on() && shared.is_none() {
                lines.extend(stack.service.as_ref().map(container));
            }
            if !lines.is_empty() {
                let key = toml_key(&full_name(check.name, stack, stacks));
                blocks.push(format!("[checks.{key}]\n{}\n", lines.join("\n")));
            }
        }
    }
    blocks.extend(protect(stacks));
    if !left_out.is_empty() {
        let lines: Vec<_> =
            left_out.iter().map(|line| line.replace(char::is_control, " ")).collect();
        blocks.push(format!("# Left out:\n#   {}\n", lines.join("\n#   ")));
    }
    blocks.push(SCOPE_HINT.to_owned());
    blocks.join("\n")
}

fn extends(stacks: &[Stack]) -> String {
    let item = |stack: &Stack| match stack.folder.as_str() {
        "" => quoted(stack.preset),
        folder => format!("{{ preset = {}, dir = {} }}", quoted(stack.preset), quoted(folder)),
    };
    match stacks {
        [one] => format!("extends = [{}]\n", item(one)),
        _ => format!(
            "extends = [\n  {},\n]\n",
            stacks.iter().map(item).collect::<Vec<_>>().join(",\n  ")
        ),
    }
}

fn protect(stacks: &[Stack]) -> Option<String> {
    let globs = |list: fn(&Stack) -> &Vec<String>| -> Vec<_> {
        let placed = stacks.iter().flat_map(|stack| {
            let patterns = list(stack).iter().filter_map(|glob| Pattern::new(glob).ok());
            patterns.map(|pattern| pattern.under(&stack.folder).to_string())
        });
        placed.collect()
    };
    let vendored = stacks.iter().flat_map(|stack| &stack.vendored);
    let lists = [
        ("tests", globs(|stack| &stack.tests)),
        ("settings", globs(|stack| &stack.settings)),
        ("except", vendored.map(|folder| Pattern::literal(folder).to_string()).collect()),
    ];
    let filled = lists.iter().filter(|(_, globs)| !globs.is_empty());
    let lines: Vec<_> = filled.map(|(key, globs)| format!("{key} = {}", array(globs))).collect();
    (!lines.is_empty()).then(|| format!("[protect]\n{}\n", lines.join("\n")))
}

fn array(texts: &[impl AsRef<str>]) -> String {
    let items: Vec<_> = texts.iter().map(|text| quoted(text.as_ref())).collect();
    format!("[{}]", items.join(", "))
}

/// The service in which every stack runs, if there is one.
fn shared_service(stacks: &[Stack]) -> Option<&Service> {
    let service = stacks.first()?.service.as_ref()?;
    stacks.iter().all(|stack| stack.service.as_ref() == Some(service)).then_some(service)
}

fn differences(check: &Choice, stack: &Stack, top: &Folder) -> Vec<String> {
    let preset = stack.preset;
    let is_on_in_preset = preset::is_on(preset, check.name);
    let is_own = !preset::has(preset, check.name);
    let mut lines = Vec::new();
    // A command of its own turns a check on.
    let command = check.command.as_ref().filter(|it| **it != preset::command(preset, check.name));
    match check.off {
        Some(Off::Unused) if !is_on_in_preset => return lines,
        Some(off) => lines.push(format!("enabled = false  # {}", off.reason())),
        None if !is_on_in_preset && command.is_none() => lines.push("enabled = true".to_owned()),
        None => {}
    }
    if !check.is_on() && !is_own {
        return lines;
    }
    lines.extend(command.map(|command| format!("command = {}", quoted(command))));
    if let Some(command) = &check.fast_command
        && check.fast_command != preset::fast_command(preset, check.name)
    {
        lines.push(format!("fast_command = {}", quoted(command)));
    }
    lines.extend(select(check, stack, top, command.is_some()));
    if is_own && check.name == stack.checks[0].name {
        lines.push("kind = \"test\"".to_owned());
    }
    if is_own && !stack.folder.is_root() {
        lines.push(format!("dir = {}", quoted(stack.folder.as_str())));
    }
    lines
}

/// A new command drops the preset's `select`, so it is then written even where it stays the same.
fn select(check: &Choice, stack: &Stack, top: &Folder, has_new_command: bool) -> Option<String> {
    let usual = preset::select(stack.preset, check.name);
    let (files, command) = match check.select.clone()? {
        Selection::Running(command) => (usual.0.clone(), command),
        Selection::Own { files, command } => (files, command),
        Selection::Impossible => return (!has_new_command).then(|| "select = false".to_owned()),
    };
    // Globs in the root's file start at the root, and one that matches nothing is warned of.
    let patterns = files.iter().filter_map(|glob| Pattern::new(glob).ok());
    let placed = patterns.map(|pattern| pattern.under(&stack.folder).to_string());
    let placed: Vec<_> = placed.filter(|glob| top.holds(glob)).collect();
    (!placed.is_empty() && (has_new_command || (&files, &command) != (&usual.0, &usual.1))).then(
        || format!("select.files = {}\nselect.command = {}", array(&placed), quoted(&command)),
    )
}

/// The check's name, with its folder in front if another stack of the policy may have it too.
fn full_name(check: &str, stack: &Stack, stacks: &[Stack]) -> String {
    let has_it = |other: &&Stack| {
        preset::has(other.preset, check) || other.checks.iter().any(|it| it.name == check)
    };
    let is_shared = stacks.iter().filter(has_it).count() > 1;
    prefixed(if is_shared { stack.folder.as_str() } else { "" }, check)
}

fn container(service: &Service) -> String {
    let name = quoted(&service.name);
    let mut options = Vec::new();
    if !service.files.is_empty() {
        let files: Vec<_> = service.files.iter().map(RelPath::as_str).collect();
        options.push(format!("files = {}", array(&files)));
    }
    options.extend(service.profile.as_ref().map(|name| format!("profile = {}", quoted(name))));
    options.extend(service.user.map(|name| format!("user = {}", quoted(name))));
    if options.is_empty() {
        format!("container = {name}")
    } else {
        format!("container = {{ service = {name}, {} }}", options.join(", "))
    }
}
