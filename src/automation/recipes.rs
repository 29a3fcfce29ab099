//! The recipes of Make, just, Task and Rake.

use regex::Captures;

use super::ci::texts;
use super::folder::{Folder, regex};
use super::shell;

/// Each in the order in which its tool looks for them.
pub const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
pub const JUSTFILES: [&str; 3] = ["justfile", "Justfile", ".justfile"];
const TASKFILES: [&str; 4] = ["Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml"];

/// How often a variable's value may name another.
const NESTING: usize = 4;

/// The lines of a target, or of the first one. Its prerequisites come first, as calls.
pub fn make(folder: &Folder, target: Option<&str>) -> Option<Vec<String>> {
    let text = folder.text(folder.first(&MAKEFILES)?).replace("$(MAKE)", "make");
    recipe(&with_values(&text, r"\$[({](\w+)[)}]"), "make", target)
}

pub fn just(folder: &Folder, target: Option<&str>) -> Option<Vec<String>> {
    let text = with_values(&folder.text(folder.first(&JUSTFILES)?), r"\{\{ *(\w+) *\}\}");
    recipe(&regex(r"\{\{.*?\}\}").replace_all(&text, "$$JUST"), "just", target)
}

/// `text` with each reference to one of its variables replaced by the value.
fn with_values(text: &str, reference: &str) -> String {
    let mut text = text.replace("\r\n", "\n").replace("\\\n", " ");
    let assignment = regex(r"^(?:export +)?(\w+) *[:?]*= *([^#\n]{0,200})$");
    let values: Vec<_> =
        assignment.captures_iter(&text).map(|it| (it[1].to_owned(), it[2].to_owned())).collect();
    let value = |found: &Captures| {
        let known = values.iter().find(|(name, _)| *name == found[1]);
        known.map_or(format!("${}", &found[1]), |(_, value)| shell::unquoted(value).to_owned())
    };
    let reference = regex(reference);
    for _ in 0..NESTING {
        if text.len() < 1 << 20 {
            text = reference.replace_all(&text, value).into_owned();
        }
    }
    text
}

fn recipe(text: &str, runner: &str, target: Option<&str>) -> Option<Vec<String>> {
    let rule =
        regex(r"^@?(\w[^:\n]*)::?((?:[^=\n][^\n]*)?)$((?:\n(?:[ \t#].*|if.*|else|endif)?$)*)");
    let is_wanted = |rule: &Captures| {
        let mut names = rule[1].split(' ').take(if runner == "just" { 1 } else { usize::MAX });
        match target {
            Some(target) => names.any(|name| name == target),
            None => !rule[1].contains('='),
        }
    };
    let rule = rule.captures_iter(text).find(is_wanted)?;
    let needed = rule[2].split('#').next()?.split_whitespace().filter(|name| !name.contains('$'));
    let lines = rule[3].lines().map(|line| line.trim().trim_start_matches(['@', '+']));
    // Both tools ignore the failure of a line that starts with a dash.
    let lines = lines.filter(|line| !line.starts_with('-')).map(String::from);
    Some(needed.map(|name| format!("{runner} {name}")).chain(lines).collect())
}

pub fn task(folder: &Folder, name: Option<&str>) -> Option<Vec<String>> {
    let file = folder.yaml(folder.first(&TASKFILES)?);
    let task = &file["tasks"][name.unwrap_or("default")];
    task.as_hash()?;
    let mut lines: Vec<_> = texts(&task["deps"]).iter().map(|it| format!("task {it}")).collect();
    for step in task["cmds"].as_vec().into_iter().flatten().chain([task]) {
        lines.extend(step.as_str().or(step["cmd"].as_str()).map(|it| it.replace("{{", "$TASK")));
        lines.extend(step["task"].as_str().map(|name| format!("task {name}")));
    }
    Some(lines)
}

/// The tasks that a Rake task depends on, as calls.
pub fn rake(folder: &Folder, name: Option<&str>) -> Option<Vec<String>> {
    let name = regex::escape(name.unwrap_or("default"));
    let rule = regex(&format!(r#"\btask[ (]+[:"']?{name}["']?(?::| *=>) *(?:%[iw])?(.*)"#));
    let text = folder.text("Rakefile");
    let needed = rule.captures(&text)?.get(1)?.as_str();
    let names = regex(r"\w[\w:]*");
    Some(names.find_iter(needed).map(|name| format!("rake {}", name.as_str())).collect())
}
