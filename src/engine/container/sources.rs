//! Finds the sources of a container's mounts where the engine hides them.
//!
//! Docker Desktop on WSL2 shows a hashed path of its own. The Compose files say what each source
//! should be, and a new file in that folder, seen in the container, proves it.

use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::compose::{Compose, Instance};
use super::docker::Docker;
use super::mounts::{Mount, Mounts, moved};
use super::relay;
use crate::state::work_folder;

/// Gives each mount of the checkout at `root` its true source, if the engine names it in none.
pub fn prove(
    instance: &mut Instance,
    compose: &Compose,
    service: &str,
    root: &Path,
    engine: Docker,
) {
    let is_ours =
        |mount: &&Mount| mount.source.starts_with(root) || root.starts_with(&mount.source);
    if Mounts::resolved(&instance.mounts).binds().any(|mount| is_ours(&mount)) {
        return;
    }
    let (own_files, overrides) = instance.files();
    let files = own_files.into_iter().chain(overrides).filter(|file| file.is_file()).collect();
    let Ok(declared) = Compose { files, ..compose.clone() }.declared_mounts(service, engine) else {
        return;
    };
    let declared = Mounts::resolved(&declared);
    let (folders, single_files): (Vec<_>, Vec<_>) =
        declared.binds().filter(is_ours).partition(|mount| mount.source.is_dir());
    let markers: Vec<_> =
        folders.into_iter().filter_map(|mount| Marker::new(mount, root)).collect();
    let asking = relay::finding(&instance.id, markers.iter().map(|it| it.inside.as_path()), root);
    let found = engine.ask(&asking).unwrap_or_default();
    let seen = markers.iter().zip(found.lines()).filter(|(_, answer)| *answer == "yes");
    let proven: Vec<_> = seen.map(|(marker, _)| marker.mount).collect();
    if proven.is_empty() {
        return;
    }
    // A mounted file can hold no marker, so it is trusted once any folder is proven.
    for mount in &mut instance.mounts {
        let mut known = proven.iter().chain(&single_files);
        if let Some(known) = known.find(|known| known.destination == mount.destination) {
            mount.source.clone_from(&known.source);
        }
    }
}

/// A new file below the declared source of `mount`, which goes when this is dropped.
struct Marker<'a> {
    mount: &'a Mount,
    inside: PathBuf,
    _file: TempPath,
}

impl<'a> Marker<'a> {
    fn new(mount: &'a Mount, root: &Path) -> Option<Self> {
        let holds_root = root.starts_with(&mount.source);
        let folder = if holds_root { work_folder(root, "").ok()? } else { mount.source.clone() };
        let file = NamedTempFile::with_prefix_in(".verify-proof-", folder).ok()?.into_temp_path();
        Some(Self { mount, inside: moved(&file, &mount.source, &mount.destination)?, _file: file })
    }
}
