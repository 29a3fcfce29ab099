//! Whether a package has to be built before its tests.

use super::MANIFEST;
use crate::automation::{self, Call, Folder, Role, regex};

const TESTS: &str = "**/{{test,tests,__tests__}/**/*,*.test,*.spec}.{*[jt]s,[jt]sx}";
const IMPORT: &str = r#"(from |require\(|import\()["']"#;

pub fn is_in_ci(folder: &Folder) -> bool {
    folder.ci_mentions(r"(npm|yarn|bun) (run )?build( |$)")
}

/// Whether a test imports a package, or a folder, whose files are made and not committed.
pub fn is_loaded_by_tests(folder: &Folder) -> bool {
    // Tests may reach the members of a workspace through aliases. Its CI then builds nothing.
    let has_built_members = is_in_ci(folder);
    let members = folder.find("*/**/package.json").filter(|_| has_built_members);
    let packages = members.map(|file| folder.join(file).join("..")).chain([folder.clone()]);
    let ways: Vec<_> = packages.flat_map(|package| ways_to_built_code(&package)).collect();
    !ways.is_empty() && folder.mentions(folder.find(TESTS), &ways.join("|"))
}

/// Regexes of the imports that load what this package's build makes.
fn ways_to_built_code(package: &Folder) -> Vec<String> {
    let manifest = package.json(MANIFEST);
    let entries =
        ["main", "module", "exports", "bin"].map(|key| manifest[key].to_string()).concat();
    let entry = regex(r#""(?:\./)?((?:([\w-]+)/)?[\w./-]+\.[cm]?js)""#);
    let Some(built) = entry.captures_iter(&entries).find(|found| !package.holds(&found[1])) else {
        return Vec::new();
    };
    let by_name =
        manifest["name"].as_str().map(|name| format!(r#"{IMPORT}{}["'/]"#, regex::escape(name)));
    let top =
        built.get(2).map(|top| top.as_str()).filter(|top| !package.holds(&format!("{top}/**")));
    by_name.into_iter().chain(top.map(|top| format!(r"(\.\./|{IMPORT}\./){top}\b"))).collect()
}

/// Whether `command` has a step before its runner that is no linter.
pub fn is_started_by(folder: &Folder, command: &str) -> bool {
    let steps = automation::commands(folder, command);
    let only_judges = |call: &&Call| {
        call.is_linter() && call.tool.is_some_and(|tool| tool.judges_with(&call.arguments))
    };
    let first = steps.iter().find(|call| !only_judges(call));
    first.is_some_and(|call| call.tool.is_none_or(|tool| tool.role != Role::Test))
}
