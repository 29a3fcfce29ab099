//! The changed files, sorted into check files and code, and the mixes that they give.

use std::collections::BTreeMap;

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
    pub role: Role,
    /// Whether something changed in it that is neither a test nor a setting.
    pub changes_code: bool,
}

pub struct Edits<'a> {
    pub(super) policy: &'a Policy,
    contents: Contents<'a>,
    pub(super) all: Vec<Edit>,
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
        let mut edits = Self { policy, contents, all: Vec::new() };
        let real = changes.iter().filter(|(path, (old, new))| old != new && !path.is_outside());
        edits.all = real.map(|(path, &(old, new))| edits.sort(path, old, new)).collect();
        edits.pair_moves();
        edits
    }

    /// Whether a test or a setting changed, moved or went.
    pub fn concern_checks(&self) -> bool {
        self.check_files().next().is_some() || self.carried_away().next().is_some()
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
        let edit = |role, changes_code| Edit { path: path.clone(), old, new, role, changes_code };
        let texts = || self.text(path, old).zip(self.text(path, new));
        match (self.policy.guard(path), self.policy.setting_keys(path)) {
            (Some(Guard::Test), _) if self.is_file_of_tests(path) => edit(Role::Tests, false),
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
    fn is_file_of_tests(&self, path: &RelPath) -> bool {
        let mut selects = self.policy.checks.iter().filter_map(|check| check.select.as_ref());
        let stem = path.name().rsplit_once('.').map_or(path.name(), |(stem, _)| stem);
        let is_test_word = |word: &str| ["test", "tests", "spec"].contains(&word);
        let is_named_so = stem.split(['.', '_', '-']).any(is_test_word)
            || ["Test", "Tests", "Spec"].iter().any(|ending| stem.ends_with(ending));
        selects.any(|select| select.files.covers(path))
            || (is_named_so && super::canary::is_source(path))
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

    pub(super) fn overlay(&self, mix: Mix) -> Result<Overlay, Doubt> {
        let mut overlay = Overlay::new();
        for edit in &self.all {
            let has_old_checks =
                mix == Mix::OldChecks || (mix == Mix::OldSettings && edit.is_setting());
            let is_both = edit.is_check_file() && edit.changes_code && edit.new.is_some();
            let is_new_module =
                edit.role == Role::Carried && edit.changes_code && edit.old.is_none();
            let version = match mix {
                Mix::Old => self.old_content(edit),
                Mix::OldCode if is_both && edit.old.is_some() => {
                    self.spliced(edit, edit.old, edit.new)
                }
                Mix::OldCode if !edit.is_check_file() || is_both => self.old_content(edit),
                _ if has_old_checks && (is_both || is_new_module) => {
                    self.spliced(edit, edit.new, edit.old)
                }
                _ if has_old_checks && edit.is_check_file() => self.old_content(edit),
                _ => continue,
            };
            overlay.insert(edit.path.clone(), version.ok_or(Doubt::Lost(edit.path.clone()))?);
        }
        Ok(overlay)
    }

    /// The outer `None` says that the content is lost.
    #[expect(clippy::option_option)]
    fn old_content(&self, edit: &Edit) -> Option<Option<Content>> {
        let bytes = self.text(&edit.path, edit.old)?;
        Some(edit.old.map(|Entry { kind, .. }| Content { kind, bytes }))
    }

    /// The code of one version, with the tests or settings of the other.
    #[expect(clippy::option_option)]
    fn spliced(&self, edit: &Edit, code: Version, checks: Version) -> Option<Option<Content>> {
        let (path, kind) = (&edit.path, code?.kind);
        let has_checks = checks.is_some();
        let (code, checks) = (self.text(path, code)?, self.text(path, checks)?);
        let bytes = match self.policy.setting_keys(path) {
            Some(keys) => {
                settings::with_keys_of(path, &keys, Some(&code), has_checks.then_some(&checks))?
            }
            None => Source::new(&code).with_tests_of(&Source::new(&checks)),
        };
        Some(Some(Content { kind, bytes }))
    }

    /// Empty for no file, and `None` if the content is lost.
    pub(super) fn text(&self, path: &RelPath, version: Version) -> Option<Vec<u8>> {
        version.map_or(Some(Vec::new()), |entry| (self.contents)(path, entry))
    }

    pub(super) fn declared(&self, edit: &Edit, version: Version) -> Vec<Declared> {
        tests_in(&self.text(&edit.path, version).unwrap_or_default())
    }

    /// The tests that `edit` had, and that no changed file has now.
    pub(super) fn gone_from<'e>(&self, edits: impl Iterator<Item = &'e Edit>) -> Vec<Declared> {
        let files = self.all.iter().filter(|edit| edit.holds_tests());
        let kept: Vec<_> = files.flat_map(|edit| self.declared(edit, edit.new)).collect();
        let had = edits.filter(|edit| edit.holds_tests());
        let had = had.flat_map(|edit| self.declared(edit, edit.old));
        had.filter(|test| kept.iter().all(|other| other.name != test.name)).collect()
    }

    /// Whether `edit` could weaken a check, going by its text alone. Adding tests cannot.
    pub(super) fn may_weaken(&self, edit: &Edit) -> bool {
        let texts = self.text(&edit.path, edit.old).zip(self.text(&edit.path, edit.new));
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
