//! A settings file, read as its client reads it.

use std::borrow::Cow;
use std::path::Path;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::json::{items, strings};
use super::shape::{Mistyped, in_the_way};
use super::{Entry, Error, HookEvent, HookFile, Role, text_file};

pub(super) const BOM: char = '\u{feff}';
const MEND: &str = "the client cannot use the file until it is mended; it was left as it is";

/// What a settings file says. An absent one is an empty object.
#[derive(Debug)]
pub struct Settings<'a> {
    format: &'a HookFile,
    pub value: Value,
    /// Why the client would ignore the file.
    pub fault: Option<Error>,
    /// A client may cope with one, but it is not JSON.
    pub has_bom: bool,
}

impl<'a> Settings<'a> {
    /// `path` names the file in [`Self::fault`].
    pub fn parse(format: &'a HookFile, path: &str, bytes: &[u8]) -> Self {
        let whole = String::from_utf8_lossy(bytes);
        let text = whole.strip_prefix(BOM).unwrap_or(&whole);
        let fault =
            |(offset, problem): (usize, String)| Error::at(path, text, offset, &problem, MEND);
        let strict = if format.allows_comments { blank_comments(text) } else { text.into() };
        let parsed =
            if text.trim().is_empty() { Ok(json!({})) } else { serde_json::from_str(&strict) };
        let (value, fault) = match parsed {
            Ok(value) => {
                let mistyped = format.shape.judge(&value);
                (value, mistyped.map(|mistyped| fault(type_fault(text, &mistyped))))
            }
            Err(error) => (Value::Null, Some(fault(syntax_fault(&strict, &error)))),
        };
        Self { format, value, fault, has_bom: whole.starts_with(BOM) }
    }

    /// The file at `path`, from `root`. One that cannot be read has that for its fault.
    pub fn read(format: &'a HookFile, root: &Path, path: &str) -> Self {
        match text_file::read(root, path) {
            Ok(text) => Self::parse(format, path, text.unwrap_or_default().as_bytes()),
            Err(error) => Self { format, value: Value::Null, fault: Some(error), has_bom: false },
        }
    }

    /// `text` without its BOM, if our entries can go into it.
    pub(super) fn editable<'t>(
        format: &'a HookFile,
        path: &str,
        text: &'t str,
    ) -> Result<&'t str, Error> {
        let settings = Self::parse(format, path, text.as_bytes());
        let text = text.trim_start_matches(BOM);
        let obstacle = || {
            let found = format.events.iter().find_map(|it| in_the_way(&settings.value, it.name))?;
            let (offset, problem) = type_fault(text, &found);
            Some(Error::at(path, text, offset, &problem, "mend it; the file was left as it is"))
        };
        settings.fault.or_else(obstacle).map_or(Ok(text), Err)
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.value[key] == true
    }

    /// Our hooks for `event`.
    pub fn entries(&self, event: &HookEvent) -> impl Iterator<Item = Entry> {
        items(&self.value["hooks"][event.name]).flat_map(|group| {
            items(&group["hooks"]).filter_map(|hook| self.format.our_entry(group, hook))
        })
    }

    /// Whether a hook for `event` is not ours.
    pub fn has_other_hooks(&self, event: &str) -> bool {
        let mut hooks = items(&self.value["hooks"][event]).flat_map(|group| items(&group["hooks"]));
        hooks.any(|hook| !self.format.is_ours(hook))
    }

    /// Whether the client would load these settings, and find our hook for a stop in them.
    pub fn holds_gate(&self) -> bool {
        self.fault.is_none() && self.entries(self.format.event(Role::Stop)).next().is_some()
    }

    /// The rules under `permissions.allow` or `permissions.deny`.
    pub fn rules(&self, list: &str) -> Vec<&str> {
        strings(&self.value["permissions"][list])
    }

    /// In a few words, how a hook of ours that `before` had would no longer run, if so.
    pub fn lost_since(&self, before: &Self) -> Option<String> {
        if let (None, Some(fault)) = (&before.fault, &self.fault) {
            return Some(format!("makes the client ignore the file ({fault})"));
        } else if self.has_bom && !before.has_bom {
            return Some("adds a byte order mark, which JSON forbids".into());
        }
        let format = self.format;
        [format.event(Role::Stop)].into_iter().chain(format.events).find_map(|event| {
            let new: Vec<_> = self.entries(event).collect();
            let holds = before.entries(event).all(|entry| new.contains(&entry))
                || new.contains(&format.entry(event));
            let verb = if new.is_empty() { "removes" } else { "alters" };
            (!holds).then(|| format!("{verb} the {} hook", event.name))
        })
    }
}

/// Keeps every other byte at its offset, and on its line.
pub fn blank_comments(text: &str) -> Cow<'_, str> {
    let token = Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/"#).expect("a valid regex");
    token.replace_all(text, |found: &Captures| match &found[0] {
        string if string.starts_with('"') => string.to_owned(),
        comment => comment.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect(),
    })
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
