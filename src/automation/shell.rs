//! Splits a script into commands, well enough to see which tools it runs. Words keep their quotes.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::folder::regex;

/// A value that names itself twice would double at each assignment.
const LONGEST_VALUE: usize = 1000;

/// A comment or a redirection, an operator, or a word.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?x) \#[^\n]* | [0-9&]?[<>]+&?\ *[^\s;&|(]+
        | (?<operator> && | \|\| | [;|&\n()] )
        | (?<word> (?: [$<]\((?:[^()]|\([^()]*\))*\) | `[^`]*` | \\. | '[^']*' | "(?:\\.|[^"\\])*" | [^\s'"\\;&|()<>] )+ )"#,
    )
});

/// The words of each command whose failure counts: not one before `|| true`.
pub fn commands(script: &str) -> Vec<Vec<String>> {
    let script = script.replace("\r\n", "\n").replace("\\\n", " ");
    let mut commands = vec![Vec::new()];
    for token in TOKEN.captures_iter(&script) {
        let last = commands.len() - 1;
        if let Some(word) = token.name("word") {
            commands[last].push(word.as_str().to_owned());
        } else if let Some(operator) = token.name("operator") {
            if operator.as_str() == "||" && script[operator.end()..].trim().starts_with("true") {
                commands[last].clear();
            }
            commands.push(Vec::new());
        }
    }
    commands.retain(|words| !words.is_empty());
    commands
}

/// The words, with the values of these `NAME=value` assignments in place of the names.
pub fn expanded(words: &[String], assignments: &[String]) -> Vec<String> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| regex(r"\$(?:\{(\w+)\}|(\w+))"));
    let value = |found: &Captures| {
        let name = format!("{}=", found.extract::<1>().1[0]);
        let value = assignments.iter().rev().find_map(|it| it.strip_prefix(&name));
        let is_plain = |value: &&str| !is_variable(value) && value.len() <= LONGEST_VALUE;
        value.filter(is_plain).map_or(&found[0], unquoted).to_owned()
    };
    let expand = |word: &String| match REFERENCE.replace_all(word, value) {
        Cow::Owned(text) if text != *word => commands(&text).concat(),
        _ => vec![word.clone()],
    };
    words.iter().flat_map(expand).collect()
}

pub fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}

/// The program that a word names, without its folder or version.
pub fn program(word: &str) -> &str {
    let name = unquoted(word).rsplit(['/', '}']).next().unwrap_or_default();
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    let bare =
        [".phar", ".mjs"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    ["php", "python"]
        .into_iter()
        .find(|runtime| {
            bare.strip_prefix(runtime)
                .is_some_and(|rest| !rest.starts_with(|it: char| it.is_alphabetic() || it == '-'))
        })
        .unwrap_or(bare)
}

/// Whether only a running shell, or the CI, knows the word's value.
pub fn is_variable(word: &str) -> bool {
    word.contains(['$', '`']) || word.starts_with("<(")
}

/// The values of these options, written as `--name value` or as `--name=value`.
pub fn values<'a>(words: &'a [String], options: &[&str]) -> Vec<&'a str> {
    let value = |(at, word): (usize, &'a String)| match word.split_once('=') {
        Some((option, value)) => options.contains(&option).then_some(value),
        None => words.get(at + 1).filter(|_| options.contains(&word.as_str())).map(String::as_str),
    };
    words.iter().enumerate().filter_map(value).map(unquoted).collect()
}

/// The words as options with their values. `valued` lists the options that take the next word.
pub fn grouped(words: &[String], valued: &[&str]) -> Vec<String> {
    let mut rest = words.iter().peekable();
    let mut groups = Vec::new();
    while let Some(word) = rest.next() {
        let value = rest.next_if(|next| valued.contains(&word.as_str()) && !next.starts_with('-'));
        groups.push(value.map_or_else(|| word.clone(), |value| format!("{word} {value}")));
    }
    groups
}

/// The name of the option that a group starts with.
pub fn option(group: &str) -> &str {
    group.split([' ', '=']).next().unwrap_or_default()
}
