//! Folds the layers into one document.

use std::collections::BTreeMap;
use std::mem::take;

use super::document::{CheckTable, DefaultsTable, Document, Entry, Field, Named};
use super::layers::Layer;
use super::problem::Finding;
use super::source::{Source, Sourced};
use super::{limits, names};
use crate::policy::{Pattern, RelPath};

/// The result has `[defaults]` applied to its checks, and still holds what is disabled.
pub fn merge(layers: Vec<Layer>, sources: &[Source], mistakes: &mut Vec<Finding>) -> Document {
    let mut merged = Document::default();
    let mut defaults = BTreeMap::<&RelPath, DefaultsTable>::new();
    for mut layer in layers {
        let folder = &sources[layer.sources.start].folder;
        let (mut checks, ratchets) =
            (take(&mut layer.document.checks), take(&mut layer.document.ratchets));
        // A file that writes out a check means it to run, though a preset has one of that name off.
        for CheckTable { command, enabled, .. } in checks.0.iter_mut().map(|check| &mut check.table)
        {
            let on =
                command.as_ref().map(|command| Sourced { value: true, origin: command.origin });
            *enabled = enabled.take().or(on);
        }
        merge_named(&mut merged.checks, checks, &layer, mistakes);
        merge_named(&mut merged.ratchets, ratchets, &layer, mistakes);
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
    for check in &mut merged.checks.0 {
        // A folder sorts before those inside it, so the nearest defaults win.
        let applicable = defaults.iter().filter(|(folder, _)| check.folder.starts_with(folder));
        let dir = Sourced { value: check.folder.clone(), origin: check.origin };
        let dir = Some(dir).filter(|dir| !dir.value.is_root());
        let mut table = CheckTable { dir, ..CheckTable::default() };
        for (_, defaults) in applicable {
            let DefaultsTable { container, timeout, env, retries } = defaults.clone();
            table.merge(CheckTable { container, env, timeout, retries, ..CheckTable::default() });
        }
        table.merge(take(&mut check.table));
        check.table = table;
    }
    for ratchet in merged.ratchets.0.iter_mut().filter(|ratchet| ratchet.table.paths.is_empty()) {
        let everything = Pattern::new("**").map(|all| all.under(&ratchet.folder));
        ratchet
            .table
            .paths
            .extend(everything.map(|value| Sourced { value, origin: ratchet.origin }));
    }
    merged
}

fn merge_named<T: Field>(
    merged: &mut Named<T>,
    added: Named<T>,
    layer: &Layer,
    mistakes: &mut Vec<Finding>,
) {
    let entries = &mut merged.0;
    for entry in added.0 {
        // Presets side by side in different folders are strangers, whatever their names.
        let pulled_in = |other: &Entry<T>| layer.sources.contains(&other.origin.source);
        match names::find(entries, &entry.name, &entry.folder, pulled_in)[..] {
            [] if entries.len() == limits::ENTRIES => {
                let message = format!("more than {} checks, or ratchets", limits::ENTRIES);
                return mistakes.push(Finding::new(entry.origin, message, "remove some"));
            }
            [] => entries.push(entry),
            [index] => {
                entries[index].table.merge(entry.table);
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
