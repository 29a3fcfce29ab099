//! Has a tool load a few lines of ours, through a variable that also reaches it behind a script.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use crate::state::{replace_file, work_folder};

/// A check's own variables, which outrank those of this process.
pub type Variables = BTreeMap<String, String>;

/// After `exit(0)` in an example, `rspec` sums up the examples so far as if they were all.
pub fn watch_rspec(root: &Path, dir: &Path, variables: &mut Variables) -> io::Result<()> {
    if [".rspec", "spec"].iter().any(|sign| dir.join(sign).exists()) {
        let option = required(root, "early_exit.rb", include_str!("early_exit.rb"))?;
        prepend(variables, "SPEC_OPTS", option, " ");
    }
    Ok(())
}

/// Writes `code` to the work folder, and gives the option that loads it.
pub fn required(root: &Path, name: &str, code: &str) -> io::Result<String> {
    let file = work_folder(root, "empty")?.with_file_name(name);
    if !std::fs::read(&file).is_ok_and(|text| text == code.as_bytes()) {
        replace_file(&file, code.as_bytes())?;
    }
    Ok(format!("--require {}", quoted(&file)))
}

pub fn value(variables: &Variables, name: &str) -> Option<String> {
    variables.get(name).cloned().or_else(|| std::env::var(name).ok())
}

pub fn prepend(variables: &mut Variables, name: &str, text: String, separator: &str) {
    let parts = [text].into_iter().chain(value(variables, name).filter(|rest| !rest.is_empty()));
    variables.insert(name.to_owned(), parts.collect::<Vec<_>>().join(separator));
}

/// In double quotes, as `NODE_OPTIONS`, `PYTEST_ADDOPTS` and `SPEC_OPTS` read them.
pub fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', r"\\").replace('"', "\\\""))
}
