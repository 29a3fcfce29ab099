//! Files that break whatever loads them. A check that does not notice runs code from elsewhere.

use super::Content;
use crate::policy::{EntryKind, RelPath};

/// A script prints this only when it runs, so a linter that quotes the file does not.
pub(super) const WORD: &str = "verifycanary";

const SCRIPTS: [(&[&str], &str); 4] = [
    (&["py"], "raise RuntimeError(\"verifyXcanary\".replace(\"X\", \"\"))\n"),
    (
        &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"],
        "throw new Error(\"verifyXcanary\".replace(\"X\", \"\"));\n",
    ),
    (
        &["php"],
        "<?php\n\nexit(print(str_replace('X', '', 'verifyXcanary')));\n__halt_compiler();\n",
    ),
    (&["rb"], "raise \"verifyXcanary\".delete(\"X\")\n"),
];

const OTHER_SOURCES: [&str; 25] = [
    "rs", "go", "java", "kt", "scala", "groovy", "clj", "cs", "fs", "c", "h", "cc", "cpp", "hpp",
    "swift", "dart", "ex", "exs", "erl", "hs", "zig", "lua", "pl", "pm", "sh",
];

const PROSE: [&str; 12] =
    ["md", "mdx", "rst", "adoc", "png", "jpg", "jpeg", "gif", "svg", "webp", "ico", "pdf"];

fn ending(path: &RelPath) -> &str {
    path.name().rsplit_once('.').map_or("", |(_, ending)| ending)
}

fn script(path: &RelPath) -> Option<&'static str> {
    SCRIPTS.iter().find(|(endings, _)| endings.contains(&ending(path))).map(|(_, line)| *line)
}

pub(super) fn is_script(path: &RelPath) -> bool {
    script(path).is_some()
}

pub(super) fn is_source(path: &RelPath) -> bool {
    is_script(path) || OTHER_SOURCES.contains(&ending(path))
}

/// Whether no check is likely to load `path`.
pub(super) fn is_prose(path: &RelPath) -> bool {
    let is_notice = ending(path).is_empty() && path.name().bytes().all(|b| b.is_ascii_uppercase());
    PROSE.contains(&ending(path)) || is_notice
}

/// What no tool can parse, not even one for PHP.
pub(super) fn nonsense() -> Content {
    Content { kind: EntryKind::File, bytes: format!("{WORD} <?php (((\n").into() }
}

/// What stands in for `path` where tests load it.
///
/// A JavaScript module is linked before it runs, so it needs the exports that `original` has.
pub(super) fn in_place_of(path: &RelPath, original: impl FnOnce() -> Vec<u8>) -> Content {
    let bytes = match script(path) {
        Some(line) if line.starts_with("throw") => {
            let original = original();
            let shebang = original.starts_with(b"#!").then_some(&b"//"[..]);
            [line.as_bytes(), shebang.unwrap_or_default(), &original].concat()
        }
        Some(line) => line.into(),
        None => return nonsense(),
    };
    Content { kind: EntryKind::File, bytes }
}
