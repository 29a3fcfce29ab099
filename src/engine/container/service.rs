//! Finds a check's container, and makes sure that it holds this worktree's code.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::compose::{Compose, Instance};
use super::docker::Docker;
use super::mounts::{Mounts, Place, moved};
use super::{memory, sources};
use crate::engine::locks::main_checkout;
use crate::policy::{Container, RelPath};
use crate::state::Store;

/// A Compose service, and its container if it has one.
#[derive(Debug, Clone)]
pub struct Service {
    pub name: String,
    pub compose: Compose,
    pub instance: Option<Instance>,
}

/// Why a service cannot run a check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unfit {
    NotRunning,
    Paused,
    OtherCode,
    /// Something from elsewhere is mounted over this file of the project.
    Hidden(RelPath),
    /// The code is copied in, and from this other checkout.
    OtherCheckout(PathBuf),
}

impl Service {
    /// A worktree under `.claude/worktrees/` that runs no service of its own uses its checkout's.
    pub fn find(
        container: &Container,
        root: &Path,
        engine: Docker,
        store: Option<&Store>,
    ) -> Result<Self, String> {
        let in_checkout = |root: &Path| {
            let compose = Compose::of(container, root);
            let mut instance = match store {
                Some(store) => memory::instance(&compose, &container.service, engine, store)?,
                None => compose.instance(&container.service, engine)?,
            };
            if let Some(running) =
                instance.as_mut().filter(|it| container.mounted && it.is_running())
            {
                sources::prove(running, &compose, &container.service, root, engine);
            }
            Ok(Self { name: container.service.clone(), compose, instance })
        };
        let own = in_checkout(root);
        let is_own =
            |instance: &Instance| instance.home().is_some_and(|home| home.starts_with(root));
        let runs_its_own = own.as_ref().is_ok_and(|own: &Self| own.running().is_some_and(is_own));
        match main_checkout(root).filter(|_| container.mounted && !runs_its_own) {
            Some(main) => in_checkout(&main),
            None => own,
        }
    }

    pub fn running(&self) -> Option<&Instance> {
        self.instance.as_ref().filter(|instance| instance.is_running())
    }

    /// The running container, and where in it a check of the folder `dir` runs.
    pub fn place(
        &self,
        container: &Container,
        root: &Path,
        dir: &RelPath,
    ) -> Result<(&Instance, Place), Unfit> {
        let instance = match &self.instance {
            Some(instance) if instance.is_running() => instance,
            Some(instance) if instance.state.status == "paused" => return Err(Unfit::Paused),
            _ => return Err(Unfit::NotRunning),
        };
        let place = if container.mounted { mounted_place } else { declared_place };
        Ok((instance, place(instance, container, root, &dir.under(root))?))
    }
}

fn workdir(instance: &Instance, container: &Container) -> PathBuf {
    Path::new("/").join(container.workdir.as_ref().unwrap_or(&instance.config.working_dir))
}

fn mounted_place(
    instance: &Instance,
    container: &Container,
    root: &Path,
    dir: &Path,
) -> Result<Place, Unfit> {
    let mounts = Mounts::resolved(&instance.mounts);
    let near = workdir(instance, container);
    let mut dir = dir.to_owned();
    if container.workdir.is_some() {
        let named = mounts.on_host(&near).ok_or(Unfit::OtherCode)?;
        let main = main_checkout(root).filter(|_| !named.starts_with(root));
        let named = main.and_then(|main| moved(&named, &main, root)).unwrap_or(named);
        if named.starts_with(&dir) {
            dir = named;
        } else if !dir.starts_with(&named) {
            return Err(Unfit::OtherCode);
        }
    }
    let place = mounts.place(root, &dir, &near).ok_or(Unfit::OtherCode)?;
    let hidden = mounts.covered(root, &place).find_map(|path| source_file_in(root, path));
    hidden.map_or(Ok(place), |file| Err(Unfit::Hidden(file)))
}

/// With `mounted = false` the container's code is trusted, unless another checkout started it.
fn declared_place(
    instance: &Instance,
    container: &Container,
    root: &Path,
    dir: &Path,
) -> Result<Place, Unfit> {
    let is_ours = |home: &Path| {
        let is_related = home.starts_with(root) || root.starts_with(home);
        is_related && main_checkout(home).is_some() == main_checkout(root).is_some()
    };
    if let Some(home) = instance.home().filter(|home| !is_ours(home)) {
        return Err(Unfit::OtherCheckout(home));
    }
    let top = container.project_dir.clone();
    let below = RelPath::within(&top.under(root), dir).ok_or(Unfit::OtherCode)?;
    Ok(Place::new(top, &workdir(instance, container), below))
}

/// A file at or under `path` that is the project's own: not ignored, hidden or a mere placeholder.
fn source_file_in(root: &Path, path: PathBuf) -> Option<RelPath> {
    let wanted = path.clone();
    let mut walk = WalkBuilder::new(root);
    walk.require_git(false).filter_entry(move |entry| {
        entry.path().starts_with(&path) || path.starts_with(entry.path())
    });
    let file = walk.build().flatten().find(|entry| {
        entry.path().starts_with(&wanted)
            && entry.metadata().is_ok_and(|m| m.is_file() && m.len() > 0)
    })?;
    RelPath::within(root, file.path())
}
