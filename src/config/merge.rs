//! Folds the layers into one document.

use std::collections::BTreeMap;
use std::mem::take;

use super::document::{CheckTable, DefaultsTable, Document, Entry, Field, Named, RatchetTable};
use super::layers::Layer;
use super::problem::Finding;
use super::source::{Source, Sourced};
use super::{limits, names};
use crate::policy::{Pattern, RelPath};

/// The `[defaults]` of each folder.
type Defaults<'a> = BTreeMap<&'a RelPath, DefaultsTable>;

/// The result has `[defaults]` applied to its checks, and still holds what is disabled.
pub fn merge(layers: Vec<Layer>, sources: &[Source], mistakes: &mut Vec<Finding>) -> Document {
    let mut merged = Document::default();
    let mut defaults = Defaults::new();
    for mut layer in layers {
        let folder = &sources[layer.sources.start].folder;
        let mut checks = take(&mut layer.document.checks);
        checks.0.iter_mut().for_each(|check| enable_if_written_out(&mut check.table));
        merge_named(&mut merged.checks, checks, CheckTable::amend, &layer, mistakes);
        let ratchets = take(&mut layer.document.ratchets);
        merge_named(&mut merged.ratchets, ratchets, RatchetTable::amend, &layer, mistakes);
        defaults.entry(folder).or_default().merge(take(&mut layer.document.defaults));
        // `allow` replaces what was allowed in this layer's folder, not what other folders allow.
        if let (Some(earlier), Some(later)) =
            (&mut merged.scope.allow, &mut layer.document.scope.allow)
        {
            earlier.value.0.retain(|glob| !sources[glob.origin.source].folder.starts_with(folder));
            later.value.0.splice(0..0, take(&mut earlier.value.0));
        }
        merged.merge(layer.document);
    }
    merged.checks.0.iter_mut().for_each(|check| apply_defaults(check, &defaults));
    merged.ratchets.0.iter_mut().for_each(default_to_all_files);
    merged
}

/// A file that gives a check its command means it to run, though a preset leaves it off.
fn enable_if_written_out(check: &mut CheckTable) {
    if let Some(command) = &check.command {
        check.enabled.get_or_insert(Sourced { value: true, origin: command.origin });
    }
}

fn apply_defaults(check: &mut Entry<CheckTable>, defaults: &Defaults) {
    let mut table = CheckTable::default();
    if !check.folder.is_root() {
        table.dir = Some(Sourced { value: check.folder.clone(), origin: check.origin });
    }
    // A folder sorts before those inside it, so the nearest defaults win.
    for (_, defaults) in defaults.iter().filter(|(folder, _)| check.folder.starts_with(folder)) {
        let DefaultsTable { container, before, timeout, env, retries } = defaults.clone();
        table.merge(CheckTable {
            before,
            container,
            env,
            timeout,
            retries,
            ..CheckTable::default()
        });
    }
    table.merge(take(&mut check.table));
    check.table = table;
}

fn default_to_all_files(ratchet: &mut Entry<RatchetTable>) {
    if ratchet.table.paths.is_empty() {
        let everything = Pattern::new("**").expect("the glob is valid").under(&ratchet.folder);
        ratchet.table.paths.push(Sourced { value: everything, origin: ratchet.origin });
    }
}

fn merge_named<T>(
    merged: &mut Named<T>,
    added: Named<T>,
    amend: fn(&mut T, T),
    layer: &Layer,
    mistakes: &mut Vec<Finding>,
) {
    let entries = &mut merged.0;
    for entry in added.0 {
        // A plain name reaches another folder's entry only if this layer pulled that entry in.
        let pulled_in = |other: &Entry<T>| layer.sources.contains(&other.origin.source);
        match names::find(entries, &entry.name, &entry.folder, pulled_in)[..] {
            [] if entries.len() == limits::ENTRIES => {
                let message = format!("more than {} checks, or ratchets", limits::ENTRIES);
                return mistakes.push(Finding::new(entry.origin, message, "remove some"));
            }
            [] => entries.push(entry),
            [index] => {
                amend(&mut entries[index].table, entry.table);
                entries[index].amended_at = Some(entry.origin);
                entries[index].attempted.extend(entry.attempted);
            }
            ref found => {
                let message = format!("`{}` is declared in several folders", entry.name);
                let fix = names::pick_one(entries, found, &entry.folder);
                mistakes.push(Finding::new(entry.origin, message, fix));
            }
        }
    }
}
