//! Globs and paths that miss the project's files.

use std::path::Path;

use ignore::WalkBuilder;

use crate::config::document::{CheckTable, Document, Entry, Place};
use crate::config::problem::Finding;
use crate::config::source::Sourced;
use crate::config::suggest;
use crate::policy::{Guard, Pattern, PatternSet, Policy, RelPath};

pub fn warnings(document: &Document, policy: &Policy, root: &Path) -> Vec<Finding> {
    let tree = Tree { root, files: walk(root, &RelPath::root(), true).collect() };
    let mut warnings = unmatched_globs(document, &tree);
    warnings.extend(voided_globs(document, policy, &tree));
    warnings.extend(missing_paths(document, root));
    for check in &document.checks.0 {
        let Some(report) = &check.table.junit else { continue };
        if matches!(policy.guard(&report.value), Some(Guard::Protected | Guard::Test)) {
            let message = "the report is written to a protected path";
            let fix = "write it to a git-ignored folder outside `[protect]`";
            warnings.push(Finding::new(report.origin, message, fix));
        }
    }
    warnings
}

fn unmatched_globs(document: &Document, tree: &Tree) -> Vec<Finding> {
    let Document { protect, scope, checks, ratchets, .. } = document;
    let lists = checks.0.iter().map(|check| &check.table.inputs).chain([&scope.allow]).flatten();
    let expected = (protect.tests.iter())
        .chain(lists.flat_map(|list| &list.value.0))
        .chain(ratchets.0.iter().flat_map(|ratchet| &ratchet.table.paths));
    // These rightly name files that do not exist yet, so only a near miss is suspect.
    let optional = [&protect.paths, &protect.watch, &protect.except, &scope.deny];
    (expected.map(|glob| (glob, true)))
        .chain(optional.into_iter().flatten().map(|glob| (glob, false)))
        .filter(|(glob, _)| tree.matches(&glob.value).next().is_none())
        .filter_map(|(glob, is_expected)| {
            let fix = match tree.near_miss(&glob.value) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if is_expected => {
                    "globs start at the project's root, and `*` stays in one folder".into()
                }
                None => return None,
            };
            Some(Finding::new(glob.origin, format!("`{}` matches no file", glob.value), fix))
        })
        .collect()
}

/// Globs all of whose files another list overrules.
fn voided_globs(document: &Document, policy: &Policy, tree: &Tree) -> Vec<Finding> {
    let Document { protect, scope, .. } = document;
    let allow = scope.allow.as_ref().map_or(&[][..], |list| &list.value.0);
    let rivals = [
        (&protect.paths[..], &policy.protect.except, "protect.except"),
        (&protect.tests, &policy.protect.except, "protect.except"),
        (&protect.tests, &policy.protect.paths, "protect.paths"),
        (allow, &policy.scope.deny, "scope.deny"),
        (allow, &policy.protect.paths, "protect.paths"),
    ];
    let mut warnings = Vec::new();
    for (globs, rival, key) in rivals.into_iter().filter(|(_, rival, _)| !rival.is_empty()) {
        // Overruling a preset's glob is what a later file is for.
        for glob in globs.iter().filter(|glob| glob.origin.source == 0) {
            let mut files = tree.matches(&glob.value).peekable();
            if files.peek().is_some() && files.all(|file| rival.covers(&file)) {
                let message =
                    format!("`{}` has no effect: `{key}` covers all its files", glob.value);
                warnings.push(Finding::new(glob.origin, message, format!("narrow `{key}`")));
            }
        }
    }
    warnings
}

fn missing_paths(document: &Document, root: &Path) -> Vec<Finding> {
    let presets = document.extends.iter().map(|preset| &preset.value.dir);
    let checks = document.checks.0.iter().map(|check| &check.table);
    // A set-up step may create the folder of a check that needs it.
    let own_dir =
        |c: &&Entry<CheckTable>| c.table.dir.as_ref().is_some_and(|d| d.value != c.folder);
    let dirs = document
        .checks
        .0
        .iter()
        .filter(own_dir)
        .filter(|c| c.table.needs.is_none())
        .map(|c| &c.table.dir);
    let folders = presets.chain(dirs);
    let compose_files = checks.filter_map(|check| match &check.container {
        Place::Service(service) => service.value.files.as_ref(),
        Place::Host(_) | Place::Unset => None,
    });
    let files = compose_files.flat_map(|list| &list.value.0).chain(&document.claude.verifier.spec);
    (folders.flatten().map(|Sourced { value, origin }| (value, origin)))
        .chain(files.map(|Sourced { value, origin }| (&value.0, origin)))
        .filter(|(path, _)| !path.under(root).exists())
        .map(|(path, origin)| {
            Finding::new(*origin, format!("{path} does not exist"), "create it, or mend the path")
        })
        .collect()
}

struct Tree<'a> {
    root: &'a Path,
    /// Without those that git ignores.
    files: Vec<RelPath>,
}

impl Tree<'_> {
    /// Ignored files count only below the folders that the pattern spells out.
    fn matches(&self, pattern: &Pattern) -> impl Iterator<Item = RelPath> {
        let set = PatternSet::new(vec![pattern.clone()]);
        let bases = pattern.globs().iter().map(|glob| RelPath::new(plain_start(glob)));
        let ignored =
            bases.filter(|base| !base.is_root()).flat_map(|base| walk(self.root, &base, false));
        self.files.iter().cloned().chain(ignored).filter(move |file| set.covers(file))
    }

    /// The same glob at any depth, or with one misspelt folder mended, if that one has files.
    fn near_miss(&self, pattern: &Pattern) -> Option<Pattern> {
        let text = pattern.as_str();
        let mut guesses = Vec::new();
        if text.contains('*') && !text.contains("**") {
            let (folder, name) = text.split_at(text.rfind('/').map_or(0, |slash| slash + 1));
            guesses.extend(name.starts_with('*').then(|| format!("{folder}**/{name}")));
        }
        let mut start = 0;
        for part in text.split('/') {
            let (before, after) = (&text[..start], &text[start + part.len()..]);
            start += part.len() + 1;
            let siblings = self.files.iter().filter_map(|file| file.as_str().strip_prefix(before));
            let mut names: Vec<_> = siblings.filter_map(|rest| rest.split('/').next()).collect();
            names.dedup();
            if !names.contains(&part) {
                // Rival config files have close names on purpose: `phpcs.xml` and `.phpcs.xml`.
                names.retain(|name| !part.contains('.') || name.eq_ignore_ascii_case(part));
                guesses.extend(
                    suggest::closest(part, names).map(|name| [before, name, after].concat()),
                );
                break;
            }
        }
        let mut guesses = guesses.iter().filter_map(|guess| Pattern::new(guess).ok());
        guesses.find(|guess| self.matches(guess).next().is_some())
    }
}

/// The leading parts of a glob that hold no wildcard.
fn plain_start(glob: &str) -> &str {
    let wildcard = glob.find(['*', '?', '[', '\\']);
    wildcard.map_or(glob, |at| &glob[..glob[..at].rfind('/').unwrap_or(0)])
}

fn walk<'a>(
    root: &'a Path,
    start: &RelPath,
    obey_git: bool,
) -> impl Iterator<Item = RelPath> + use<'a> {
    let mut walk = WalkBuilder::new(start.under(root));
    walk.standard_filters(obey_git).hidden(false).ignore(false).require_git(false);
    let entries = walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    files.filter_map(move |entry| RelPath::within(root, entry.path()))
}
