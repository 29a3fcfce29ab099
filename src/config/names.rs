//! Tells apart checks and ratchets that share a name in different folders.
//!
//! One keeps its plain name while no other folder uses it. Otherwise its folder comes first, as in
//! `front-eslint`. A policy may use that long name in any case.

use super::document::{Entry, is_name_letter};
use crate::policy::RelPath;

/// The name of an entry with the way to its folder in front, as seen from `viewer`.
pub fn long_name<T>(entry: &Entry<T>, viewer: &RelPath) -> Option<String> {
    let way = entry.folder.as_str().strip_prefix(viewer.as_str());
    let way = way.filter(|_| entry.folder.starts_with(viewer))?;
    Some(prefixed(way, &entry.name))
}

/// `apps/admin` and `test` make `apps-admin-test`.
pub fn prefixed(folder: &str, name: &str) -> String {
    let words = folder.split(|letter| !is_name_letter(letter));
    let words = words.map(|word| word.trim_start_matches(['-', '.', ':']));
    words.filter(|word| !word.is_empty()).chain([name]).collect::<Vec<_>>().join("-")
}

/// The entries that a file in `viewer` may mean by `name`: more than one if it is ambiguous.
/// Those of other folders are found by their plain name only where `in_reach` allows.
pub fn find<T>(
    entries: &[Entry<T>],
    name: &str,
    viewer: &RelPath,
    in_reach: impl Fn(&Entry<T>) -> bool,
) -> Vec<usize> {
    let all = |test: &dyn Fn(&Entry<T>) -> bool| -> Vec<usize> {
        let candidates = entries.iter().enumerate().filter(|(_, e)| name.ends_with(&e.name));
        candidates.filter(|(_, entry)| test(entry)).map(|(index, _)| index).collect()
    };
    let exact = all(&|entry| long_name(entry, viewer).is_some_and(|long| long == name));
    if exact.is_empty() { all(&|entry| entry.name == name && in_reach(entry)) } else { exact }
}

/// The advice for a name that `find` found several times.
pub fn pick_one<T>(entries: &[Entry<T>], found: &[usize], viewer: &RelPath) -> String {
    let names: Vec<_> = found.iter().filter_map(|&at| long_name(&entries[at], viewer)).collect();
    format!("say which: {}", names.join(", "))
}

/// The name that each entry goes by in output.
pub fn shown_names<T>(entries: &[Entry<T>]) -> Vec<String> {
    let shown = |entry: &Entry<T>| {
        let shared = !entry.folder.is_root()
            && entries.iter().any(|other| other.name == entry.name && other.folder != entry.folder);
        let long = shared.then(|| long_name(entry, &RelPath::root())).flatten();
        long.unwrap_or_else(|| entry.name.clone())
    };
    entries.iter().map(shown).collect()
}
