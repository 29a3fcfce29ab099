//! One pair of trees: runs a check on its mixes, and says which results count.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::edits::Mix;
use super::{Doubt, Edits, Overlay, canary, failures};
use crate::policy::{Check, CheckKind, CheckResult, Command, Failure, RelPath, Rerun, Status};

/// Each runs its work somewhere that has the real tree's files, or changes what runs there.
const OTHER_MACHINES: [&str; 9] =
    ["docker", "docker-compose", "podman", "kubectl", "ssh", "ddev", "lando", "sail", "vagrant"];

const TOOL_FOLDERS: [&str; 6] = ["bin", "script", "scripts", "tools", "ci", ".ci"];

/// Runs checks in a copy of the project.
pub trait Runner {
    /// Runs `check` on the new tree with `overlay` over it, after the checks of `set_up`.
    ///
    /// If one of those does not pass, its result stands in.
    fn run(&self, check: &Check, set_up: &[Check], overlay: &Overlay)
    -> Result<CheckResult, Doubt>;

    /// Whether the last run, which gave `result`, printed `word`.
    fn printed(&self, result: &CheckResult, word: &str) -> bool;

    /// Whether the copy's dependencies may hold a build of the new versions of `files`.
    fn may_hold_a_build_of(&self, files: &[RelPath]) -> bool;

    /// The files of the new tree.
    fn files(&self) -> &[RelPath];

    /// A file of the new tree.
    fn read(&self, path: &RelPath) -> Vec<u8>;
}

pub struct Case<'a> {
    pub(super) edits: &'a Edits<'a>,
    pub(super) runner: &'a dyn Runner,
    in_ci: bool,
    /// Each command's result on the new tree in the copy.
    controls: RefCell<BTreeMap<(String, String), CheckResult>>,
}

impl<'a> Case<'a> {
    pub fn new(edits: &'a Edits<'a>, runner: &'a dyn Runner, in_ci: bool) -> Self {
        Self { edits, runner, in_ci, controls: RefCell::default() }
    }

    /// Whether `check` passes in the copy and loads the copy's code. `None` if it may not.
    pub fn probe(&self, check: &Check) -> Result<Option<bool>, Doubt> {
        let passed = self.control(check)?;
        let may_run = self.permits(check, Mix::OldCode).is_ok();
        Ok(may_run.then(|| self.notices(check, Mix::New, &self.all_sources(check), &passed)))
    }

    /// A pass or a failure.
    pub(super) fn run(&self, check: &Check, mix: Mix) -> Result<CheckResult, Doubt> {
        self.run_with(check, mix, &self.edits.overlay(mix)?)
    }

    fn run_with(&self, check: &Check, mix: Mix, overlay: &Overlay) -> Result<CheckResult, Doubt> {
        self.permits(check, mix)?;
        let result = self.runner.run(check, &self.set_up(check, mix), overlay)?;
        match result.status {
            Status::Passed | Status::Failed => Ok(result),
            Status::Error | Status::Skipped => {
                Err(Doubt::CouldNotRun(result.reason.unwrap_or_default()))
            }
        }
    }

    /// The failures of `first` that a later run has too, and the last result.
    pub(super) fn repeat(
        &self,
        check: &Check,
        mix: Mix,
        first: &CheckResult,
    ) -> Result<(Vec<Failure>, CheckResult), Doubt> {
        let second = self.run(check, mix)?;
        let repeated = failures::repeated(first, &second);
        if second.status == Status::Passed || !repeated.is_empty() {
            return Ok((repeated, second));
        }
        // Two runs fail in different ways, as with random order. A third that passes shows luck.
        let third = self.run(check, mix)?;
        Ok((failures::of(&third), third))
    }

    /// The pass of `check` on the new tree in the copy, without which no failure there counts.
    pub(super) fn control(&self, check: &Check) -> Result<CheckResult, Doubt> {
        let key = (check.name.clone(), format!("{:?}", check.command));
        let known = self.controls.borrow().get(&key).cloned();
        let result = known.map_or_else(|| self.run(check, Mix::New), Ok)?;
        self.controls.borrow_mut().insert(key, result.clone());
        match result.status {
            Status::Passed => Ok(result),
            _ => Err(Doubt::FailsInTheCopy(result.reason.unwrap_or_default())),
        }
    }

    fn permits(&self, check: &Check, mix: Mix) -> Result<(), Doubt> {
        let has_old_code = matches!(mix, Mix::OldCode | Mix::Old) && self.changes_loaded_code();
        match check.reruns(self.in_ci) {
            Rerun::None => Err(Doubt::NeverRerun),
            Rerun::Tests if has_old_code => Err(Doubt::NeverRerun),
            _ => other_machine(check).map_or(Ok(()), |name| Err(Doubt::LeavesTheCopy(name.into()))),
        }
    }

    /// The checks that may build what `check` needs. Those that must not run in a copy are left out.
    fn set_up(&self, check: &Check, mix: Mix) -> Vec<Check> {
        let checks = &self.edits.policy.checks;
        let mut needed: BTreeSet<&String> = BTreeSet::new();
        let mut next: Vec<_> = check.needs.iter().collect();
        while let Some(name) = next.pop() {
            let need = checks.iter().find(|need| need.name == *name && needed.insert(name));
            next.extend(need.into_iter().flat_map(|need| &need.needs));
        }
        let builds = |need: &&Check| {
            needed.contains(&need.name)
                && need.kind != CheckKind::Test
                && self.permits(need, mix).is_ok()
        };
        checks.iter().filter(builds).cloned().collect()
    }

    pub(super) fn changes_loaded_code(&self) -> bool {
        self.edits.code().any(|edit| !canary::is_prose(&edit.path))
    }

    /// Whether old code can be run at all: the installed dependencies have no old version.
    pub(super) fn may_run_old_code(&self, check: &Check) -> bool {
        self.permits(check, Mix::OldCode).is_ok()
            && !self.edits.all.iter().any(|edit| is_lock_file(&edit.path))
    }

    /// Whether `result`, which `check` gave on `mix`, came from the copy's own code.
    pub(super) fn loads_own_code(&self, check: &Check, mix: Mix, result: &CheckResult) -> bool {
        let loaded = self.edits.code().filter(|edit| !canary::is_prose(&edit.path));
        let changed =
            loaded.clone().filter(|edit| edit.old.is_some()).map(|edit| edit.path.clone());
        let (sources, data): (Vec<_>, Vec<_>) = changed.partition(canary::is_source);
        let changed = if sources.is_empty() { &data } else { &sources };
        // A check need not load the changed files, so the others are tried next. But it may load
        // some from the copy, and the changed ones from an installed build.
        loaded.count() == 0
            || self.notices(check, mix, changed, result)
            || (!self.runner.may_hold_a_build_of(changed)
                && self.notices(check, mix, &self.all_sources(check), result))
    }

    /// The project's code, without what may start `check`: that runs from the copy in any case.
    fn all_sources(&self, check: &Check) -> Vec<RelPath> {
        let command = format!("{:?}", check.command);
        let is_code = |path: &&RelPath| {
            canary::is_source(path)
                && self.edits.policy.guard(path).is_none()
                && !command.contains(path.name())
        };
        let may_start_it = |path: &RelPath| {
            let folder = path.parent().unwrap_or_default();
            check.dir.starts_with(&folder) || TOOL_FOLDERS.contains(&folder.name())
        };
        let (outer, inner): (Vec<_>, Vec<_>) =
            self.runner.files().iter().filter(is_code).cloned().partition(may_start_it);
        if inner.is_empty() { outer } else { inner }
    }

    /// Whether `check` gives something other than `before` once `files` are broken.
    fn notices(&self, check: &Check, mix: Mix, files: &[RelPath], before: &CheckResult) -> bool {
        let Ok(mut overlay) = self.edits.overlay(mix) else { return false };
        let is_test = check.kind == CheckKind::Test;
        let mut broken = Vec::new();
        for path in files {
            let original = match overlay.get(path) {
                Some(None) => continue,
                Some(Some(content)) => Some(content.bytes.clone()),
                None => None,
            };
            let original = || original.unwrap_or_else(|| self.runner.read(path));
            let content =
                if is_test { canary::in_place_of(path, original) } else { canary::nonsense() };
            overlay.insert(path.clone(), Some(content));
            broken.push(path);
        }
        if broken.is_empty() {
            return false;
        }
        let once = Check { retries: 0, ..check.clone() };
        self.run_with(&once, mix, &overlay).is_ok_and(|after| {
            // In `lint && test`, the linter fails on the copy's files, whichever the tests load.
            let must_print =
                is_test && before.tests_run.is_some() && broken.into_iter().all(canary::is_script);
            self.runner.printed(&after, canary::WORD)
                || (!must_print && after.reason != before.reason)
        })
    }
}

/// The program by which a check on the host leaves it.
fn other_machine(check: &Check) -> Option<&'static str> {
    let line = match &check.command {
        _ if check.container.is_some() => return None,
        Command::Shell(line) => line.clone(),
        Command::Argv(words) => words.first()?.clone(),
    };
    let line = format!("{};{line}", check.before.as_deref().unwrap_or_default());
    let commands = line.split([';', '&', '|', '(', '\n']);
    let is_program = |word: &&str| !word.contains('=') && !["sudo", "exec", "env"].contains(word);
    let mut programs = commands.filter_map(|command| command.split_whitespace().find(is_program));
    programs.find_map(|program| {
        OTHER_MACHINES.into_iter().find(|known| program.rsplit('/').next() == Some(known))
    })
}

fn is_lock_file(path: &RelPath) -> bool {
    let mut words = path.name().split(['.', '-']).skip(1);
    let has_the_word =
        words.any(|word| ["lock", "lockb", "lockfile", "shrinkwrap"].contains(&word));
    (has_the_word && !canary::is_source(path)) || ["go.sum", "pylock.toml"].contains(&path.name())
}
