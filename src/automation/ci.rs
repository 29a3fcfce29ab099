//! The scripts that a project's CI runs on a push or a pull request.

use regex::Captures;
use yaml_rust2::Yaml;

use super::folder::{Folder, regex};
use super::tools::Tool;
use super::{Script, shell};

const WORKFLOWS: &str = ".github/workflows";
const OTHER_SERVICES: [&str; 8] = [
    "appveyor.yml",
    ".appveyor.yml",
    ".gitlab-ci.yml",
    ".circleci/config.yml",
    ".travis.yml",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    ".woodpecker.yml",
];
const SCRIPT_KEYS: [&str; 7] =
    ["run", "script", "command", "commands", "bash", "sh", "test_script"];
const CHANGE_EVENTS: [&str; 4] =
    ["pull_request", "pull_request_target", "merge_group", "workflow_call"];

/// Each file with its scripts.
pub fn scripts(top: &Folder) -> Vec<(String, Vec<Script>)> {
    let workflows = top.names_in(WORKFLOWS).into_iter().map(|name| format!("{WORKFLOWS}/{name}"));
    let files = workflows.chain(OTHER_SERVICES.map(String::from));
    let read = |file: String| {
        let document = top.yaml(&file);
        let mut scripts = Vec::new();
        if document.is_badvalue() && file.ends_with("ml") && top.mentions([&*file], r"^\w") {
            scripts.push(Script::new(&top.path, "workflow that is not valid YAML"));
        } else if !file.starts_with(WORKFLOWS) || judges_changes(&document["on"]) {
            collect(top, &document, &Script::new(&top.path, ""), &Yaml::Null, &mut scripts);
        }
        (!scripts.is_empty()).then_some((file, scripts))
    };
    files.filter_map(read).collect()
}

fn judges_changes(events: &Yaml) -> bool {
    let is_on = |event: &str| !events[event].is_badvalue() || texts(events).contains(&event);
    let push = &events["push"];
    let is_release = !push["tags"].is_badvalue() && push["branches"].is_badvalue();
    CHANGE_EVENTS.into_iter().any(is_on) || (is_on("push") && !is_release)
}

/// A string, or the strings of a list.
pub fn texts(node: &Yaml) -> Vec<&str> {
    match node {
        Yaml::Array(items) => items.iter().flat_map(texts).collect(),
        _ => node.as_str().into_iter().collect(),
    }
}

/// `around` and `matrix` hold what the enclosing job says of its steps.
fn collect(top: &Folder, node: &Yaml, around: &Script, matrix: &Yaml, scripts: &mut Vec<Script>) {
    if let Some(items) = node.as_vec() {
        return items.iter().for_each(|item| collect(top, item, around, matrix, scripts));
    }
    let Some(table) = node.as_hash() else { return };
    if ["continue-on-error", "allow_failure"].iter().any(|&key| node[key].as_bool() == Some(true)) {
        return;
    }
    let mut around = around.clone();
    let folders = [node, &node["with"], &node["defaults"]["run"]];
    if let Some(dir) = folders.iter().find_map(|table| table["working-directory"].as_str()) {
        around.move_to(top, &top.path, dir);
    }
    around.is_portable &= !uses_nightly_rust(node);

    around.variables.extend(variables(&node["env"]));
    let own_matrix = &node["strategy"]["matrix"];
    let matrix = if own_matrix.is_badvalue() { matrix } else { own_matrix };

    for key in SCRIPT_KEYS {
        let variants = variants(&texts(&node[key]).join("\n"), matrix);
        scripts.extend(variants.into_iter().map(|text| Script { text, ..around.clone() }));
    }
    scripts.extend(node["uses"].as_str().and_then(|name| action(name, node, &around)));
    let parts =
        table.iter().filter(|(key, _)| !matches!(key.as_str(), Some("with" | "strategy" | "env")));
    parts.for_each(|(_, part)| collect(top, part, &around, matrix, scripts));
}

fn variables(table: &Yaml) -> impl Iterator<Item = String> {
    table.as_hash().into_iter().flatten().filter_map(|(name, value)| {
        Some(format!("{}={}", name.as_str()?, shlex::try_quote(value.as_str()?).ok()?))
    })
}

/// The script once for each value of its matrix. Other expressions become the shell's variables.
fn variants(text: &str, matrix: &Yaml) -> Vec<String> {
    let expression = regex(r"\$\{\{ *(?:matrix\.([\w-]+) *|env\.(\w+) *|.*?)\}\}");
    let values = |key: &str| -> Vec<_> {
        let rows = matrix["include"].as_vec().into_iter().flatten();
        let added = rows.filter(|row| !is_for_nightly(row)).map(|row| &row[key]);
        [&matrix[key]].into_iter().chain(added).flat_map(texts).map(String::from).collect()
    };
    let keys = expression.captures_iter(text).filter_map(|found| found.get(1));
    let count = keys.map(|key| values(key.as_str()).len()).max().unwrap_or(0).max(1);
    let variant = |at: usize| {
        let value = |found: &Captures| {
            let own = found.get(1).and_then(|key| values(key.as_str()).into_iter().cycle().nth(at));
            own.unwrap_or(format!("${{{}}}", found.get(2).map_or("CI_ONLY", |name| name.as_str())))
        };
        expression.replace_all(text, value).into_owned()
    };
    (0..count).map(variant).filter(|text| !text.is_empty()).collect()
}

fn is_for_nightly(row: &Yaml) -> bool {
    let mut values = row.as_hash().into_iter().flatten().filter_map(|(_, value)| value.as_str());
    values.any(|value| value.starts_with("nightly"))
}

fn uses_nightly_rust(job: &Yaml) -> bool {
    let steps = job["steps"].as_vec().into_iter().flatten();
    let mut names = steps.flat_map(|step| [&step["uses"], &step["with"]["toolchain"]]);
    names.any(|name| name.as_str().is_some_and(|name| name.contains("nightly")))
}

/// What a step or a job that says `uses` runs, or else its name.
fn action(uses: &str, step: &Yaml, around: &Script) -> Option<Script> {
    let path = uses.split('@').next()?;
    let given = |key: &str| step["with"][key].as_str().unwrap_or_default();
    let text = match path {
        "pre-commit/action" | "j178/prek-action" => "pre-commit run".to_owned(),
        "actions-rs/cargo" => format!("cargo {} {}", given("command"), given("args")),
        "astral-sh/ruff-action" if !given("args").is_empty() => format!("ruff {}", given("args")),
        "dprint/check" => "dprint check".to_owned(),
        "cypress-io/github-action" => "cypress run".to_owned(),
        _ if path.contains("php-cs-fixer") => format!("php-cs-fixer {}", given("args")),
        // The project's own workflows are read in their turn.
        _ if path.starts_with("./") => format!("action {path}"),
        _ if path.contains(WORKFLOWS) => format!("workflow {path}"),
        _ => {
            Tool::line_of(shell::program(path)).map_or(format!("uses {path}"), |it| it + " $ACTION")
        }
    };
    Some(Script { text, ..around.clone() })
}

/// The scripts of a composite action of the project's own.
pub fn of_action(top: &Folder, folder: &str) -> Vec<Script> {
    let mut scripts = Vec::new();
    for name in ["action.yml", "action.yaml"] {
        let document = top.yaml(&format!("{folder}/{name}"));
        collect(top, &document["runs"], &Script::new(&top.path, ""), &Yaml::Null, &mut scripts);
    }
    scripts
}
