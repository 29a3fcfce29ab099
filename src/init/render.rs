//! Writes the stacks as TOML: their presets, and only what differs from those.

use super::compose::Service;
use super::stack::{Choice, NO_LANGUAGE, Off, Stack};
use super::{SCHEMA_FILE, preset};
use crate::config::{prefixed, quoted, toml_key};
use crate::policy::{Pattern, WORK_FOLDER};

const SCOPE_HINT: &str = "\
# To keep the agent's changes within some folders:
# [scope]
# allow = [\"src/**\"]
";

pub fn policy(stacks: &[Stack]) -> String {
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
            let mut lines = differences(check, stack.preset);
            if check.off.is_none() && shared.is_none() {
                lines.extend(stack.service.as_ref().map(container));
            }
            if !lines.is_empty() {
                let key = key(check, stack, stacks);
                blocks.push(format!("[checks.{key}]\n{}\n", lines.join("\n")));
            }
        }
    }
    blocks.extend(protect(stacks));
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
    let tests = stacks.iter().flat_map(|stack| &stack.tests).map(|glob| quoted(glob));
    let vendored = stacks.iter().flat_map(|stack| &stack.vendored);
    let except = vendored.map(|folder| quoted(Pattern::literal(folder).as_str()));
    let lists: [(&str, Vec<_>); 2] = [("tests", tests.collect()), ("except", except.collect())];
    let filled = lists.iter().filter(|(_, globs)| !globs.is_empty());
    let lines: Vec<_> =
        filled.map(|(key, globs)| format!("{key} = [{}]", globs.join(", "))).collect();
    (!lines.is_empty()).then(|| format!("[protect]\n{}\n", lines.join("\n")))
}

/// The service in which every stack runs, if there is one.
fn shared_service(stacks: &[Stack]) -> Option<&Service> {
    let service = stacks.first()?.service.as_ref()?;
    stacks.iter().all(|stack| stack.service.as_ref() == Some(service)).then_some(service)
}

fn differences(check: &Choice, preset: &str) -> Vec<String> {
    let is_on_in_preset = preset::is_on(preset, check.name);
    match check.off {
        Some(Off::Unused) if !is_on_in_preset => return Vec::new(),
        Some(off) => return vec![format!("enabled = false  # {}", off.reason())],
        None => {}
    }
    let mut lines = Vec::new();
    match &check.command {
        // A command of its own turns a check on.
        Some(command) if *command != preset::command(preset, check.name) => {
            lines.push(format!("command = {}", quoted(command)));
        }
        _ if !is_on_in_preset => lines.push("enabled = true".to_owned()),
        _ => {}
    }
    if let Some(command) = &check.fast_command
        && check.fast_command != preset::fast_command(preset, check.name)
    {
        lines.push(format!("fast_command = {}", quoted(command)));
    }
    if preset == NO_LANGUAGE {
        lines.push("kind = \"test\"".to_owned());
    }
    lines
}

/// The check's name, with its folder in front if another preset of the policy may have it too.
fn key(check: &Choice, stack: &Stack, stacks: &[Stack]) -> String {
    let has_it = |other: &Stack| other.checks.iter().any(|c| c.name == check.name);
    let users = stacks.iter().filter(|other| other.preset == stack.preset || has_it(other));
    toml_key(&prefixed(if users.count() > 1 { stack.folder.as_str() } else { "" }, check.name))
}

fn container(service: &Service) -> String {
    let name = quoted(&service.name);
    let mut options = Vec::new();
    if !service.files.is_empty() {
        let files: Vec<_> = service.files.iter().map(|file| quoted(file.as_str())).collect();
        options.push(format!("files = [{}]", files.join(", ")));
    }
    options.extend(service.profile.as_ref().map(|name| format!("profile = {}", quoted(name))));
    if options.is_empty() {
        format!("container = {name}")
    } else {
        format!("container = {{ service = {name}, {} }}", options.join(", "))
    }
}
