//! A settings file, read as the client reads it.

use std::path::Path;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::{Value, json};

use super::hooks::{Entry, Event, is_ours};
use super::json::{items, strings};
use super::shape::{Mistyped, first_in_the_way, first_mistyped};
use super::{Error, SHARED_SETTINGS, text_file};

pub(super) const BOM: char = '\u{feff}';
const MEND: &str = "Claude Code ignores the whole file until it is mended; it was left as it is";

/// What a settings file says. The default is an absent file.
#[derive(Debug, Default)]
pub struct Settings {
    pub(super) value: Value,
    /// Why the client would ignore the file.
    pub fault: Option<Error>,
    /// The client copes with one today, but it is not JSON.
    pub has_bom: bool,
}

impl Settings {
    /// `path` names the file in [`Self::fault`].
    pub fn parse(path: &str, bytes: &[u8]) -> Self {
        let whole = String::from_utf8_lossy(bytes);
        let text = whole.strip_prefix(BOM).unwrap_or(&whole);
        let fault =
            |(offset, problem): (usize, String)| Error::at(path, text, offset, &problem, MEND);
        let parsed =
            if text.trim().is_empty() { Ok(json!({})) } else { serde_json::from_str(text) };
        let (value, fault) = match parsed {
            Ok(value) => {
                let mistyped = first_mistyped(&value);
                (value, mistyped.map(|mistyped| fault(type_fault(text, &mistyped))))
            }
            Err(error) => (Value::Null, Some(fault(syntax_fault(text, &error)))),
        };
        Self { value, fault, has_bom: whole.starts_with(BOM) }
    }

    /// The file at `path`, from `root`. One that cannot be read has that for its fault.
    pub fn read(root: &Path, path: &str) -> Self {
        match text_file::read(root, path) {
            Ok(text) => Self::parse(path, text.unwrap_or_default().as_bytes()),
            Err(error) => Self { fault: Some(error), ..Self::default() },
        }
    }

    /// `text` without its BOM, if our entries can go into it.
    pub(super) fn editable<'a>(path: &str, text: &'a str) -> Result<&'a str, Error> {
        let settings = Self::parse(path, text.as_bytes());
        let text = text.trim_start_matches(BOM);
        let in_the_way = || {
            let (offset, problem) = type_fault(text, &first_in_the_way(&settings.value)?);
            Some(Error::at(path, text, offset, &problem, "mend it; the file was left as it is"))
        };
        settings.fault.or_else(in_the_way).map_or(Ok(text), Err)
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.value[key] == true
    }

    pub fn disables_hooks(&self) -> bool {
        self.is_on("disableAllHooks")
    }

    /// Whether a hook other than ours runs after a tool, or a plugin that could have one.
    pub fn acts_after_tools(&self) -> bool {
        let groups = items(&self.value["hooks"]["PostToolUse"]);
        let mut hooks = groups.flat_map(|group| items(&group["hooks"]));
        let mut plugins = self.value["enabledPlugins"].as_object().into_iter().flatten();
        hooks.any(|hook| !is_ours(hook)) || plugins.any(|(_, is_on)| is_on != false)
    }

    pub fn plans_folder(&self) -> Option<String> {
        self.value["plansDirectory"].as_str().map(str::to_owned)
    }

    /// The variables that the file sets for hooks and tools.
    pub fn env(&self) -> impl Iterator<Item = (&str, String)> {
        self.value["env"].as_object().into_iter().flatten().map(|(name, value)| {
            (name.as_str(), value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        })
    }

    /// Our hooks for `event`.
    pub fn entries(&self, event: Event) -> impl Iterator<Item = Entry> {
        items(&self.value["hooks"][event.to_string()])
            .flat_map(|group| items(&group["hooks"]).filter_map(|hook| Entry::ours(group, hook)))
    }

    /// The rules under `permissions.allow` or `permissions.deny`.
    pub(super) fn rules(&self, list: &str) -> Vec<&str> {
        strings(&self.value["permissions"][list])
    }
}

pub fn disables_hooks(settings: &[u8]) -> bool {
    Settings::parse(SHARED_SETTINGS, settings).disables_hooks()
}

/// Whether the client would load these settings, and find our Stop hook in them.
pub fn holds_gate(settings: &[u8]) -> bool {
    let settings = Settings::parse(SHARED_SETTINGS, settings);
    settings.fault.is_none() && settings.entries(Event::Stop).next().is_some()
}

fn syntax_fault(text: &str, error: &serde_json::Error) -> (usize, String) {
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let message = error.to_string();
    let cause = match text.as_bytes().get(offset) {
        Some(b'/') => "it cannot hold comments",
        _ => message.split(" at line ").next().unwrap_or_default(),
    };
    (offset, format!("invalid JSON: {cause}"))
}

fn type_fault(text: &str, Mistyped { path, expected }: &Mistyped) -> (usize, String) {
    let (collect, syntax) = Default::default();
    let tree = jsonc_parser::parse_to_ast(text, &collect, &syntax).ok();
    let top = tree.as_ref().and_then(|tree| tree.value.as_ref());
    let node = path.iter().fold(top, |node, step| match node? {
        ast::Value::Array(array) => array.elements.get(step.parse::<usize>().ok()?),
        ast::Value::Object(object) => {
            Some(&object.properties.iter().rfind(|field| field.name.as_str() == step)?.value)
        }
        _ => None,
    });
    let what = match path.join(".") {
        name if name.is_empty() => "the settings".to_owned(),
        name => format!("`{}`", name.escape_debug()),
    };
    (node.map_or(0, Ranged::start), format!("{what} must be {expected}"))
}
