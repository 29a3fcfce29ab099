use serde_json::Value as Json;

use crate::project::Project;

const SCHEMA: &str = include_str!("../../../schemas/verify.schema.json");
const MAX_TURNS: &str = "max_turns";

/// Each table of the schema: the way to it, with `NAME` for a name of the user's, and its keys.
fn tables(schema: &Json, path: &[&str], found: &mut Vec<(Vec<String>, Vec<String>)>) {
    if let Some(keys) = schema["properties"].as_object() {
        found
            .push((path.iter().map(|&part| part.into()).collect(), keys.keys().cloned().collect()));
        for (key, inner) in keys {
            tables(inner, &[path, &[key]].concat(), found);
        }
    }
    for (keyword, step) in [("additionalProperties", "NAME"), ("items", "[]")] {
        if schema[keyword].is_object() {
            tables(&schema[keyword], &[path, &[step]].concat(), found);
        }
    }
    for choice in schema["anyOf"].as_array().into_iter().flatten() {
        tables(choice, path, found);
    }
}

fn all_tables() -> Vec<(Vec<String>, Vec<String>)> {
    let mut found = Vec::new();
    tables(&serde_json::from_str(SCHEMA).unwrap(), &[], &mut found);
    assert!(found.len() > 10);
    found
}

#[test]
fn the_committed_schema_is_current() {
    let done = Project::empty().verify(&["gen", "schema"]);
    assert!(done.exits(0).stdout == SCHEMA, "run `verify gen schema > schemas/verify.schema.json`");
}

#[test]
fn the_parser_and_the_schema_accept_the_same_keys() {
    let project = Project::empty();
    for (path, keys) in all_tables() {
        let with = |key: &str| {
            let line = match &path[..] {
                [array @ .., item] if item == "[]" => {
                    format!("{} = [{{ {key} = 1979-05-27 }}]", array.join("."))
                }
                _ => format!("{} = 1979-05-27", [&path[..], &[key.into()]].concat().join(".")),
            };
            project.write("verify.toml", line).verify(&["lint-config"])
        };
        let mut offered = keys.clone();
        if path.last().is_some_and(|table| table == "verifier") && !keys.contains(&MAX_TURNS.into())
        {
            // The parser knows the key, to say why this agent cannot take it.
            offered.insert(1, MAX_TURNS.into());
        }
        with("zzzzzz").says(&format!("use one of: {}\n", offered.join(", ")));
        for key in &keys {
            with(key).says(&format!("`{key}` takes ")).never_says("unknown key");
        }
    }
}

#[test]
fn the_reference_has_a_row_for_every_key() {
    let reference = include_str!("../../../docs/policy.md");
    for (path, keys) in all_tables() {
        let heading = match path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => "The file".to_owned(),
            ["extends", "[]"] => "`extends`".to_owned(),
            [.., "container"] => "`container`".to_owned(),
            [.., "select"] => "`select`".to_owned(),
            [.., "settings", "[]"] => "Keys of a settings file".to_owned(),
            ["codex" | "gemini" | "copilot", ..] => continue,
            _ => format!("`[{}]`", path.join(".")),
        };
        let section = reference.split("\n## ").find(|section| section.starts_with(&heading));
        let rows = section.unwrap_or_else(|| panic!("no section {heading}")).lines();
        let mut listed: Vec<_> =
            rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
        let mut keys: Vec<_> = keys.iter().map(String::as_str).collect();
        listed.sort_unstable();
        keys.sort_unstable();
        assert_eq!(listed, keys, "under {heading}");
    }
}
