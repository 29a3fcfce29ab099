//! The merged policy, value by value, with the place that each came from.

use std::fmt::Write;
use std::path::Path;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::document::{Document, Field, Table};
use super::{Invalid, Merged};
use crate::policy::{AgentName, Budget, Check, Verifier};

/// Origins line up in a column, but not so far right that one long value pushes them off screen.
const COMMENT_COLUMN: usize = 60;

#[derive(Debug, Serialize)]
pub struct Setting {
    /// The way to the value, such as `checks`, `unit`, `timeout`.
    pub key: Vec<String>,
    /// A list that adds up across files has a setting for each item, as an array of one.
    pub value: Json,
    /// `file:line`, or `default`.
    pub origin: String,
}

impl Setting {
    /// The table that holds it, such as `checks`, `unit`, and its key in that table.
    fn split(&self) -> (&[String], &[String]) {
        self.key.split_at(if matches!(&*self.key[0], "checks" | "ratchets") { 2 } else { 1 })
    }
}

/// Settings come grouped by table. A disabled check or ratchet has only its `enabled`.
pub fn explain(root: &Path) -> Result<Vec<Setting>, Invalid> {
    let merged = Merged::on_disk(root).valid()?;
    let mut settings = Vec::new();
    let mut list = |document: &Document, wanted: &dyn Fn(&[&str]) -> bool| {
        document.visit(&[], &mut |key, value, origin| {
            if wanted(key) {
                let key = key.iter().map(|&part| part.to_owned()).collect();
                settings.push(Setting { key, value, origin: origin.place(&merged.sources) });
            }
        });
    };
    list(&merged.document, &|key| !matches!(key, ["extends"] | ["checks", _, "enabled"]));
    list(&merged.disabled, &|key| matches!(key, [_, _, "enabled"]));
    add_defaults(&mut settings, &merged.document);
    settings.sort_by_key(|setting| Document::KEYS.iter().position(|&key| key == setting.key[0]));
    Ok(settings)
}

/// The defaults that are numbers or names, and so cannot be guessed.
fn add_defaults(settings: &mut Vec<Setting>, document: &Document) {
    let (Budget { attempts, turns }, verifier) = (Budget::default(), Verifier::default());
    let timeout = json!(humantime::format_duration(Check::DEFAULT_TIMEOUT).to_string());
    let timeouts =
        document.checks.0.iter().map(|c| (vec!["checks", &c.name, "timeout"], timeout.clone()));
    let mut others = vec![
        (vec!["budget", "attempts"], json!(attempts)),
        (vec!["budget", "turns"], json!(turns)),
    ];
    let has_table = |name: &AgentName| settings.iter().any(|it| it.key[0] == name.as_str());
    for name in AgentName::ALL.into_iter().filter(|it| *it == AgentName::Claude || has_table(it)) {
        let of_verifier = |key| vec![name.as_str(), "verifier", key];
        others.push((vec![name.as_str(), "stop"], json!("full")));
        others.push((of_verifier("model"), json!(name.default_model())));
        if name.has_max_turns() {
            others.push((of_verifier("max_turns"), json!(verifier.max_turns)));
        }
        others.push((of_verifier("required"), json!(verifier.required)));
    }
    for (key, value) in timeouts.chain(others) {
        if settings.iter().all(|setting| setting.key != key) {
            let key = key.into_iter().map(str::to_owned).collect();
            let default = Setting { key, value, origin: "default".to_owned() };
            let last = settings.iter().rposition(|setting| setting.split().0 == default.split().0);
            settings.insert(last.map_or(settings.len(), |last| last + 1), default);
        }
    }
}

/// TOML with each origin in a comment.
pub fn to_toml(settings: &[Setting]) -> String {
    let tables = settings.chunk_by(|a, b| a.split().0 == b.split().0);
    tables.map(table).collect::<Vec<_>>().join("\n")
}

fn table(settings: &[Setting]) -> String {
    let mut lines = Vec::new();
    for same_key in settings.chunk_by(|a, b| a.key == b.key) {
        let key = dotted(same_key[0].split().1);
        if let [one] = same_key {
            lines.push((format!("{key} = {}", inline(&one.value)), &*one.origin));
        } else {
            lines.push((format!("{key} = ["), ""));
            lines.extend(
                same_key.iter().map(|s| (format!("  {},", inline(&s.value[0])), &*s.origin)),
            );
            lines.push(("]".to_owned(), ""));
        }
    }
    let widths = lines.iter().map(|(code, _)| code.chars().count());
    let width = widths.filter(|&width| width <= COMMENT_COLUMN).max().unwrap_or(0);
    let mut text = format!("[{}]\n", dotted(settings[0].split().0));
    for (code, origin) in lines {
        let _ = match origin {
            "" => writeln!(text, "{code}"),
            _ => writeln!(text, "{code:width$}  # {origin}"),
        };
    }
    text
}

fn dotted(key: &[String]) -> String {
    key.iter().map(|part| toml_key(part)).collect::<Vec<_>>().join(".")
}

/// One part of a key, in quotes if TOML needs them.
pub fn toml_key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_bare { name.to_owned() } else { quoted(name) }
}

fn inline(value: &Json) -> String {
    match value {
        Json::String(text) => quoted(text),
        Json::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Json::Object(keys) => {
            let pairs = keys.iter().map(|(key, value)| format!("{key} = {}", inline(value)));
            format!("{{ {} }}", pairs.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// A TOML string on one line.
pub fn quoted(text: &str) -> String {
    if text.contains(['\\', '"']) && !text.contains(|c: char| c == '\'' || c.is_control()) {
        format!("'{text}'")
    } else {
        // JSON's escapes are all TOML's too; only DEL is left raw.
        json!(text).to_string().replace('\u{7f}', "\\u007f")
    }
}
