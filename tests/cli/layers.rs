//! Imports point one way: each module uses only those in the layers below its own.

use std::fs;
use std::path::Path;

use regex::Regex;

/// From the top down. Modules of one layer do not use one another.
const LAYERS: [&[&str]; 8] = [
    &["cli"],
    &["agent"],
    &["report"],
    &["gate"],
    &["engine", "init"],
    &["automation"],
    &["config", "exec", "reason", "state", "tree"],
    &["platform", "policy"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The top modules that `code` names from the crate's root, which lies `depth` modules above it.
fn used_modules(code: &str, depth: usize) -> Vec<String> {
    let root =
        Regex::new(&format!(r"\b(?:crate::|(?:super::){{{depth},}})(\w+|\{{[^;]*)")).unwrap();
    // Each match takes an item of a group with all that is nested in it.
    let item = Regex::new(r"(\w+)(?:::\w+)*(?:::\{[^}]*\})?").unwrap();
    let paths = root.captures_iter(code).map(|found| found.extract::<1>().1[0]);
    let names = paths.flat_map(|path| item.captures_iter(path).map(|found| found[1].to_owned()));
    names.filter(|name| layer(name).is_some()).collect()
}

#[test]
fn every_way_to_name_a_module_is_seen() {
    let code = "use crate::{gate::{A, tree}, report}; use super::config; crate::cli::run(super::super::exec::B);";
    assert_eq!(used_modules(code, 2), ["gate", "report", "cli", "exec"]);
}

#[test]
fn modules_use_only_the_layers_below_their_own() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for entry in ignore::WalkBuilder::new(&source).standard_filters(false).build() {
        let path = entry.unwrap().into_path();
        let file = path.strip_prefix(&source).unwrap().to_str().unwrap();
        let Some(name) = file.strip_suffix(".rs").filter(|name| !["lib", "main"].contains(name))
        else {
            continue;
        };
        let parts: Vec<_> = name.trim_end_matches("/mod").split('/').collect();
        let own = layer(parts[0]).unwrap_or_else(|| panic!("give `{}` a layer", parts[0]));
        for used in used_modules(&fs::read_to_string(&path).unwrap(), parts.len()) {
            if used != parts[0] && layer(&used) <= Some(own) {
                faults.push(format!("src/{file} uses `{used}`"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
