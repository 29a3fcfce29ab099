//! Runs checks in the copy, which is opened when the first needs it.

use std::cell::{Cell, OnceCell, RefCell};
use std::time::Instant;

use super::copy::ProjectCopy;
use super::relocate::Relocation;
use super::{FOLDER, Reruns};
use crate::engine::{self, Interrupted, Plan, Request, Selection};
use crate::policy::rerun::{Doubt, Overlay, Runner};
use crate::policy::{Check, CheckResult, Command, Container, PatternSet, Policy, RelPath, Status};

/// These keep a tool from installing, or from acting on what belongs to the real tree.
const VARIABLES: [(&str, &str); 3] = [
    ("UV_NO_SYNC", "1"),
    ("pnpm_config_verify_deps_before_run", "false"),
    // With the real project's name, a script's `docker compose` would reach its containers.
    ("COMPOSE_PROJECT_NAME", "verify-rerun"),
];

/// In a shared target folder, the next real run would take the copy's binaries for its own.
const CARGO_FOLDERS: [&str; 2] = ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

pub struct Runs<'a> {
    reruns: &'a Reruns<'a>,
    /// The tests that fail in these may fail in the copy, as if they were in quarantine.
    excused: &'a [CheckResult],
    files: OnceCell<Vec<RelPath>>,
    copy: OnceCell<Result<RefCell<ProjectCopy<'a>>, Doubt>>,
    interruption: Cell<Option<Interrupted>>,
}

impl<'a> Runs<'a> {
    pub fn new(reruns: &'a Reruns<'a>, excused: &'a [CheckResult]) -> Self {
        Self {
            reruns,
            excused,
            files: OnceCell::new(),
            copy: OnceCell::new(),
            interruption: Cell::new(None),
        }
    }

    /// The signal that ended a run. No result counts after it.
    pub fn interruption(&self) -> Option<Interrupted> {
        self.interruption.get()
    }

    fn has_time(&self) -> Result<(), Doubt> {
        self.interruption().map_or(self.reruns.has_time(), |_| Err(Doubt::OutOfTime))
    }

    fn copy(&self) -> Result<&RefCell<ProjectCopy<'a>>, Doubt> {
        let open = || ProjectCopy::open(self.reruns, self.files()).map(RefCell::new);
        self.copy.get_or_init(open).as_ref().map_err(Doubt::clone)
    }

    fn container<'c>(&self, check: &'c Check) -> Option<&'c Container> {
        check.container.as_ref().filter(|_| !self.reruns.request.no_container)
    }

    /// `check` as it runs in the copy, among the checks of `set_up`.
    fn in_copy(&self, check: &Check, set_up: &[Check], way: Relocation) -> Check {
        let mut check = Check { inputs: PatternSet::default(), ..check.clone() };
        check.needs.retain(|need| set_up.iter().any(|other| other.name == *need));
        let excused = self.excused.iter().find(|result| result.name == check.name);
        let failures = excused.into_iter().flat_map(|result| &result.failures);
        check.quarantine.extend(failures.filter_map(|failure| failure.test.clone()));
        if self.container(&check).is_some() {
            return check;
        }
        let words = match &mut check.command {
            Command::Shell(line) => std::slice::from_mut(line),
            Command::Argv(words) => words,
        };
        let texts = words.iter_mut().chain(&mut check.before).chain(check.env.values_mut());
        texts.for_each(|text| way.amend(text));
        for (name, value) in std::env::vars_os() {
            // The engine sets the working folder's own variable.
            if let Some(name) = name.to_str().filter(|&name| name != "PWD")
                && let Some(value) = value.to_str().and_then(|value| way.text(value))
            {
                check.env.entry(name.to_owned()).or_insert(value);
            }
        }
        let target = check.dir.join("target").under(way.to).to_string_lossy().into_owned();
        check.env.extend(CARGO_FOLDERS.map(|name| (name.to_owned(), target.clone())));
        check.env.extend(VARIABLES.map(|(name, value)| (name.to_owned(), value.to_owned())));
        check
    }
}

impl Reruns<'_> {
    pub(super) fn has_time(&self) -> Result<(), Doubt> {
        let is_late = self.request.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late { Err(Doubt::OutOfTime) } else { Ok(()) }
    }
}

impl Runner for Runs<'_> {
    fn run(
        &self,
        check: &Check,
        set_up: &[Check],
        overlay: &Overlay,
    ) -> Result<CheckResult, Doubt> {
        self.has_time()?;
        let mut containers = set_up.iter().chain([check]).filter_map(|one| self.container(one));
        if containers.any(|container| !container.mounted) {
            return Err(Doubt::NotMounted);
        }
        let mut copy = self.copy()?.borrow_mut();
        copy.hold(overlay)?;
        let way = copy.relocation();

        // The checks between `check` and a step of its set-up may have been left out.
        let needs = set_up.iter().map(|need| need.name.clone()).collect();
        let last = Check { needs, ..check.clone() };
        let checks =
            set_up.iter().chain([&last]).map(|one| self.in_copy(one, set_up, way)).collect();
        let protect = self.reruns.policy.protect.clone();
        let policy = Policy { checks, protect, ..Policy::default() };
        let selection = Selection { names: vec![check.name.clone()], ..Selection::default() };
        let plan =
            Plan::new(&policy, &selection).map_err(|it| Doubt::CouldNotRun(it.to_string()))?;

        // No mix is held to the count of tests that another gave.
        let store = self.reruns.request.store.child(FOLDER);
        engine::forget_history(&store)?;
        let request =
            Request { store: &store, tests_locked: false, reuse: false, ..self.reruns.request };
        let report = engine::run_in_copy(&plan, &request, copy.root());
        self.interruption.set(report.as_ref().err().copied());
        self.has_time()?;

        let results = report.map_err(|_| Doubt::OutOfTime)?.checks.into_iter();
        let mut result = results
            .reduce(|first, next| if first.status == Status::Passed { next } else { first })
            .ok_or(Doubt::OutOfTime)?;
        let messages = result.failures.iter_mut().map(|failure| &mut failure.message);
        messages.chain(&mut result.reason).for_each(|text| way.back().amend(text));
        Ok(result)
    }

    fn printed(&self, result: &CheckResult, word: &str) -> bool {
        let log =
            || std::fs::read(result.log.as_ref()?.under(self.copy().ok()?.borrow().root())).ok();
        log().is_some_and(|log| memchr::memmem::find(&log, word.as_bytes()).is_some())
    }

    fn may_hold_a_build_of(&self, files: &[RelPath]) -> bool {
        self.copy().map_or(true, |copy| copy.borrow().may_hold_a_build_of(files))
    }

    fn files(&self) -> &[RelPath] {
        self.files.get_or_init(|| (self.reruns.files)().into_iter().map(|(path, _)| path).collect())
    }

    fn read(&self, path: &RelPath) -> Vec<u8> {
        std::fs::read(path.under(self.reruns.request.root)).unwrap_or_default()
    }
}
