//! Writes the stacks as TOML: their presets, and only what differs from those.

use super::SCHEMA_FILE;
use super::compose::Service;
use super::stack::{Choice, Off, Stack};
use crate::config::{self, prefixed, quoted};
use crate::policy::{Policy, WORK_FOLDER};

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
    let shared = stacks[0]
        .service
        .as_ref()
        .filter(|_| stacks.iter().all(|s| s.service == stacks[0].service));
    blocks.extend(shared.map(|service| format!("[defaults]\n{}\n", container(service))));
    for stack in stacks {
        let preset = config::load_from(&|_| Ok(format!("extends = ['{}']", stack.preset).into()));
        let preset = preset.unwrap_or_default();
        for check in &stack.checks {
            let mut lines = differences(check, stack, &preset);
            if check.off.is_none() && shared.is_none() {
                lines.extend(stack.service.as_ref().map(container));
            }
            if !lines.is_empty() {
                blocks.push(format!(
                    "[checks.{}]\n{}\n",
                    key(check, stack, stacks),
                    lines.join("\n")
                ));
            }
        }
    }
    let tests: Vec<_> =
        stacks.iter().flat_map(|stack| &stack.tests).map(|glob| quoted(glob)).collect();
    if !tests.is_empty() {
        blocks.push(format!("[protect]\ntests = [{}]\n", tests.join(", ")));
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

fn differences(check: &Choice, stack: &Stack, preset: &Policy) -> Vec<String> {
    let is_on_in_preset = preset.checks.iter().any(|other| other.name == check.name);
    if let Some(off) = check.off {
        let is_worth_saying = is_on_in_preset || off != Off::Unused;
        return Vec::from_iter(
            is_worth_saying.then(|| format!("enabled = false  # {}", off.reason())),
        );
    }
    let lines = [
        (!is_on_in_preset && check.command.is_none()).then(|| "enabled = true".to_owned()),
        check.command.as_ref().map(|command| format!("command = {}", quoted(command))),
        check.fast_command.as_ref().map(|command| format!("fast_command = {}", quoted(command))),
        (stack.preset == "common").then(|| "kind = \"test\"".to_owned()),
    ];
    lines.into_iter().flatten().collect()
}

/// The check's name, with its folder in front if another preset of the policy may have it too.
fn key(check: &Choice, stack: &Stack, stacks: &[Stack]) -> String {
    let has_it = |other: &Stack| other.checks.iter().any(|c| c.name == check.name);
    let users = stacks.iter().filter(|other| other.preset == stack.preset || has_it(other));
    let name = prefixed(if users.count() > 1 { stack.folder.as_str() } else { "" }, check.name);
    if name.is_ascii() && !name.contains(['.', ':']) { name } else { quoted(&name) }
}

fn container(service: &Service) -> String {
    let name = quoted(&service.name);
    let files: Vec<_> = service.files.iter().map(|file| quoted(file.as_str())).collect();
    let options = [
        (!files.is_empty()).then(|| format!(", files = [{}]", files.join(", "))),
        service.profile.as_ref().map(|profile| format!(", profile = {}", quoted(profile))),
    ];
    match options.into_iter().flatten().collect::<String>() {
        options if options.is_empty() => format!("container = {name}"),
        options => format!("container = {{ service = {name}{options} }}"),
    }
}
