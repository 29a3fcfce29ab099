//! `docs/reference.md` lists all that the binary takes, and no flag that it does not.

use std::collections::BTreeSet;

use regex::Regex;

use super::page::{Page, commands};
use crate::project::Project;

/// Commands with the same arguments share a heading.
fn section(heading: &str) -> String {
    let text = Page::read("docs/reference.md").text;
    let mut sections = text.split("\n## ").filter_map(|section| section.split_once('\n'));
    let found = sections.find(|(names, _)| names.split(", ").any(|name| name == heading));
    found.unwrap_or_else(|| panic!("docs/reference.md has no section {heading}")).1.to_owned()
}

/// The first word of each piece of code in the first column of a table.
fn listed(section: &str) -> BTreeSet<String> {
    let cells = section.lines().filter_map(|line| line.strip_prefix("| ")?.split(" |").next());
    let code = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    code.map(|text| text.split([' ', '…']).next().unwrap().to_owned()).collect()
}

fn spellings(argument: &clap::Arg) -> Vec<String> {
    if argument.is_positional() {
        return argument.get_value_names().unwrap().iter().map(ToString::to_string).collect();
    }
    let long = argument.get_long().map(|name| format!("--{name}"));
    long.into_iter().chain(argument.get_short().map(|letter| format!("-{letter}"))).collect()
}

#[test]
fn each_command_has_exactly_its_arguments_and_all_their_values() {
    for (name, command) in commands() {
        if command.has_subcommands() && command.get_arguments().next().is_none() {
            continue;
        }
        let section = section(&format!("`{name}`"));
        assert_eq!(
            listed(&section),
            command.get_arguments().flat_map(spellings).collect(),
            "{name}"
        );
        let valued = command.get_arguments().filter(|it| it.get_action().takes_values());
        for value in valued.flat_map(clap::Arg::get_possible_values) {
            assert!(section.contains(&format!("`{}`", value.get_name())), "{name}: {value:?}");
        }
    }
}

#[test]
fn each_setting_has_its_key_and_its_variable() {
    // The refusal of an unknown key names all that are known.
    let project = Project::empty();
    let refusal = project.write("../home/.config/verify/config.toml", "x = 1").verify(&["status"]);
    let (_, known) = refusal.exits(2).stderr.lines().next().unwrap().split_once("one of").unwrap();
    let keys: Vec<_> = Regex::new(r"\w+").unwrap().find_iter(known).map(|it| it.as_str()).collect();
    let section = section("Settings");
    assert_eq!(section.matches("| `VERIFY_").count(), keys.len());
    for key in keys {
        assert!(
            section.contains(&format!("| `{key}` | `VERIFY_{}` |", key.to_uppercase())),
            "{key}"
        );
    }
}

#[test]
fn each_exit_code_of_the_help_is_explained() {
    let help = verify_first::cli::grammar().get_after_help().unwrap().to_string();
    let codes = help.split_once("Exit codes:").unwrap().1.matches(char::is_numeric);
    let section = section("Exit codes");
    for code in codes {
        assert!(section.contains(&format!("\n| {code} |")), "{code}");
    }
}
