//! Globs and paths that miss the project's files.

use std::path::Path;

use ignore::WalkBuilder;

use crate::config::document::{Document, Place};
use crate::config::problem::Finding;
use crate::config::source::Sourced;
use crate::config::suggest;
use crate::policy::{AgentName, Guard, Pattern, PatternSet, Policy, RelPath};

const HOW_GLOBS_WORK: &str = "globs start at the project's root, and `*` stays in one folder";

pub fn warnings(document: &Document, policy: &Policy, root: &Path) -> Vec<Finding> {
    let tree = Tree { root, files: walk(root, &RelPath::root(), true).collect() };
    let mut warnings = unmatched_globs(document, &tree);
    warnings.extend(voided_globs(document, policy, &tree));
    warnings.extend(missing_paths(document, root));
    for check in &document.checks.0 {
        let Some(report) = &check.table.junit else { continue };
        if policy.guard(&report.value).is_some_and(|guard| guard != Guard::Watched) {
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
    let selections =
        checks.0.iter().filter_map(|check| check.table.select.as_ref()?.value.as_ref());
    let expected = (protect.tests.iter())
        .chain(selections.flat_map(|select| &select.files.0))
        .chain(lists.flat_map(|list| &list.value.0))
        .chain(ratchets.0.iter().flat_map(|ratchet| &ratchet.table.paths));
    // These rightly name files that do not exist yet, so only a near miss is suspect.
    let optional =
        [&protect.paths, &protect.baselines, &protect.watch, &protect.except, &scope.deny];
    let optional =
        optional.into_iter().flatten().chain(protect.settings.iter().map(|it| &it.value.file));

    let warning = |glob: &Sourced<Pattern>, is_expected: bool| {
        if tree.matches(&glob.value).next().is_some() {
            return None;
        }
        let fix = match tree.near_miss(&glob.value) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if is_expected => HOW_GLOBS_WORK.to_owned(),
            None => return None,
        };
        Some(Finding::new(glob.origin, format!("`{}` matches no file", glob.value), fix))
    };
    let mut warnings: Vec<_> = expected.filter_map(|glob| warning(glob, true)).collect();
    warnings.extend(optional.filter_map(|glob| warning(glob, false)));
    warnings
}

/// Globs all of whose files another list overrules.
fn voided_globs(document: &Document, policy: &Policy, tree: &Tree) -> Vec<Finding> {
    let Document { protect, scope, .. } = document;
    let allow = scope.allow.as_ref().map_or(&[][..], |list| &list.value.0);
    let settings: Vec<_> = protect.settings.iter().map(|item| item.value.file.clone()).collect();
    let rivals = [
        (&protect.paths[..], &policy.protect.except, "protect.except"),
        (&protect.tests, &policy.protect.except, "protect.except"),
        (&protect.tests, &policy.protect.paths, "protect.paths"),
        (&settings, &policy.protect.except, "protect.except"),
        (&settings, &policy.protect.paths, "protect.paths"),
        (&protect.baselines, &policy.protect.except, "protect.except"),
        (&protect.baselines, &policy.protect.paths, "protect.paths"),
        (allow, &policy.scope.deny, "scope.deny"),
        (allow, &policy.protect.paths, "protect.paths"),
    ];
    let mut warnings = Vec::new();
    for (globs, rival, key) in rivals.into_iter().filter(|(_, rival, _)| !rival.is_empty()) {
        // Overruling a preset's glob is what a later file is for.
        for glob in globs.iter().filter(|glob| glob.origin.is_in_policy_file()) {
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
    let mut folders: Vec<_> = document.extends.iter().flat_map(|item| &item.value.dir).collect();
    let mut files: Vec<_> =
        AgentName::ALL.iter().flat_map(|&name| &document.agent(name).verifier.spec).collect();
    for check in &document.checks.0 {
        // A set-up step may create the folder of a check that needs it.
        if check.table.needs.is_none() {
            folders.extend(check.table.dir.iter().filter(|dir| dir.value != check.folder));
        }
        if let Place::Service(service) = &check.table.container {
            files.extend(service.value.files.iter().flat_map(|list| &list.value.0));
            files.extend(&service.value.env_file);
        }
    }
    let folders = folders.iter().map(|folder| (&folder.value, folder.origin));
    let files = files.iter().map(|file| (&file.value.0, file.origin));
    let fix = "create it, or mend the path";
    (folders.chain(files).filter(|(path, _)| !path.under(root).exists()))
        .map(|(path, origin)| Finding::new(origin, format!("{path} does not exist"), fix))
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

    /// A glob that `pattern` may have been meant as, and that has files.
    fn near_miss(&self, pattern: &Pattern) -> Option<Pattern> {
        let guesses = [at_any_depth(pattern.as_str()), self.respelt(pattern.as_str())];
        let mut guesses = guesses.into_iter().flatten().filter_map(|text| Pattern::new(&text).ok());
        guesses.find(|guess| self.matches(guess).next().is_some())
    }

    /// `glob` with its first unknown part replaced by the closest name in that folder.
    fn respelt(&self, glob: &str) -> Option<String> {
        let mut start = 0;
        for part in glob.split('/') {
            let (before, after) = (&glob[..start], &glob[start + part.len()..]);
            start += part.len() + 1;
            let siblings = self.files.iter().filter_map(|file| file.as_str().strip_prefix(before));
            let mut names: Vec<_> = siblings.filter_map(|rest| rest.split('/').next()).collect();
            names.dedup();
            if !names.contains(&part) {
                // Rival config files have close names on purpose: `phpcs.xml` and `.phpcs.xml`.
                names.retain(|name| !part.contains('.') || name.eq_ignore_ascii_case(part));
                return suggest::closest(part, names).map(|name| [before, name, after].concat());
            }
        }
        None
    }
}

/// `src/*.py` as `src/**/*.py`.
fn at_any_depth(glob: &str) -> Option<String> {
    let (folder, name) = glob.split_at(glob.rfind('/').map_or(0, |slash| slash + 1));
    (name.starts_with('*') && !glob.contains("**")).then(|| format!("{folder}**/{name}"))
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
