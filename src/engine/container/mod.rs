//! Checks that run in a Docker Compose service.

mod advice;
mod compose;
mod docker;
mod entry;
mod locked_folders;
mod memory;
mod mounts;
mod one_off;
mod read_only;
mod relay;
mod service;
mod sources;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub use docker::{Docker, PATIENCE};
pub use entry::Entry;
pub use read_only::{Override, ReadOnlyMount};
use service::Service;

use crate::exec::Halt;
use crate::policy::{Container, Policy};
use crate::state::Store;

type Lookup = Arc<OnceLock<Result<Service, String>>>;

/// The services of a policy. Each is looked up once, when a check first needs it.
#[derive(Debug)]
pub struct Services<'a> {
    /// The real project, also when the checks run on a copy.
    pub(super) root: &'a Path,
    copy: Option<&'a Path>,
    policy: &'a Policy,
    tests_locked: bool,
    engine: Docker<'a>,
    store: Option<&'a Store>,
    lookups: Mutex<HashMap<Container, Lookup>>,
    locked_folders: OnceLock<Vec<locked_folders::Folder>>,
}

impl<'a> Services<'a> {
    pub fn new(
        root: &'a Path,
        policy: &'a Policy,
        tests_locked: bool,
        engine: Docker<'a>,
        store: Option<&'a Store>,
    ) -> Self {
        let (lookups, locked_folders) = Default::default();
        Self { root, copy: None, policy, tests_locked, engine, store, lookups, locked_folders }
    }

    /// Has each check run on `copy`, if there is one, in a container of its own.
    pub fn on_copy(self, copy: Option<&'a Path>) -> Self {
        Self { copy, ..self }
    }

    /// Call it after a step that may have started or replaced a container.
    pub fn look_again(&self) {
        self.lookups().clear();
    }

    /// Whether the read-only mount is in force, for each service that this run found running.
    pub fn mounts_in_use(&self) -> Vec<ReadOnlyMount> {
        let is_in_use = |container: &&Container| {
            let lookup = self.lookups().get(&identity(container)).cloned();
            lookup.is_some_and(
                |one| matches!(one.get(), Some(Ok(found)) if found.running().is_some()),
            )
        };
        let in_use = self.mounting_containers().into_iter().filter(is_in_use);
        in_use.filter_map(|container| self.read_only_mount(container)).collect()
    }

    fn find(&self, container: &Container) -> Result<Service, String> {
        let lookup = Arc::clone(self.lookups().entry(identity(container)).or_default());
        lookup.get_or_init(|| Service::find(container, self.root, self.engine, self.store)).clone()
    }

    fn lookups(&self) -> MutexGuard<'_, HashMap<Container, Lookup>> {
        self.lookups.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One for each service that mounts the project, in the order declared.
    fn mounting_containers(&self) -> Vec<&'a Container> {
        let all = self.policy.checks.iter().filter_map(|check| check.container.as_ref());
        let mut seen = std::collections::HashSet::new();
        all.filter(|container| container.mounted && seen.insert(identity(container))).collect()
    }
}

/// Checks that differ only in user or folder share a container.
fn identity(container: &Container) -> Container {
    Container { user: None, workdir: None, ..container.clone() }
}

/// Why container checks could not run now: one line for each cause, with its cure.
pub fn probe_services(root: &Path, policy: &Policy, tests_locked: bool) -> Vec<String> {
    let faults = outside_a_run(root, policy, tests_locked, |services| {
        let mut faults = Vec::new();
        for fault in policy
            .checks
            .iter()
            .filter_map(|check| services.enter(check.container.as_ref()?, &check.dir).err())
        {
            if !faults.contains(&fault) {
                faults.push(fault);
            }
        }
        faults
    });
    faults.unwrap_or_else(|fault| vec![fault])
}

/// Whether the read-only mount is in force, for each service that sees a locked folder.
///
/// Where it is not, this writes the override that the advised command names.
pub fn read_only_mount(root: &Path, policy: &Policy) -> Vec<ReadOnlyMount> {
    let mounts = outside_a_run(root, policy, true, |services| {
        let containers = services.mounting_containers();
        containers.into_iter().filter_map(|one| services.read_only_mount(one)).collect()
    });
    mounts.unwrap_or_default()
}

/// The override of each Compose project that sees a locked folder, not yet written.
pub fn read_only_overrides(root: &Path, policy: &Policy) -> Result<Vec<Override>, String> {
    outside_a_run(root, policy, true, |services| {
        let mut overrides: Vec<Override> = Vec::new();
        for container in services.mounting_containers() {
            let is_new = |new: &Override| overrides.iter().all(|old| old.path != new.path);
            overrides.extend(services.override_of(container)?.filter(is_new));
        }
        Ok(overrides)
    })?
}

fn outside_a_run<T>(
    root: &Path,
    policy: &Policy,
    tests_locked: bool,
    ask: impl FnOnce(&Services) -> T,
) -> Result<T, String> {
    let halt = Halt::new().map_err(|error| error.to_string())?;
    Ok(ask(&Services::new(
        root,
        policy,
        tests_locked,
        Docker { halt: &halt, deadline: None },
        None,
    )))
}
