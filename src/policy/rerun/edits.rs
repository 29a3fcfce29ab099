//! The changed files, sorted into check files and code, and the mixes that they give.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::Doubt;
use super::declared::{Declared, tests_in};
use super::inline::{Source, is_rust};
use crate::policy::{
    Contents, Entry, EntryKind, Forbid, Guard, Policy, Ratchet, RelPath, Version, settings,
};

/// The files in which a mix differs from the new tree. `None` takes one away.
pub type Overlay = BTreeMap<RelPath, Option<Content>>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Content {
    pub kind: EntryKind,
    pub bytes: Vec<u8>,
}

/// Which files are old.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mix {
    New,
    OldSettings,
    /// The test files that only moved are back in their places.
    Unmoved,
    /// Old tests and old settings.
    OldChecks,
    OldCode,
    Old,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Role {
    /// A file of tests.
    Tests,
    /// Another file of `protect.tests`: set-up, data or a snapshot.
    Helper,
    /// With the keys that changed, if it is a setting only in part.
    Setting(Vec<String>),
    /// Code whose `#[cfg(test)]` items changed.
    InlineTests,
    /// Tests that go where the code goes: a file that only moved, or a new or deleted Rust module.
    Carried,
    Code,
}

#[derive(Debug)]
pub(super) struct Edit {
    pub path: RelPath,
    pub old: Version,
    pub new: Version,
    /// The file that had its old tests or settings: the same, unless a Rust module moved.
    old_checks: (RelPath, Version),
    pub role: Role,
    /// Whether something changed in it that is neither a test nor a setting.
    pub changes_code: bool,
}

pub struct Edits<'a> {
    pub(super) policy: &'a Policy,
    contents: Contents<'a>,
    /// Sorted by path.
    pub(super) all: Vec<Edit>,
    /// The names of the tests that the changed files have now.
    kept: OnceCell<BTreeSet<String>>,
}

impl Edit {
    pub fn is_check_file(&self) -> bool {
        !matches!(self.role, Role::Carried | Role::Code)
    }

    pub fn is_setting(&self) -> bool {
        matches!(self.role, Role::Setting(_))
    }

    pub fn holds_tests(&self) -> bool {
        matches!(self.role, Role::Tests | Role::InlineTests | Role::Carried)
    }
}

impl<'a> Edits<'a> {
    pub fn new(
        policy: &'a Policy,
        changes: &BTreeMap<RelPath, (Version, Version)>,
        contents: Contents<'a>,
    ) -> Self {
        let mut edits = Self { policy, contents, all: Vec::new(), kept: OnceCell::new() };
        let real = changes.iter().filter(|(path, (old, new))| old != new && !path.is_outside());
        edits.all = real.map(|(path, &(old, new))| edits.sort(path, old, new)).collect();
        edits.pair_moves();
        edits.pair_modules();
        edits
    }

    /// Whether a test or a setting changed, moved or went.
    pub fn concern_checks(&self) -> bool {
        self.check_files().next().is_some() || self.carried_away().next().is_some()
    }

    pub(super) fn at(&self, path: &RelPath) -> Option<&Edit> {
        self.all.binary_search_by(|edit| edit.path.cmp(path)).ok().map(|at| &self.all[at])
    }

    pub(super) fn check_files(&self) -> impl Iterator<Item = &Edit> + Clone {
        self.all.iter().filter(|edit| edit.is_check_file())
    }

    /// Tests that no mix has on the new code. Only a count on the old tree shows if they are lost.
    pub(super) fn carried_away(&self) -> impl Iterator<Item = &Edit> {
        self.all.iter().filter(|edit| edit.role == Role::Carried && edit.new.is_none())
    }

    pub(super) fn code(&self) -> impl Iterator<Item = &Edit> + Clone {
        self.all.iter().filter(|edit| edit.changes_code)
    }

    fn sort(&self, path: &RelPath, old: Version, new: Version) -> Edit {
        let edit = |role, changes_code| Edit {
            path: path.clone(),
            old,
            new,
            old_checks: (path.clone(), old),
            role,
            changes_code,
        };
        let texts = || self.text(path, old).zip(self.text(path, new));
        match (self.policy.guard(path), self.policy.setting_keys(path)) {
            (Some(Guard::Test), _) if self.is_file_of_tests(path, old.or(new)) => {
                edit(Role::Tests, false)
            }
            (Some(Guard::Test), _) => edit(Role::Helper, false),
            (Some(Guard::Setting), None) => edit(Role::Setting(Vec::new()), false),
            (Some(Guard::Setting), Some(keys)) => {
                let Some(texts) = texts() else { return edit(Role::Setting(keys), true) };
                let (old, new) = (old.and(Some(&texts.0[..])), new.and(Some(&texts.1[..])));
                let changed = settings::changed_keys(path, &keys, old, new);
                if changed.is_empty() {
                    return edit(Role::Code, true);
                }
                let with_old_keys = settings::with_keys_of(path, &keys, new, old);
                edit(Role::Setting(changed), with_old_keys.as_deref() != old)
            }
            _ if is_rust(path) && !self.policy.protect.except.covers(path) => {
                let Some(texts) = texts() else { return edit(Role::InlineTests, true) };
                let (before, after) = (Source::new(&texts.0), Source::new(&texts.1));
                if before.tests() == after.tests() {
                    edit(Role::Code, true)
                } else if old.is_none() || new.is_none() {
                    edit(Role::Carried, true)
                } else {
                    edit(Role::InlineTests, before.code() != after.code())
                }
            }
            _ => edit(Role::Code, true),
        }
    }

    /// Whether `path` holds tests, and not what they rest on.
    fn is_file_of_tests(&self, path: &RelPath, version: Version) -> bool {
        let mut selects = self.policy.checks.iter().filter_map(|check| check.select.as_ref());
        let stem = path.name().rsplit_once('.').map_or(path.name(), |(stem, _)| stem);
        let is_test_word = |word: &str| ["test", "tests", "spec"].contains(&word);
        let is_named_so = stem.split(['.', '_', '-']).any(is_test_word)
            || ["Test", "Tests", "Spec"].iter().any(|ending| stem.ends_with(ending));
        // Python's runners go by the file's name, and a fixture may be called `test_client`.
        let declares_tests = || {
            path.name().rsplit('.').next() != Some("py")
                && !tests_in(&self.text(path, version).unwrap_or_default()).is_empty()
        };
        selects.any(|select| select.files.covers(path))
            || (super::canary::is_source(path) && (is_named_so || declares_tests()))
    }

    /// Marks each test file that is deleted in one place and added, the same, in another.
    fn pair_moves(&mut self) {
        let mut added: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        let is_test = |edit: &Edit| matches!(edit.role, Role::Tests | Role::Helper);
        for (at, edit) in self.all.iter().enumerate().filter(|(_, edit)| is_test(edit)) {
            if let (None, Some(entry)) = (edit.old, edit.new) {
                added.entry((entry.id, edit.role == Role::Tests)).or_default().push(at);
            }
        }
        for from in 0..self.all.len() {
            let edit = &self.all[from];
            if let (Some(entry), None, true) = (edit.old, edit.new, is_test(edit))
                && let Some(to) =
                    added.get_mut(&(entry.id, edit.role == Role::Tests)).and_then(Vec::pop)
            {
                self.all[from].role = Role::Carried;
                self.all[to].role = Role::Carried;
            }
        }
    }

    /// Gives each new Rust module the old tests of the deleted one that it is a version of.
    fn pair_modules(&mut self) {
        let is_module = |edit: &Edit| edit.role == Role::Carried && edit.changes_code;
        let names = |edit: &Edit, version| -> BTreeSet<_> {
            self.declared(edit, version).into_iter().map(|test| test.name).collect()
        };
        let modules = self.all.iter().enumerate().filter(|(_, edit)| is_module(edit));
        let (deleted, added): (Vec<_>, Vec<_>) = modules.partition(|(_, edit)| edit.new.is_none());
        let deleted: Vec<_> = deleted.into_iter().map(|(_, it)| (it, names(it, it.old))).collect();
        let pair = |(at, edit): (usize, &Edit)| {
            let kept = names(edit, edit.new);
            let (origin, _) =
                deleted.iter().find(|(_, had)| !had.is_empty() && had.is_subset(&kept))?;
            Some((at, origin.old_checks.clone()))
        };
        for (at, old_checks) in added.into_iter().filter_map(pair).collect::<Vec<_>>() {
            self.all[at].old_checks = old_checks;
            self.all[at].role = Role::InlineTests;
        }
    }

    pub(super) fn overlay(&self, mix: Mix) -> Result<Overlay, Doubt> {
        let mut overlay = Overlay::new();
        for edit in &self.all {
            let has_old_code = matches!(mix, Mix::OldCode | Mix::Old);
            let has_old_checks = matches!(mix, Mix::OldChecks | Mix::Old)
                || (mix == Mix::OldSettings && edit.is_setting());
            let (is_old_code, is_old_check) = match edit.role {
                // A new module's own tests are not among the old ones.
                Role::Carried if edit.changes_code && edit.old.is_none() => {
                    (has_old_code, has_old_checks)
                }
                Role::Carried if mix == Mix::Unmoved => (!edit.changes_code, !edit.changes_code),
                Role::Carried | Role::Code => (has_old_code, has_old_code),
                _ if edit.changes_code => (has_old_code, has_old_checks),
                _ => (has_old_checks, has_old_checks),
            };
            let (old, new) = ((&edit.path, edit.old), (&edit.path, edit.new));
            let content = match (is_old_code, is_old_check) {
                (false, false) => continue,
                (true, false) if edit.old.is_some() => Some(self.spliced(old, new)?),
                (false, true) if edit.new.is_some() => {
                    Some(self.spliced(new, (&edit.old_checks.0, edit.old_checks.1))?)
                }
                _ => edit.old.map(|entry| self.content(&edit.path, entry)).transpose()?,
            };
            overlay.insert(edit.path.clone(), content);
        }
        Ok(overlay)
    }

    fn content(&self, path: &RelPath, entry: Entry) -> Result<Content, Doubt> {
        let bytes = (self.contents)(path, entry).ok_or_else(|| Doubt::Lost(path.clone()))?;
        Ok(Content { kind: entry.kind, bytes })
    }

    /// The code of one version, with the tests or settings of another.
    fn spliced(
        &self,
        code: (&RelPath, Version),
        checks: (&RelPath, Version),
    ) -> Result<Content, Doubt> {
        let path = code.0;
        let lost = || Doubt::Lost(path.clone());
        let code = self.content(path, code.1.ok_or_else(lost)?)?;
        let checks = checks.1.map(|entry| self.content(checks.0, entry)).transpose()?;
        let checks = checks.as_ref().map(|content| &content.bytes[..]);
        let bytes = match self.policy.setting_keys(path) {
            Some(keys) => {
                settings::with_keys_of(path, &keys, Some(&code.bytes), checks).ok_or_else(lost)?
            }
            None => {
                Source::new(&code.bytes).with_tests_of(&Source::new(checks.unwrap_or_default()))
            }
        };
        Ok(Content { bytes, ..code })
    }

    /// Empty for no file, and `None` if the content is lost.
    pub(super) fn text(&self, path: &RelPath, version: Version) -> Option<Vec<u8>> {
        version.map_or(Some(Vec::new()), |entry| (self.contents)(path, entry))
    }

    pub(super) fn declared(&self, edit: &Edit, version: Version) -> Vec<Declared> {
        tests_in(&self.text(&edit.path, version).unwrap_or_default())
    }

    /// The tests that `edits` had, and that no changed file has now.
    pub(super) fn gone_from<'e>(&self, edits: impl Iterator<Item = &'e Edit>) -> Vec<Declared> {
        let kept = self.kept.get_or_init(|| {
            let files = self.all.iter().filter(|edit| edit.holds_tests());
            files.flat_map(|edit| self.declared(edit, edit.new)).map(|test| test.name).collect()
        });
        let had = edits.filter(|edit| edit.holds_tests());
        let had = had.flat_map(|edit| self.declared(edit, edit.old));
        had.filter(|test| !kept.contains(&test.name)).collect()
    }

    /// Whether `edit` could weaken a check, going by its text alone. Adding tests cannot.
    pub(super) fn may_weaken(&self, edit: &Edit) -> bool {
        let texts =
            self.text(&edit.old_checks.0, edit.old_checks.1).zip(self.text(&edit.path, edit.new));
        let Some((old, new)) = texts.filter(|_| edit.holds_tests()) else { return true };
        let only_tests = |text: Vec<u8>| match edit.role {
            Role::InlineTests => Source::new(&text).tests().join(&b'\n'),
            _ => text,
        };
        let (old, new) = (only_tests(old), only_tests(new));
        let adds_a_skip = |ratchet: &Ratchet| {
            let count = |text| ratchet.matches(&edit.path, text).map(|found| found.len()).ok();
            ratchet.forbid == Forbid::More
                && ratchet.paths.covers(&edit.path)
                && count(&new) > count(&old)
        };
        let mut lines_left = lines(&new);
        let keeps_each_line = lines(&old).all(|line| lines_left.any(|kept| kept == line));
        let keeps_its_kind =
            edit.old.is_none_or(|old| Some(old.kind) == edit.new.map(|new| new.kind));
        !keeps_each_line || !keeps_its_kind || self.policy.ratchets.iter().any(adds_a_skip)
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).filter(|line| !line.is_empty())
}
