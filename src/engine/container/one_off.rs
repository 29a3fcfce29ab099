//! Runs a check on a copy of the project, in a container of its own.
//!
//! `exec` would run the real tree, and `up` would move the real service onto the copy. So this is
//! `docker compose run` in the real project, with the copy mounted in the tree's place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::mounts::{Mounts, Place, moved};
use super::service::Service;
use super::{Services, relay};
use crate::engine::plan::Step;
use crate::exec::Invocation;
use crate::policy::RelPath;

impl Services<'_> {
    pub(super) fn one_off(
        &self,
        step: &Step,
        service: &Service,
        place: &Place,
        copy: &Path,
    ) -> Invocation {
        let mut words: Vec<_> =
            ["run", "--rm", "--no-deps", "-T", "--workdir=/", "--entrypoint=/bin/sh"]
                .map(String::from)
                .into();
        words.extend(relay::options(step));
        for (inside, path) in self.places_of_the_tree(service, place) {
            // The engine would make a missing folder for root alone.
            if !path.under(copy).exists() {
                let _ = std::fs::create_dir_all(path.under(copy));
            }
            words.push(format!("--volume={}:{}", path.under(copy).display(), inside.display()));
        }
        words.extend([service.name.clone(), "-c".to_owned()]);
        words.extend(relay::script(step, place, None, false, copy));
        let compose = service.compose.spelled_out(service.instance.as_ref(), self.engine);
        compose.call(&words.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// Each place in the container at which the copy must stand in, and with which of its paths.
    ///
    /// That includes a volume inside the tree, such as one for a cache, unless it holds dependencies.
    fn places_of_the_tree(&self, service: &Service, place: &Place) -> BTreeMap<PathBuf, RelPath> {
        let mounts =
            service.instance.as_ref().map(|instance| &instance.mounts[..]).unwrap_or_default();
        let top_inside = Path::new(&place.top_inside);
        let volumes = mounts.iter().filter(|mount| mount.kind == "volume").filter_map(|mount| {
            let path = moved(&mount.destination, top_inside, &place.top.under(self.root))?;
            let path = RelPath::within(self.root, &path)?;
            let is_installed = self.policy.protect.dependencies.covers(&path);
            (!is_installed).then(|| (mount.destination.clone(), path))
        });
        let resolved = Mounts::resolved(mounts);
        let binds = resolved.binds().filter_map(|mount| {
            Some((mount.destination.clone(), RelPath::within(self.root, &mount.source)?))
        });
        volumes.chain(binds).chain([(top_inside.to_owned(), place.top.clone())]).collect()
    }
}
