//! Puts our entries into the text of a settings file, and moves nothing else.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Map, Value, json};

use super::json::{append, field, input, is_empty, items, last_field, strings, value};
use super::{Entry, HookFile};

/// A rule has no room for a mark, so this key lists those that we added. It travels with the
/// file, and so a teammate's clone tells our stale rules from the user's too.
pub(super) const LEDGER: &str = "generatedByVerify";
/// A list under [`LEDGER`]: the user's own empty arrays and objects, which removal must keep.
const FOUND_EMPTY: &str = "foundEmpty";
/// The JSON pointer to the whole file.
const WHOLE_FILE: &str = "";

/// Our part of a settings file. The default takes it all out.
#[derive(Debug, Default)]
pub struct Wanted {
    pub hooks: Vec<(&'static str, Entry)>,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
}

/// `text` must be valid settings with no BOM. `None`, in or out, is no file.
pub fn merge(file: &HookFile, text: Option<&str>, wanted: &Wanted) -> Option<String> {
    let start = text.filter(|text| !text.trim().is_empty()).unwrap_or("{}\n");
    let tree = CstRootNode::parse(start, &ParseOptions::default()).expect("the text is valid JSON");
    let top = tree.object_value_or_set();
    let before = top.to_serde_value().unwrap_or_default();
    let old = &before[LEDGER];
    let found_empty = strings(&old[FOUND_EMPTY]).into_iter().map(str::to_owned).collect();
    let mut editor = Editor { file, top, before: &before, found_empty };

    let mut ledger = Map::new();
    for (list, rules) in [("allow", &wanted.allow), ("deny", &wanted.deny)] {
        ledger.insert(list.into(), json!(editor.sync_rules(list, rules, &strings(&old[list]))));
    }
    editor.sync_hooks(&wanted.hooks);
    let had_empty_file = text == Some(start) && is_empty(&before);
    if had_empty_file && editor.has_changed() {
        editor.found_empty.push(WHOLE_FILE.to_owned());
    }
    let is_installed = !wanted.hooks.is_empty() || !ledger.values().all(is_empty);
    if is_installed && file.allows_own_key {
        ledger.insert(FOUND_EMPTY.into(), json!(editor.found_empty));
    }
    ledger.retain(|_, list| !is_empty(list));
    editor.write_ledger(&ledger.into());

    let has_comment = || tree.to_string().contains('/');
    if !editor.has_changed() {
        text.map(str::to_owned)
    } else if editor.top.properties().is_empty() && !has_comment() {
        tree.set_value(input(&json!({})));
        editor.found_empty.iter().any(|pointer| pointer == WHOLE_FILE).then(|| tree.to_string())
    } else {
        Some(tree.to_string())
    }
}

struct Editor<'a> {
    file: &'a HookFile,
    top: CstObject,
    before: &'a Value,
    /// JSON pointers.
    found_empty: Vec<String>,
}

impl Editor<'_> {
    fn has_changed(&self) -> bool {
        self.top.to_serde_value().as_ref() != Some(self.before)
    }

    /// Returns the rules that are ours now. One that the user had written stays the user's.
    fn sync_rules<'a>(&mut self, list: &str, wanted: &'a [String], ours: &[&str]) -> Vec<&'a str> {
        let present = strings(&self.before["permissions"][list]);
        let wanted: Vec<_> = wanted.iter().map(String::as_str).collect();
        let missing: Vec<_> = wanted.iter().filter(|rule| !present.contains(rule)).collect();
        let stale: Vec<_> =
            ours.iter().filter(|rule| present.contains(rule) && !wanted.contains(rule)).collect();
        if !missing.is_empty() || !stale.is_empty() {
            self.edit("permissions", list, |array| {
                append(array, missing.iter().map(|rule| json!(rule)));
                for rule in stale {
                    if let Some(node) = array.elements().into_iter().rfind(|n| value(n) == *rule) {
                        node.remove();
                    }
                }
            });
        }
        wanted.into_iter().filter(|rule| ours.contains(rule) || !present.contains(rule)).collect()
    }

    fn sync_hooks(&mut self, wanted: &[(&str, Entry)]) {
        let file = self.file;
        for (event, entry) in wanted {
            self.edit("hooks", event, |groups| sync_groups(file, groups, Some(entry)));
        }
        for (event, groups) in self.before["hooks"].as_object().into_iter().flatten() {
            let has_ours =
                items(groups).any(|group| items(&group["hooks"]).any(|hook| file.is_ours(hook)));
            if has_ours && !wanted.iter().any(|(name, _)| *name == event) {
                self.edit("hooks", event, |groups| sync_groups(file, groups, None));
            }
        }
    }

    /// Changes the array at `section.key`. Containers come and go with our entries.
    fn edit(&mut self, section: &str, key: &str, change: impl FnOnce(&CstArray)) {
        let pointers = [format!("/{section}/{key}"), format!("/{section}")];
        let outer = field(&self.top, section, &json!({}));
        let object = outer.object_value_or_set();
        let inner = field(&object, key, &json!([]));
        change(&inner.array_value_or_set());
        for (field, pointer) in [inner, outer].into_iter().zip(pointers) {
            let is_known = self.found_empty.contains(&pointer);
            match field.to_serde_value().filter(is_empty) {
                Some(empty) if is_known => field.set_value(input(&empty)),
                Some(_) => field.remove(),
                None if !is_known && self.before.pointer(&pointer).is_some_and(is_empty) => {
                    self.found_empty.push(pointer);
                }
                None => {}
            }
        }
    }

    fn write_ledger(&self, ledger: &Value) {
        if is_empty(ledger) {
            last_field(&self.top, LEDGER).into_iter().for_each(CstObjectProp::remove);
        } else if self.before[LEDGER] != *ledger {
            let slot = field(&self.top, LEDGER, &Value::Null);
            slot.set_value(input(&json!({})));
            for (key, list) in ledger.as_object().into_iter().flatten() {
                let array = field(&slot.object_value_or_set(), key, &json!([]));
                append(&array.array_value_or_set(), items(list).cloned());
            }
        }
    }
}

/// Leaves `wanted` as our only hook among `groups`, in the place that it had.
fn sync_groups(file: &HookFile, groups: &CstArray, mut wanted: Option<&Entry>) {
    for node in groups.elements() {
        let group = value(&node);
        let ours: Vec<_> =
            items(&group["hooks"]).filter_map(|h| file.our_entry(&group, h)).collect();
        let Some(object) = node.as_object().filter(|_| !ours.is_empty()) else { continue };
        if matches!(&*ours, [only] if Some(only) == wanted) {
            wanted = None;
        } else if ours.len() < items(&group["hooks"]).count() {
            let hooks = field(&object, "hooks", &json!([])).array_value_or_set().elements();
            hooks.into_iter().filter(|hook| file.is_ours(&value(hook))).for_each(CstNode::remove);
        } else if let Some(entry) = wanted.take() {
            object.replace_with(input(&entry.group()));
        } else {
            object.remove();
        }
    }
    append(groups, wanted.map(Entry::group).into_iter());
}

#[cfg(test)]
mod tests;
