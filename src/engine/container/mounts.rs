//! Where the project's folders lie in a container.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::policy::RelPath;

/// Read from `docker inspect` or from `docker compose config`.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Mount {
    #[serde(rename = "Type", alias = "type")]
    pub kind: String,
    #[serde(default, alias = "source")]
    pub source: PathBuf,
    #[serde(alias = "target")]
    pub destination: PathBuf,
}

/// Where a check runs in a container.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// The highest folder of the project that the container has: the root, as a rule.
    pub top: RelPath,
    /// Where the container has `top`.
    pub top_inside: String,
    /// The working folder, from `top`.
    pub dir: RelPath,
    /// The working folder in the container.
    pub workdir: String,
}

impl Place {
    pub fn new(top: RelPath, top_inside: &Path, dir: RelPath) -> Self {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        Self { top, top_inside: text(top_inside), workdir: text(&dir.under(top_inside)), dir }
    }
}

/// A container's mounts, with symbolic links in their sources resolved.
#[derive(Debug, Clone, Default)]
pub struct Mounts(Vec<Mount>);

impl Mounts {
    pub fn resolved(mounts: &[Mount]) -> Self {
        let resolve = |mount: &Mount| {
            // Docker Desktop shows the host's folders under this prefix.
            let source = mount.source.strip_prefix("/host_mnt").unwrap_or(&mount.source);
            let source = Path::new("/").join(source);
            Mount { source: source.canonicalize().unwrap_or(source), ..mount.clone() }
        };
        Self(mounts.iter().map(resolve).collect())
    }

    /// The path on the host that the container sees at `inside`.
    pub fn on_host(&self, inside: &Path) -> Option<PathBuf> {
        let above = self.0.iter().filter(|mount| inside.starts_with(&mount.destination));
        let mount = above.max_by_key(|mount| mount.destination.as_os_str().len())?;
        moved(inside, &mount.destination, &mount.source).filter(|_| mount.kind == "bind")
    }

    /// Each path at which the container sees `folder` of the host.
    pub fn inside<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = PathBuf> {
        let paths =
            self.binds().filter_map(|mount| moved(folder, &mount.source, &mount.destination));
        paths.filter(move |path| self.on_host(path).as_deref() == Some(folder))
    }

    /// The place of the host's `dir`. Of several, the one in line with `near` wins.
    pub fn place(&self, root: &Path, dir: &Path, near: &Path) -> Option<Place> {
        let places = dir.ancestors().take_while(|top| top.starts_with(root)).flat_map(|top| {
            self.inside(top).filter_map(move |top_inside| {
                let below = RelPath::within(top, dir)?;
                let is_seen = self.on_host(&below.under(&top_inside)).as_deref() == Some(dir);
                is_seen.then_some(Place::new(RelPath::within(root, top)?, &top_inside, below))
            })
        });
        places.max_by_key(|place| {
            let shared = Path::new(&place.workdir).iter().zip(near).take_while(|(a, b)| a == b);
            shared.count()
        })
    }

    /// Paths of the project over which the container has something else. One of the project's own
    /// files may stand in for another, as settings often do.
    pub fn covered<'a>(
        &'a self,
        root: &'a Path,
        place: &'a Place,
    ) -> impl Iterator<Item = PathBuf> {
        let top_inside = Path::new(&place.top_inside);
        let below = self.0.iter().filter(move |mount| mount.destination != top_inside);
        below.filter_map(move |Mount { kind, source, destination }| {
            let path = moved(destination, top_inside, &place.top.under(root))?;
            let is_own = *source == path || (source.starts_with(root) && source.is_file());
            (kind != "bind" || !is_own).then_some(path)
        })
    }

    pub fn binds(&self) -> impl Iterator<Item = &Mount> {
        self.0.iter().filter(|mount| mount.kind == "bind")
    }
}

/// `path`, which lies in `from`, at the same place in `to`.
pub fn moved(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.components().chain(path.strip_prefix(from).ok()?.components()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mounts(list: &[(&str, &str)]) -> Mounts {
        let mount = |&(source, destination): &(&str, &str)| Mount {
            kind: if source.starts_with('/') { "bind" } else { "volume" }.into(),
            source: source.into(),
            destination: destination.into(),
        };
        Mounts(list.iter().map(mount).collect())
    }

    fn place(list: &[(&str, &str)], dir: &str) -> Option<(String, String)> {
        let place = mounts(list).place(Path::new("/w/shop"), Path::new(dir), Path::new("/app"))?;
        Some((place.top.to_string(), place.workdir))
    }

    #[test]
    fn the_working_folder_is_mapped_through_the_mount_that_holds_it() {
        for (list, dir, top, workdir) in [
            (&[("/w/shop", "/app")][..], "/w/shop", ".", "/app"),
            (&[("/w/shop", "/app")], "/w/shop/api", ".", "/app/api"),
            (&[("/w", "/src")], "/w/shop", ".", "/src/shop"),
            (&[("/w/shop/api", "/app")], "/w/shop/api", "api", "/app"),
            (&[("/w/shop", "/app"), ("/w", "/all")], "/w/shop", ".", "/app"),
            (&[("/w/shop", "/app"), ("/w/shop/api", "/app/api")], "/w/shop/api", ".", "/app/api"),
        ] {
            assert_eq!(place(list, dir), Some((top.into(), workdir.into())), "{list:?}");
        }
    }

    #[test]
    fn a_folder_that_is_not_really_there_has_no_place() {
        for list in [
            &[("/w/shop2", "/app")][..],
            &[("/w/shop/src", "/app/src")],
            &[("/w", "/src"), ("code", "/src/shop")],
            &[("/w", "/src"), ("/other", "/src/shop")],
        ] {
            assert_eq!(place(list, "/w/shop"), None, "{list:?}");
        }
    }
}
